require("node:test")("adds", () => {});

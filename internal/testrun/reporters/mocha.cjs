// Reports a Mocha run to Pear, one event a line; see stream.go.
const { openSync, writeSync } = require("fs");

// Tests share this process, and may have changed Object.prototype, which a call that takes options would read.
const events = openSync(`${__dirname}/events.jsonl`, "a");
const emit = (event) => writeSync(events, JSON.stringify(event) + "\n");
const describe = (error) => String(error.stack || error.message || error).slice(0, 20000);
const titles = (test) => (test.parent ? [...titles(test.parent), test.title] : []);
const place = (test) => ({ file: test.file, titles: titles(test) });

module.exports = function (runner) {
  const reported = new Set();
  const report = (test, result) => {
    reported.add(test);
    emit({ event: "test", ...place(test), ...result });
  };

  // A hook that fails takes the rest of its group out of the run; they are failures.
  const hookFailed = (hook, output) => {
    const blocked = [];
    hook.parent?.eachTest?.((test) => reported.has(test) || blocked.push(test));
    if (!blocked.length) emit({ event: "break", file: hook.file, output });
    for (const test of blocked) report(test, { status: test.isPending() ? "skipped" : "failed", output });
  };

  runner.on("test", (test) => emit({ event: "start", ...place(test) }));
  // Probes in the code read which file's test is running; see package probe.
  runner.on("test", (test) => (process[Symbol.for("pear.test")] = test.file));
  runner.on("test end", () => delete process[Symbol.for("pear.test")]);
  runner.on("pass", (test) => report(test, { status: "passed" }));
  runner.on("pending", (test) => report(test, { status: "skipped" }));
  runner.on("fail", (test, error) => {
    if (test.type === "test") report(test, { status: "failed", output: describe(error) });
    else hookFailed(test, describe(error));
  });
  runner.on("end", () => emit({ event: "end" }));
};

const fs = require("node:fs");

require("node:http").createServer((request, response) => {
  fs.appendFileSync(process.env.VISITS, request.url + "\n");
  response.setHeader("Content-Type", "text/html");
  response.end(fs.readFileSync(__dirname + "/page.html"));
}).listen(process.env.PORT, "127.0.0.1");

// Every Node process of a suite's command loads this first. In the one that is `playwright test`,
// it puts Pear's flags and settings over the project's. See playwright.go.
const fs = require("node:fs");
const path = require("node:path");
const servers = require("./playwright-servers.cjs");

// Flags that would wait for a person, write snapshots, or leave tests out for reasons of the moment.
const dropped = /^(--(ui|headed|debug|update-snapshots|last-failed|only-changed|fail-on-flaky-tests)(=|$)|-[ux]$)/;
const optionalValue = /^(all|changed|missing|none|default|inspector|cli)$/;

function playwrightsProgram() {
  if (process.argv[2] !== "test" || !fs.existsSync(process.argv[1])) return undefined;
  const program = fs.realpathSync(process.argv[1]);
  return /\/(playwright|@playwright\/[\w-]+)\/cli\.js$/.test(program) ? program : undefined;
}

function readArguments(args) {
  const kept = [];
  let settings = ".";
  for (let i = 0; i < args.length; i++) {
    const joined = /^(?:--config=|-c=?)(.+)/.exec(args[i]);
    if (joined) settings = joined[1];
    else if (args[i] === "-c" || args[i] === "--config") settings = args[++i];
    else if (!dropped.test(args[i])) kept.push(args[i]);
    else if (optionalValue.test(args[i + 1])) i++;
  }
  return { kept: kept.filter((arg) => arg !== "--"), settings: path.resolve(settings) };
}

// Pear's settings lie beside the project's and have the same ending, so that paths and imports mean the same.
function writeSettings(named) {
  const inFolder = ["ts", "js", "mts", "mjs", "cts", "cjs"].map((ending) => path.join(named, "playwright.config." + ending));
  const own = fs.statSync(named).isDirectory() ? inFolder.find(fs.existsSync) : named;
  const file = path.join(own ? path.dirname(own) : named, ".pear-playwright" + path.extname(own ?? "none.cjs"));
  const lines = [
    "// @ts-nocheck",
    `import adjust from ${JSON.stringify(path.join(__dirname, "playwright-settings.cjs"))};`,
    own ? `import own from ${JSON.stringify("./" + path.basename(own))};` : "const own = {};",
    "export default adjust(own);",
  ];
  fs.writeFileSync(file, lines.join("\n"));
  process.on("exit", () => fs.rmSync(file, { force: true }));
  return file;
}

servers.noteListeners();
const program = playwrightsProgram();
if (program) {
  const { kept, settings } = readArguments(process.argv.slice(3));
  fs.writeFileSync(path.join(__dirname, "started.json"), JSON.stringify({ program, args: kept, pid: process.pid }));
  // The project's server has no need of this file.
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(/--require "[^"]*playwright-start\.cjs"/, "");
  process.argv.splice(3, Infinity, ...kept,
    "--config=" + writeSettings(settings),
    "--reporter=" + path.join(__dirname, "playwright.cjs"),
    "--output=" + path.join(__dirname, "output"),
    "--trace=retain-on-failure", "--max-failures=0", "--forbid-only", "--pass-with-no-tests");
}

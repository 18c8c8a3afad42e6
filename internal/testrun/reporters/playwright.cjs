// Reports a Playwright run to Pear, one event a line; see stream.go. What
// only a browser test has goes to browser.json; see playwright.go.
const fs = require("node:fs");
const path = require("node:path");

const emit = (event) => fs.appendFileSync(EVENTS_PATH, JSON.stringify(event) + "\n");
const read = (name) => (fs.existsSync(path.join(__dirname, name)) ? fs.readFileSync(path.join(__dirname, name), "utf8") : "");
const ownFrames = /\n +at .*playwright-guard\.cjs.*/g;
const describe = (errors) => errors.map((error) => error.stack ?? error.message ?? error.value).join("\n").replace(ownFrames, "").slice(0, 20000);
const refusals = () => read("refused.jsonl").split("\n").slice(0, -1).map((line) => JSON.parse(line));
const isCanary = (test) => test.annotations.some((note) => note.description === "planted by Pear");

// After so many tests that cannot run, and none that can, the rest are not tried. Each costs a new worker.
const patience = 10;

function place(test) {
  const titles = [test.title];
  let suite = test.parent;
  for (; suite.parent.parent.parent; suite = suite.parent) titles.unshift(suite.title); // Above a file are its project and the root.
  const file = suite.location.file;
  return { file, titles: titles.filter(Boolean), line: test.location.file === file ? test.location.line : 0 };
}

function missingBrowser(output) {
  const missing = /^Error: browserType\.\w+: [^]*?(?:[Ee]xecutable doesn't exist|distribution '\S+' is not found|missing dependencies|error while loading shared libraries)/m.exec(output);
  return missing ? { browser: /firefox|webkit|msedge|chrome(?=')/.exec(output.split("\n")[0])?.[0] ?? "chromium" } : undefined;
}

// A server that webServer names and that does not answer has crashed, which is a failure.
function unserved(output) {
  const silent = /ERR_CONNECTION_REFUSED at \w+:\/\/[^\s/]+:(\d+)|connect ECONNREFUSED \S+:(\d+)|CONNECTION_REFUSED|Could not connect/.exec(output);
  if (!silent) return undefined;
  const port = silent[1] ?? silent[2];
  const served = JSON.parse(read("plan.json")).served.some((each) => !each || !port || each === port);
  return served ? undefined : { unserved: true };
}

// Returns what kept a failed test, or the global set-up, from running.
function obstacle(output, refused) {
  const inUse = /(https?:\/\/[^\s/]+)\S* is already used/.exec(output);
  if (inUse) return { origin: new URL(inUse[1]).origin, local: true };
  return missingBrowser(output) ?? refused.find((entry) => !entry.byPage) ?? unserved(output);
}

function statusOf(test, result) {
  if (isCanary(test)) return result.status === "passed" ? "passed" : "failed";
  if (test.outcome() === "unexpected") return "failed";
  if (test.expectedStatus !== "passed") return "skipped";
  return result?.status === "passed" ? "passed" : "failed";
}

function outcome(test) {
  const result = test.results.at(-1);
  const status = statusOf(test, result);
  const attached = (name) => result?.attachments.find((each) => each.name === name)?.path;
  const found = { ...place(test), status, project: test.parent.project().name, screenshot: attached("screenshot"), retried: test.outcome() === "flaky" };
  if (status !== "failed") return found;
  if (isCanary(test) && test.outcome() === "expected") return { ...found, output: describe(result.errors), screenshot: undefined };
  const tried = test.results.findLast((each) => each.errors.length > 0);
  if (!tried) return { ...found, unreached: true, output: "It did not run, as a test or a hook before it failed." };
  const refused = refusals().filter((entry) => entry.worker === tried.workerIndex && entry.time >= tried.startTime.getTime());
  const output = describe(tried.errors);
  const inSetUp = (step) => step.error && (step.title.startsWith("beforeAll") || step.steps.some(inSetUp));
  return { ...found, output, unreached: tried.steps.some(inSetUp), trace: attached("trace"), obstacle: obstacle(output, refused), refused: refused[0] };
}

module.exports = class {
  errors = [];
  printed = ""; // by the server and the global set-up
  obstacles = [];
  someRan = false;

  printsToStdio() {
    return true;
  }

  onBegin(config, suite) {
    this.root = config.rootDir;
    this.suite = suite;
  }

  onStdErr(chunk, test) {
    if (!test) this.printed = (this.printed + chunk).slice(-3000);
  }

  onError(error) {
    this.errors.push(error);
  }

  onTestBegin(test) {
    emit({ event: "start", ...place(test) });
  }

  onTestEnd(test, result) {
    emit({ event: "stop", ...place(test) });
    if (this.someRan || this.gaveUp || result.status === "skipped" || isCanary(test)) return;
    const found = outcome(test).obstacle;
    if (!found) this.someRan = true;
    else if (this.obstacles.push(found) === patience) {
      this.gaveUp = found;
      process.kill(process.pid, "SIGINT");
    }
  }

  onEnd() {
    const tests = (this.suite?.allTests() ?? []).map(outcome);
    const inSetUp = tests.length === 0 && this.errors.length > 0;
    const whole = this.gaveUp ?? (inSetUp ? obstacle(describe(this.errors), refusals()) : undefined);
    const blocked = tests.find((test) => test.obstacle)?.obstacle;
    const someFailed = tests.some((test) => test.status === "failed" && !test.unreached && !test.obstacle && test.trace);
    for (const test of tests) {
      if (test.unreached && !someFailed) test.obstacle ??= blocked;
      emit({ event: "test", ...test });
    }
    for (const error of this.errors) {
      if (inSetUp && error.location?.file.startsWith(this.root + path.sep)) emit({ event: "unloaded", file: error.location.file, output: describe([error]) });
    }
    // One file that does not load keeps all from running.
    const output = describe(this.errors);
    if (this.errors.length) emit({ event: "break", file: this.root, output: inSetUp ? (output + "\n" + this.printed).trim() : output });
    fs.writeFileSync(path.join(__dirname, "browser.json"), JSON.stringify({ whole, tests: tests.map((test) => ({ ...test, output: undefined })) }));
    emit({ event: "end" });
  }
};

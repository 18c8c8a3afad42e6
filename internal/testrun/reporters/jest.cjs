// Reports a Jest run to Pear, one event a line; see stream.go.
const { appendFileSync } = require("fs");

const emit = (event) => appendFileSync(`${__dirname}/events.jsonl`, JSON.stringify(event) + "\n");

module.exports = class {
  onTestStart({ path: file }) {
    emit({ event: "start", file });
  }

  onTestCaseStart({ path: file }, test) {
    emit({ event: "start", file, titles: [...test.ancestorTitles, test.title] });
  }

  onTestCaseResult({ path: file }, test) {
    emit({ event: "stop", file, titles: [...test.ancestorTitles, test.title] });
  }

  onTestResult({ path: file }, { testResults, testExecError, failureMessage }) {
    for (const test of testResults) {
      const status = test.status === "failed" || (test.status === "passed" && !test.failing) ? test.status : "skipped";
      const output = test.failureMessages.join("\n").slice(0, 20000);
      emit({ event: "test", file, titles: [...test.ancestorTitles, test.title], status, output });
    }
    if (testExecError) {
      const output = testResults.length ? testExecError.stack || testExecError.message : failureMessage;
      emit({ event: testResults.length ? "break" : "unloaded", file, output: String(output).slice(0, 20000) });
    }
    emit({ event: "stop", file });
  }

  onRunComplete() {
    emit({ event: "end" });
  }
};

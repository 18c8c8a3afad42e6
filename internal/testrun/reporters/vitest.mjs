// Reports a Vitest run to Pear, one event a line; see stream.go.
import { appendFileSync } from "node:fs";

// Pear fills in the path, since early versions load this file under a wrong import.meta.url.
const emit = (event) => appendFileSync(EVENTS_PATH, JSON.stringify(event) + "\n");

function describe(errors = []) {
  const frames = (error) => (error.stacks ?? []).slice(0, 4).map((frame) => `    at ${frame.file}:${frame.line}`);
  const text = (error) => [`${error.name ?? "Error"}: ${error.message ?? error}`, error.diff ?? [], frames(error)].flat().join("\n");
  return errors.map(text).join("\n").slice(0, 20000);
}

const tests = (task) => (task.tasks ? task.tasks.flatMap(tests) : [task]);

// A hook that fails before a group's tests leaves them all skipped; they are failures.
function report(task, file, titles, blocked) {
  const state = task.result?.state;
  // Under CI, Vitest also fails a file for each snapshot that a failing test did not reach.
  const errors = [task.result?.errors ?? task.result?.error ?? []].flat().filter((error) => !/^Obsolete snapshots/.test(error.message));
  if (!task.tasks) {
    const status = state === "fail" || blocked ? "failed" : state === "pass" && !task.fails ? "passed" : "skipped";
    return emit({ event: "test", file, titles, status, output: describe(blocked ?? errors), unreached: state !== "fail" && !!blocked });
  }
  if (errors.length) {
    const all = tests(task);
    if (all.length && all.every((test) => !["pass", "fail"].includes(test.result?.state))) blocked = errors;
    else emit({ event: all.length || titles.length ? "break" : "unloaded", file, output: describe(errors) });
  }
  for (const child of task.tasks) report(child, file, [...titles, child.name], blocked);
}

export default class {
  onInit(vitest) {
    for (const project of [vitest, ...(vitest.projects ?? [])]) {
      // Installed packages are links out of the checkout, which Vite would refuse to load for a DOM test.
      (project.vite ?? project.server).config.server.fs.strict = false;
      project.config.bail = 0; // Early versions refuse the flag.
    }
  }

  onTestModuleQueued(module) {
    emit({ event: "start", file: module.moduleId });
  }

  onTestModuleEnd(module) {
    emit({ event: "stop", file: module.moduleId });
  }

  onTestCaseReady(test) {
    emit({ event: "start", file: test.module.moduleId, titles: [test.fullName] });
  }

  onTestCaseResult(test) {
    emit({ event: "stop", file: test.module.moduleId, titles: [test.fullName] });
  }

  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  // Vitest 1 and 2 call only this, and Vitest 3 calls both.
  onFinished(files = [], errors = []) {
    if (this.finished) return;
    this.finished = true;
    for (const file of files) report(file, file.filepath, []);
    if (errors.length) emit({ event: "break", output: describe(errors) });
    emit({ event: "end" });
  }
}

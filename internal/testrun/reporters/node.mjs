// Reports a run of `node --test` to Pear, one event a line; see stream.go.
import { appendFileSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const emit = (event) => appendFileSync(new URL("events.jsonl", import.meta.url), JSON.stringify(event) + "\n");
const path = (file = "") => (file.startsWith("file:") ? fileURLToPath(file) : file && resolve(file));
const describe = (error) => String(error?.cause?.stack ?? error?.cause ?? error?.message ?? "").slice(0, 20000);

export default async function* (events) {
  const titles = [];
  const stderr = {};
  for await (const { type, data } of events) {
    const file = path(data.file);
    // A file that declares no test, or fails outside them, comes as a test of its own name.
    const whole = data.nesting === 0 && path(data.name) === file;
    const running = { file, titles: whole ? [] : [data.name] };
    if (type === "test:dequeue") emit({ event: "start", ...running });
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type === "test:stderr") stderr[file] = ((stderr[file] ?? "") + data.message).slice(-20000);
    if (type === "test:diagnostic" && /asynchronous activity/.test(data.message)) emit({ event: "break", file, output: data.message });
    if (type === "test:complete") emit({ event: "stop", ...running });
    if (type !== "test:pass" && type !== "test:fail") continue;

    emit({ event: "stop", ...running });
    const { error, type: kind } = data.details;
    const inherited = error?.failureType === "subtestsFailed";
    const status = data.skip || data.todo ? "skipped" : error ? "failed" : "passed";
    if (whole && error) {
      emit({ event: "unloaded", file, output: stderr[file] ?? describe(error) });
    } else if (whole && !/assert|expect|throw|test/.test(readFileSync(file, "utf8"))) {
      continue; // Node runs the helpers in a test folder too.
    } else if (kind !== "suite") {
      const names = whole ? ["(the whole file)"] : titles.slice(0, data.nesting + 1);
      emit({ event: "test", file, titles: names, status, output: inherited ? "A subtest failed." : describe(error) });
    } else if (status === "failed" && !inherited) {
      emit({ event: "break", file, output: describe(error) });
    }
  }
  emit({ event: "end" });
}

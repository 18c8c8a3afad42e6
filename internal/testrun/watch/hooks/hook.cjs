// Node loads this before each program of a watched command; see watch.go.
const children = require("child_process");
const fs = require("fs");
const Module = require("module");
const path = require("path");

const meet = path.join(__dirname, "meet.sh");
const shims = path.join(__dirname, "bin");
const option = `--require "${__filename}"`;

// dealtWith asks Pear about a program, and reports whether Pear has run it or wants it left out.
function dealtWith(name, launcher, args) {
  return children.spawnSync("/bin/sh", [meet, name, String(launcher.length), ...launcher, ...args], { stdio: "inherit" }).status === 0;
}

// programName returns the name under which an installed package offers a file as a program.
function programName(file) {
  try {
    const real = fs.realpathSync(require.resolve(file));
    const [root] = real.match(/^.*\/node_modules\/(@[^/]+\/)?[^/]+/);
    const { name, bin } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
    const programs = typeof bin === "string" ? { [path.basename(name)]: bin } : bin;
    return Object.keys(programs).find((each) => path.join(root, programs[each]) === real);
  } catch {
    return undefined;
  }
}

// A task runner that picks tasks by git's history would pick others in each checkout. Turbo
// refuses flags about its cache beside the variables that turn it off.
function takeEveryTask(name) {
  const kept = (word, i, all) => !/^--(affected|remote-only|cache|cache-dir)(=|$)/.test(word) && !/^--cache(-dir)?$/.test(all[i - 1]);
  if (name === "turbo") process.argv = process.argv.filter(kept);
  if (name === "nx" && process.argv[2] === "affected") process.argv[2] = "run-many";
}

// Package managers and task runners build each child's environment anew.
function keepWatching(options) {
  const env = new Map(options.envPairs.map((pair) => pair.split(/=(.*)/s, 2)));
  const given = env.get("NODE_OPTIONS") || "";
  if (!given.includes(option)) env.set("NODE_OPTIONS", `${given} ${option}`.trim());
  if (env.has("PATH")) env.set("PATH", [shims, ...env.get("PATH").split(":").filter((dir) => dir !== shims)].join(":"));
  options.envPairs = [...env].map((pair) => pair.join("="));

  const [, ...args] = options.args;
  const script = env.get("npm_lifecycle_script");
  if (script && args[0] === "-c" && args[args.length - 1].startsWith(script)) {
    const ask = '/bin/sh "$0" "$@" || { shift 2; exec "$@"; }';
    options.args = ["sh", "-c", ask, meet, `script ${env.get("npm_lifecycle_event")}`, "1", options.file, ...args];
    options.file = "/bin/sh";
  } else if (options.file === process.execPath && args.includes("--test")) {
    options.file = path.join(shims, "node"); // Node's test runner loads no hook.
  }
}

// Nx and other tools call Jest as a library, with its flags as an object.
function meetingJest(jest, entry) {
  const spell = (value) => (typeof value === "object" ? JSON.stringify(value) : value);
  const runCLI = async (argv, projects) => {
    const { $0, _: patterns = [], ...options } = argv;
    const flags = Object.entries(options).flatMap(([key, values]) => [values ?? []].flat().map((value) => `--${key}=${spell(value)}`));
    const settings = options.config ? [] : projects.map((project) => `--projects=${project}`);
    const launcher = [process.execPath, path.join(entry, "../../bin/jest.js")];
    return dealtWith("jest", launcher, [...patterns, ...flags, ...settings]) ? { results: { success: true } } : jest.runCLI(argv, projects);
  };
  return { ...jest, runCLI };
}

if (require("worker_threads").isMainThread) {
  const name = programName(process.argv[1]);
  if (name && dealtWith(name, [process.execPath, ...process.execArgv, process.argv[1]], process.argv.slice(2))) process.exit(0);
  takeEveryTask(name);

  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const loaded = load.call(this, request, parent, ...rest);
    return request === "jest" && loaded.runCLI ? meetingJest(loaded, Module._resolveFilename(request, parent)) : loaded;
  };

  const { spawn } = children.ChildProcess.prototype;
  children.ChildProcess.prototype.spawn = function (options) {
    if (options.envPairs) keepWatching(options);
    return spawn.call(this, options);
  };
}

// Makes Pear's settings for Playwright from the project's. The main process and each worker call it.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const guard = require("./playwright-guard.cjs");
const { foreign } = require("./playwright-servers.cjs");

const read = (name) => JSON.parse(fs.readFileSync(path.join(__dirname, name), "utf8"));
const list = (value) => [value ?? []].flat();
const started = read("started.json");
const playwright = createRequire(createRequire(started.program).resolve("playwright/package.json"))("playwright-core");

function foreignServer(webServer) {
  const found = list(webServer).map((server) => foreign(server.url ?? (server.port && `http://localhost:${server.port}`)));
  return found.find(Boolean);
}

// Whether Chromium is there shows only at its launch, as it has several builds and channels.
function missingBrowser(use) {
  const browser = use.browserName ?? use.defaultBrowserType ?? "chromium";
  if (browser === "chromium" || use.channel || use.launchOptions?.executablePath) return undefined;
  return fs.existsSync(playwright[browser].executablePath()) ? undefined : { browser };
}

// Returns, by project, why it cannot run.
function obstacles(settings, projects) {
  const found = new Map();
  const useOf = (project) => ({ ...settings.use, ...project.use });
  const someBrowser = projects.some((project) => !missingBrowser(useOf(project)));
  for (const project of projects) {
    const server = foreignServer(settings.webServer) ?? foreignServer(project.webServer) ?? foreign(useOf(project).baseURL);
    const obstacle = server ?? (someBrowser && missingBrowser(useOf(project)));
    if (obstacle) found.set(project, obstacle);
  }
  for (const [blocked, obstacle] of found) { // This also visits the entries that it adds.
    for (const project of projects) {
      if (list(project.dependencies).includes(blocked.name) && !found.has(project)) found.set(project, obstacle);
    }
  }
  return found;
}

function chosen(projects) {
  const named = projects.filter((project) => started.args.some((arg) => arg.replace(/^--project=/, "") === project.name));
  return named.length && started.args.some((arg) => arg.startsWith("--project")) ? named : projects;
}

// If no project can run, the process ends here: before the global set-up, and before Playwright asks whether a server is up.
function announce(settings, projects, blocked) {
  const wanted = chosen(projects);
  const omitted = wanted.filter((project) => blocked.has(project));
  const whole = omitted.length > 0 && omitted.length === wanted.length;
  const omissions = whole ? [blocked.get(omitted[0])] : omitted.map((project) => ({ ...blocked.get(project), project: project.name }));
  const portOf = (server) => String(server.port ?? /:(\d+)(\/|$)/.exec(server.url)?.[1] ?? "");
  const served = [settings, ...projects].flatMap((each) => list(each.webServer)).map(portOf);
  fs.writeFileSync(path.join(__dirname, "plan.json"), JSON.stringify({ omissions, whole, served }));
  if (whole) process.exit(0);
}

// A filter on the command line would add to the project's own filters, where this narrows them.
function allBut(files) {
  const escaped = files.map((file) => file.replace(/[^\w/]/g, "\\$&"));
  return new RegExp(`^(?!(${escaped.join("|")})$)`);
}

const neverReused = (webServer) => {
  const fresh = (server) => ({ ...server, reuseExistingServer: false });
  return Array.isArray(webServer) ? webServer.map(fresh) : webServer && fresh(webServer);
};

function adjust(settings) {
  const projects = settings.projects ?? [{ name: settings.name }];
  const blocked = obstacles(settings, projects);
  if (process.pid === started.pid) announce(settings, projects, blocked);
  guard(playwright);

  const { files } = read("job.json");
  const prepares = (project) => projects.some((other) => [...list(other.dependencies), ...list(other.teardown)].includes(project.name));
  const adjustProject = (project) => {
    const testIgnore = list(project.testIgnore ?? settings.testIgnore);
    if (blocked.has(project)) testIgnore.push(/./);
    if (files && !prepares(project)) testIgnore.push(allBut(files));
    const own = project.use?.screenshot ?? settings.use?.screenshot;
    const screenshot = { fullPage: true, ...(typeof own === "object" && own), mode: "on" }; // A change may lie below the first screen.
    const adjusted = { ...project, testIgnore, use: { ...project.use, screenshot } };
    if (project.webServer) adjusted.webServer = blocked.has(project) ? undefined : neverReused(project.webServer);
    return adjusted;
  };
  const adjusted = { ...settings, webServer: neverReused(settings.webServer), updateSnapshots: "none", preserveOutput: "always", failOnFlakyTests: false };
  if (settings.projects) return { ...adjusted, projects: projects.map(adjustProject) };
  const only = adjustProject(projects[0]); // --browser refuses settings that have projects.
  return { ...adjusted, testIgnore: only.testIgnore, use: { ...settings.use, ...only.use } };
}

module.exports = (own) => (typeof own?.then === "function" ? own.then(adjust) : adjust(own));

// Stops each request of a test or its page to a server that the run did not start. Settings do not
// show an address that is written in a spec, a fixture or the application.
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");
const { foreign } = require("./playwright-servers.cjs");

// The reporter finds the test by its worker and the time.
function refuse(server, byPage) {
  const entry = { ...server, byPage, worker: Number(process.env.TEST_WORKER_INDEX ?? -1), time: Date.now() };
  fs.appendFileSync(path.join(__dirname, "refused.jsonl"), JSON.stringify(entry) + "\n");
  return new Error(`Pear sent nothing to ${server.origin}, as it did not start that server from the checkout`);
}

function addressOf(protocol, [first, second]) {
  if (first?.socketPath || second?.socketPath) return undefined;
  if (typeof first === "string" || first instanceof URL) return String(first);
  const host = first?.hostname ?? first?.host?.replace(/^([^:]+):\d+$/, "$1") ?? "localhost";
  return `${protocol}//${/^[^[]*:/.test(host) ? `[${host}]` : host}:${first?.port ?? ""}`;
}

// Playwright's own `request` goes through these too.
function guardNode() {
  for (const [protocol, client] of [["http:", http], ["https:", https]]) {
    for (const method of ["request", "get"]) {
      const send = client[method];
      client[method] = (...args) => {
        const server = foreign(addressOf(protocol, args));
        if (server) throw refuse(server, false);
        return send(...args);
      };
    }
  }
  syncBuiltinESMExports();
  const send = globalThis.fetch;
  globalThis.fetch = (resource, options) => {
    const server = foreign(resource?.url ?? String(resource));
    return server ? Promise.reject(refuse(server, false)) : send(resource, options);
  };
}

function opensPage(request) {
  try {
    return request.isNavigationRequest() && !request.frame().parentFrame();
  } catch {
    return true; // A pop-up has no frame yet.
  }
}

// A page may load its fonts, scripts, pictures and frames from the web. Being the
// first route of its context, this one sees only what the test's own mocks leave.
function guardContext(context) {
  const assets = ["stylesheet", "script", "font", "image", "media", "document"];
  return context.route((url) => Boolean(foreign(url)), (route) => {
    const request = route.request();
    const server = foreign(request.url());
    const isAsset = request.method() === "GET" && assets.includes(request.resourceType()) && !opensPage(request);
    if (isAsset && !server.local) return route.continue().catch(() => {});
    refuse(server, !opensPage(request));
    return route.abort("blockedbyclient").catch(() => {});
  });
}

// Has a method hand its result to a function, before its caller gets it.
function after(owner, method, then) {
  const original = owner[method];
  owner[method] = async function (...args) {
    const result = await original.apply(this, args);
    await then(result);
    return result;
  };
}

module.exports = (playwright) => {
  guardNode();
  const browserType = Object.getPrototypeOf(playwright.chromium);
  after(browserType, "launchPersistentContext", guardContext);
  after(browserType, "launch", (browser) => after(browser, "newContext", guardContext));
};

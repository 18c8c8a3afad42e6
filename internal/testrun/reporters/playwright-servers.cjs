// Tells the servers that a run of Playwright started from all others, without sending any of them a byte.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const noted = path.join(__dirname, "listeners.json");
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");

function listeningPorts() {
  if (process.platform !== "linux") {
    const table = execFileSync("/usr/sbin/netstat", ["-an", "-p", "tcp"], { encoding: "utf8" });
    return [...table.matchAll(/\.(\d+) +\S+ +LISTEN/g)].map((row) => Number(row[1]));
  }
  const table = read("/proc/net/tcp") + read("/proc/net/tcp6");
  return [...table.matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm)].map((row) => parseInt(row[1], 16));
}

// Whatever listens before the suite's command begins was not started from the checkout.
exports.noteListeners = () => {
  if (!fs.existsSync(noted)) fs.writeFileSync(noted, JSON.stringify(listeningPorts()));
};

let known;
function thisMachine() {
  const aliases = [...read("/etc/hosts").matchAll(/^(?:127\.\S+|::1)[ \t]+([^#\n]+)/gm)].flatMap((row) => row[1].trim().split(/\s+/));
  const addresses = Object.values(require("node:os").networkInterfaces()).flat().map((each) => each.address);
  return { names: [...aliases, ...addresses], taken: JSON.parse(read(noted)) };
}

// Returns nothing for an address that tests may use. For any other, it returns its origin, and whether it is on this machine.
exports.foreign = (address) => {
  let url;
  try {
    url = new URL(address);
  } catch {
    return undefined;
  }
  if (!/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  known ??= thisMachine();
  const local = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(url.hostname) || known.names.includes(url.hostname);
  const port = Number(url.port) || (url.protocol.endsWith("s:") ? 443 : 80);
  return local && !known.taken.includes(port) ? undefined : { origin: url.origin, local };
};

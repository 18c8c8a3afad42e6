function MARK(n) {
  try {
    var calls = MARK.calls || (MARK.calls = {});
    if (calls[n] > MOST) return;
    calls[n] = (calls[n] || 0) + 1;
    var g = globalThis, p = g.process;
    var file = g.__vitest_worker__ ? g.__vitest_worker__.filepath : g.expect && g.expect.getState ? g.expect.getState().testPath : p[Symbol.for("pear.test")] || p.argv[1];
    var line = n + " " + (calls[n] > MOST ? "" : file) + "\n";
    if (calls[line]) return;
    calls[line] = 1;
    var fs = (p.getBuiltinModule || require)("fs");
    var log = fs.openSync(LOG, fs.constants.O_WRONLY | fs.constants.O_APPEND);
    fs.writeSync(log, line);
    fs.closeSync(log);
  } catch (_) {}
}
MARK(0);

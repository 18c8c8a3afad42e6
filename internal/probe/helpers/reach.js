function MARK(n) {
  var seen = MARK.seen || (MARK.seen = new Uint8Array(SIZE));
  if (!seen[n]) { seen[n] = 1; MARKlog(n); }
}
function MARKlog(n) {
  try {
    var g = globalThis, p = MARK.process || (MARK.process = g.process), worker = g.__vitest_worker__, jest = g[Symbol.for("$$jest-matchers-object")];
    var place = worker ? worker.filepath : jest ? jest.state.testPath : p.argv[1];
    if (worker) {
      var config = worker.config || {}, pool = (worker.ctx || {}).pool || config.pool;
      if (config.isolate === false || ((config.poolOptions || {})[pool] || {}).isolate === false) place = "";
    }
    if (!MARK.write) {
      var fs = (p.getBuiltinModule || require)("fs"), open = fs.openSync, write = fs.writeSync, close = fs.closeSync, flags = fs.constants.O_WRONLY | fs.constants.O_APPEND;
      MARK.write = function (line) { var log = open(LOG, flags); write(log, line); close(log); };
    }
    MARK.write((place || "") + "\tFILE:" + n + "\n");
  } catch (_) {}
}
MARK(0);

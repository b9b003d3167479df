// Stands in for VS Code's native logger in a code-server that was installed without a compiler. Without one,
// every output channel stays empty.
const { appendFileSync, mkdirSync } = require('node:fs');
const path = require('node:path');

const nothing = () => {};

exports.setFlushOn = nothing;
exports.createAsyncRotatingLogger = async (_name, file) => {
  mkdirSync(path.dirname(file), { recursive: true });
  let isRaw = false;
  const writer = (level) => (message) =>
    appendFileSync(
      file,
      isRaw ? message : `${new Date().toISOString().replace('T', ' ').slice(0, -1)} [${level}] ${message}\n`,
    );
  return {
    trace: writer('trace'),
    debug: writer('debug'),
    info: writer('info'),
    warn: writer('warning'),
    error: writer('error'),
    clearFormatters: () => (isRaw = true),
    setPattern: nothing,
    setLevel: nothing,
    flush: nothing,
    drop: nothing,
  };
};

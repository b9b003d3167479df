// Makes a process write what it used to its fourth stream. It is CommonJS, since an ES module would add the time
// that Node takes to start its other loader.
const { existsSync, readFileSync, writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const STATUS = '/proc/self/status';

process.on('exit', () => {
  if (!isMainThread) return;
  const usage = process.resourceUsage();
  // On Linux, `maxRSS` starts from what the parent had when it forked.
  if (existsSync(STATUS)) usage.maxRSS = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))[1]);
  writeSync(3, JSON.stringify(usage));
});

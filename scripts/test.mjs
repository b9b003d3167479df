// Usage: node scripts/test.mjs [unit] [integration] [stress] [host] [workbench]. With no name, it runs them all.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { installDependencies, loadTypeScript, root, runScript } from './setup.mjs';

/** An editor and its browser take about a gigabyte. */
const PROCESSES = Math.min(availableParallelism(), 4);
/** The tests make many short-lived objects, and with more room for them run about a tenth faster. */
const HEAP = '--max-semi-space-size=64';
const MOCHA = [HEAP, 'node_modules/mocha/bin/mocha.js', '--forbid-only', '--fail-zero', '--exit'];
const VSIX = path.join(root, 'out/leeway-test.vsix');
const PROFILE = path.join(root, 'out/test-profile');
const COVERAGE = path.join(root, 'coverage/tmp');

/** The largest first, as a guess at the slowest, so that no long file is left for the end. */
function testFiles(folder) {
  const sizeOf = (file) => statSync(path.join(root, file)).size;
  return readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => path.join(folder, name))
    .sort((a, b) => sizeOf(b) - sizeOf(a));
}

function shareOut(files) {
  return Array.from({ length: PROCESSES }, (_, share) =>
    files.filter((_, index) => index % PROCESSES === share),
  );
}

// The processes of each suite. Mocha's own `--parallel` kills a worker that takes a second to exit, which
// loses its coverage, and would leave a core idle at the end of each suite.
const SUITES = {
  integration: () => shareOut(testFiles('test/integration')).map((files) => [...MOCHA, ...files]),
  // Long seeded runs. They are left out of coverage, whose counters would make them 40% slower.
  stress: () => testFiles('test/stress').map((file) => [...MOCHA, file]),
  unit: () => shareOut(testFiles('test/unit')).map((files) => [...MOCHA, ...files]),
  workbench: () => testFiles('test/editor/workbench').map((file) => [...MOCHA, '--timeout=180000', file]),
  host: () => [['--require', 'tsx', 'test/editor/support/run-host-suite.ts']],
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(SUITES, name));
if (unknown.length > 0) {
  console.error(`Unknown suite: ${unknown.join(', ')}. The suites are ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}
const names = Object.keys(SUITES).filter((name) => asked.length === 0 || asked.includes(name));
// Coverage is of these suites together, so it is measured only when both run.
const covered = names.includes('unit') && names.includes('integration') ? ['unit', 'integration'] : [];

installDependencies();
const { withoutEditorVariables, withoutGoogle } = loadTypeScript('test/editor/support/environment.ts');
const env = withoutEditorVariables(withoutGoogle(process.env));

let passed = 0;
let failed = 0;
const failures = [];

/** A step that fails outside any test counts as one failure, so that the last line never reads as a pass. */
function fail(report, count = 1) {
  failures.push(report);
  failed += count;
}

async function runProcess(name, args) {
  const started = Date.now();
  const child = spawn(process.execPath, args, {
    cwd: root,
    env: {
      ...env,
      ...(covered.includes(name) && { NODE_V8_COVERAGE: COVERAGE }),
      // Each of hundreds of processes would take 50 ms to read these. Only the editors' suites download anything.
      ...(name !== 'workbench' && name !== 'host' && { NODE_EXTRA_CA_CERTS: undefined }),
    },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (output += text));
  const [code] = await once(child, 'close');
  console.log(`\n== ${name}, ${Math.round((Date.now() - started) / 1000)} s ==${output}`);
  // Mocha's own summary is the one report that all the suites give, the one inside an editor included.
  const plain = stripVTControlCharacters(output);
  const summary = [
    ...plain.matchAll(/^ {2}(\d+) passing \(.*\)\s*(?:\d+ pending\s*)?(?:(\d+) failing)?/gm),
  ].at(-1);
  const [, passing = 0, failing = 0] = summary ?? [];
  passed += Number(passing);
  if (Number(failing) > 0) fail(`${name}\n${plain.slice(summary.index)}`, Number(failing));
  else if (code !== 0) fail(`${name} ended abnormally\n${plain.slice(-2000)}`);
  else if (Number(passing) === 0) fail(`${name} ran no tests`);
}

/** Packages and installs Leeway once, for every editor to copy. */
async function build() {
  if (!names.includes('workbench')) return runScript('esbuild.mjs');
  if (!runScript('scripts/package.mjs', VSIX)) return false;
  rmSync(PROFILE, { recursive: true, force: true });
  await loadTypeScript('test/editor/support/code-server.ts').installExtension(PROFILE, VSIX);
  env.LEEWAY_TEST_EXTENSIONS = path.join(PROFILE, 'extensions');
  return true;
}

function checkCoverage() {
  const args = ['node_modules/c8/bin/c8.js', 'report', '--check-coverage'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  console.log(stdout);
  if (status !== 0) fail(`coverage\n${stderr}`);
}

async function runAll() {
  // The quick mode tests dist/ as it stands.
  if (!env.LEEWAY_TEST_UNPACKAGED && !(await build())) return fail('build');
  env.LEEWAY_TEST_BUILT = '1';
  rmSync(COVERAGE, { recursive: true, force: true });
  const waiting = names.flatMap((name) => SUITES[name]().map((args) => [name, args])).values();
  const work = async () => {
    for (const [name, args] of waiting) await runProcess(name, args);
  };
  await Promise.all(Array.from({ length: PROCESSES }, work));
  if (covered.length > 0) checkCoverage();
}

await runAll();
console.log();
for (const failure of failures) console.log(`Failed: ${failure}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

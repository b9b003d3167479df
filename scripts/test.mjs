// Usage: node scripts/test.mjs [unit] [integration] [stress] [host] [workbench]. With no name, it runs them all.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { installDependencies, loadTypeScript, root, runScript } from './setup.mjs';

const jobs = (coresEach) => `--jobs=${Math.min(Math.ceil(availableParallelism() / coresEach), 4)}`;
const MOCHA = ['node_modules/mocha/bin/mocha.js', '--forbid-only', '--fail-zero', '--parallel'];
const C8 = 'node_modules/c8/bin/c8.js';
const VSIX = path.join(root, 'out/leeway-test.vsix');

const SUITES = {
  unit: [...MOCHA, jobs(1), 'test/unit/**/*.test.ts'],
  integration: [...MOCHA, jobs(1), 'test/integration/**/*.test.ts'],
  // Long seeded runs. They are left out of coverage, whose counters would make them 40% slower.
  stress: [...MOCHA, jobs(1), 'test/stress/*.test.ts'],
  host: ['--require', 'tsx', 'test/editor/support/run-host-suite.ts'],
  // An editor and its browser keep two cores busy, and take about a gigabyte.
  workbench: [...MOCHA, jobs(2), '--exit', '--timeout=180000', 'test/editor/workbench/**/*.test.ts'],
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(SUITES, name));
if (unknown.length > 0) {
  console.error(`Unknown suite: ${unknown.join(', ')}. The suites are ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}
const names = Object.keys(SUITES).filter((name) => asked.length === 0 || asked.includes(name));

installDependencies();
const { withoutEditorVariables, withoutGoogle } = loadTypeScript('test/editor/support/environment.ts');
const env = withoutEditorVariables(withoutGoogle(process.env));

let passed = 0;
const failures = [];
let failed = 0;

/** A step that fails outside any test counts as one failure, so that the last line never reads as a pass. */
function fail(what, count = 1) {
  failures.push(what);
  failed += count;
}

async function runSuite(name, args) {
  console.log(`\n== ${name} ==`);
  const child = spawn(process.execPath, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    process.stdout.write(text);
  });
  const [code] = await once(child, 'close');
  // Mocha's own summary is the one report that all the suites give, the one inside an editor included.
  const summary = /^ {2}(\d+) passing \(.*\)\s*(?:\d+ pending\s*)?(?:(\d+) failing)?/gm;
  const [, passing = 0, failing = 0] = [...stripVTControlCharacters(output).matchAll(summary)].at(-1) ?? [];
  passed += Number(passing);
  if (Number(failing) > 0) fail(`${name}: ${failing} failing`, Number(failing));
  else if (code !== 0) fail(`${name}: ended abnormally`);
  else if (Number(passing) === 0) fail(`${name}: ran no tests`);
}

async function runAll() {
  // The quick mode tests dist/ as it stands.
  if (!env.LEEWAY_TEST_UNPACKAGED) {
    const packaging = names.includes('workbench');
    if (!(packaging ? runScript('scripts/package.mjs', VSIX) : runScript('esbuild.mjs')))
      return fail('build');
    env.LEEWAY_TEST_VSIX = VSIX;
  }
  // Coverage is of the two suites together, so it is measured only when both run.
  const covering = names.includes('unit') && names.includes('integration');
  for (const name of names) {
    const covered = covering && (name === 'unit' || name === 'integration');
    const c8 = [C8, '--reporter=none', `--clean=${name === 'unit'}`, process.execPath];
    await runSuite(name, covered ? [...c8, ...SUITES[name]] : SUITES[name]);
    if (covered && name === 'integration' && !runScript(C8, 'report', '--check-coverage')) fail('coverage');
  }
}

await runAll();
console.log();
for (const failure of failures) console.log(`Failed: ${failure}`);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

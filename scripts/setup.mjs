// These run before node_modules exists, so they import nothing but Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

export const root = path.dirname(import.meta.dirname);

const readJson = (file) => JSON.parse(readFileSync(path.join(root, file), 'utf8'));

/** Installs the locked dependencies, unless each direct one is there in its locked version. */
export function installDependencies() {
  const { packages } = readJson('package-lock.json');
  const current = Object.keys(packages[''].devDependencies).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return (
      existsSync(path.join(root, manifest)) &&
      readJson(manifest).version === packages[`node_modules/${name}`].version
    );
  });
  if (current) return;
  console.error('Installing dependencies.');
  // An `npm install -g` from a git URL hands its own settings down to this npm.
  const here = ['--global=false', '--location=project', '--prefix=.', '--dry-run=false'];
  const args = [
    'ci',
    ...here,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  // On Windows, npm is a batch file, which only a shell can run.
  const { status } = spawnSync('npm', args, {
    cwd: root,
    stdio: 'inherit',
    shell: process.platform === 'win32',
  });
  if (status !== 0) {
    console.error('The dependencies could not be installed.');
    process.exit(1);
  }
}

/**
 * To prepare a git URL, `npm install -g` runs a second npm in a temporary clone. That one inherits `-g` and
 * links the clone where the package is about to be unpacked, so the package would be deleted with the clone.
 * The first npm runs `prepare` again after the second has ended, which is the moment to undo the link.
 */
export function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: inSecondNpm } = process.env;
  if (!prefix || inSecondNpm || !/_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(root)) return;
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/leeway');
  if (!existsSync(installed) || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

/** Runs one of the project's scripts, and says whether it succeeded. */
export function runScript(script, ...args) {
  return spawnSync(process.execPath, [script, ...args], { cwd: root, stdio: 'inherit' }).status === 0;
}

/** Loads one of the project's TypeScript modules. The dependencies must be installed. */
export function loadTypeScript(file) {
  const require = createRequire(import.meta.url);
  require('tsx/cjs');
  return require(path.join(root, file));
}

import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { cached, findOnPath, run } from './cache';

const CONDA_VERSION = '4.114.0';
const NPM_VERSION = '4.139.1';

/** code-server needs a newer Node than Leeway does, so each installation brings its own. */
export interface CodeServerProgram {
  node: string;
  entry: string;
  builtInExtensions: string;
  /** What this version needs before it lets a page's address name the extension tests to run. */
  automationArgs: string[];
}

export async function installCodeServer(): Promise<CodeServerProgram> {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows. Use WSL.');
  const micromamba = await findOnPath('micromamba');
  return micromamba ? fromConda(micromamba) : fromNpm();
}

async function fromConda(micromamba: string): Promise<CodeServerProgram> {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const folder = await cached(`code-server-conda-${CONDA_VERSION}`, (prefix) =>
    run(micromamba, ['create', '--yes', '--prefix', prefix, ...channel, `code-server=${CONDA_VERSION}`]),
  );
  return {
    node: path.join(folder, 'bin/node'),
    entry: path.join(folder, 'share/code-server/out/node/entry.js'),
    builtInExtensions: path.join(folder, 'share/code-server/lib/vscode/extensions'),
    automationArgs: [],
  };
}

/** Install scripts are skipped: they only compile native modules, which the workbench can do without. */
async function fromNpm(): Promise<CodeServerProgram> {
  const node = `node-${process.platform === 'darwin' && process.arch === 'arm64' ? 'bin-darwin' : process.platform}-${process.arch}`;
  const folder = await cached(`code-server-npm-${NPM_VERSION}`, async (prefix) => {
    await mkdir(prefix);
    const dependencies = { 'code-server': NPM_VERSION, [node]: '24' };
    await writeFile(path.join(prefix, 'package.json'), JSON.stringify({ private: true, dependencies }));
    const vscode = path.join(prefix, 'node_modules/code-server/lib/vscode');
    for (const cwd of [prefix, vscode, path.join(vscode, 'extensions')]) {
      await run('npm', ['install', '--prefix', cwd, '--omit=dev', '--ignore-scripts', '--no-audit'], { cwd });
    }
    await copyFile(
      path.join(__dirname, 'plain-logger.cjs'),
      path.join(vscode, 'node_modules/@vscode/spdlog/index.js'),
    );
    // The bundled Copilot would go online, and the one setting that stops it also hides the Chat panel.
    for (const copilot of ['extensions/copilot', 'out/vs/platform/agentHost']) {
      await rm(path.join(vscode, copilot), { recursive: true });
    }
  });
  return {
    node: path.join(folder, 'node_modules', node, 'bin/node'),
    entry: path.join(folder, 'node_modules/code-server/out/node/entry.js'),
    builtInExtensions: path.join(folder, 'node_modules/code-server/lib/vscode/extensions'),
    automationArgs: ['--vscode-option', 'enable-smoke-test-driver'],
  };
}

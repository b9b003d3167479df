// Runs test/editor/host inside a real extension host, against a test server.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { messageOf } from '../../../src/core/util/errors';
import { startGeminiServer } from '../../gemini-server';
import { root } from './cache';
import { installDesktopEditor } from './desktop';
import { endpointVariables } from './environment';

async function writeLauncher(folder: string): Promise<string> {
  const command = [
    process.execPath,
    '--require',
    require.resolve('tsx/cjs'),
    path.join(__dirname, 'host-launcher.ts'),
  ];
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  const file = path.join(folder, 'code');
  await writeFile(file, `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
  return file;
}

async function main(): Promise<void> {
  // Only code inside the extension's folder gets the extension's own instance of the API.
  await mkdir(path.join(root, 'out'), { recursive: true });
  const bundles = await mkdtemp(path.join(root, 'out/test-'));
  const scratch = await mkdtemp(path.join(tmpdir(), 'leeway-host-'));
  const server = await startGeminiServer();
  try {
    const extensionTestsPath = path.join(bundles, 'host/index.js');
    await build({
      entryPoints: [path.join(root, 'test/editor/host/index.ts')],
      outfile: extensionTestsPath,
      bundle: true,
      platform: 'node',
      external: ['vscode', 'mocha'],
    });
    const workspace = path.join(scratch, 'workspace');
    await mkdir(workspace);
    await runTests({
      vscodeExecutablePath: (await installDesktopEditor()) ?? (await writeLauncher(scratch)),
      extensionDevelopmentPath: root,
      extensionTestsPath,
      extensionTestsEnv: {
        GEMINI_API_KEY: server.key,
        GEMINI_CLI_HOME: scratch,
        LEEWAY_HOME: path.join(scratch, 'leeway'),
        ...endpointVariables(server.url),
      },
      launchArgs: [workspace, `--user-data-dir=${scratch}/data`, `--extensions-dir=${scratch}/extensions`],
    });
  } finally {
    await server.close();
    await Promise.all([bundles, scratch].map((folder) => rm(folder, { recursive: true, force: true })));
  }
}

main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});

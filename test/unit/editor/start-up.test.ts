import assert from 'node:assert/strict';
import path from 'node:path';
import { build } from 'esbuild';

describe('activation', () => {
  it('runs no package but the translations, and none of the chat, the worker or storage', async () => {
    const { metafile } = await build({
      absWorkingDir: path.join(__dirname, '../../..'),
      entryPoints: ['src/extension.ts'],
      bundle: true,
      packages: 'external',
      platform: 'node',
      metafile: true,
      write: false,
    });
    const run = new Set(['src/extension.ts']);
    for (const file of run) {
      for (const imported of metafile.inputs[file]?.imports ?? [])
        if (imported.kind !== 'dynamic-import') run.add(imported.path);
    }
    const packages = [...run].filter((name) => !/^(src\/|node:|package\.json$)/.test(name));
    assert.deepEqual(packages.sort(), ['@vscode/l10n', 'vscode']);
    assert.deepEqual(
      [...run].filter((name) => /^src\/(core\/chat|editor\/chat|worker|storage|runtime)/.test(name)),
      [],
    );
  });
});

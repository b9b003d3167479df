import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { folderOf } from '../files/fixtures';

describe('the .vsix', () => {
  it('holds the extension’s pieces and every thread, and no piece of the command', async () => {
    const wanted = ['counter', 'extension-A1', 'extension', 'gemini-cli-usage', 'import', 'worker'].map(
      (name) => `dist/${name}.js`,
    );
    const own = (name) => [name, readFileSync(join(__dirname, '../../..', name), 'utf8')];
    const cwd = folderOf(
      Object.fromEntries([
        ...['package.json', 'package.nls.json', '.vscodeignore'].map(own),
        ...[...wanted, 'dist/cli.js', 'dist/cli-A1.js'].map((name) => [name, '']),
      ]),
    );
    const files = await listFiles({ cwd, packageManager: PackageManager.None });
    assert.deepEqual(files.filter((name) => name.startsWith('dist/')).sort(), wanted);
  });
});

import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withoutHiddenFiles } from '../../../src/files/diffs';
import { maskSecrets } from '../../../src/files/mask';
import { folderOf, git, noPause } from './fixtures';

const HIDDEN = [
  '.env',
  'my app/server.pem',
  '설정/.env.local',
  '.kube/config',
  'people.csv',
  '고객/list.txt',
];

describe('a diff that is attached', () => {
  let root;
  const sent = async (diff, folder = root) =>
    (await maskSecrets(withoutHiddenFiles(diff, folder).text, 'stdin', noPause)).text;

  before(() => {
    const files = Object.fromEntries(HIDDEN.map((path) => [path, 'quince one\n\nWORD=quince\n']));
    root = folderOf({ ...files, 'local.json': 'quince\n', 'a/first.ts': 'old\n', 'z.ts': 'old\n' });
    git(root, 'init');
    git(root, 'add', '.');
    git(root, 'commit', '-m', 'First');
    for (const path of HIDDEN) writeFileSync(join(root, path), 'quince two\n\nWORD=quinces\n');
    rmSync(join(root, '.kube'), { recursive: true });
    writeFileSync(join(root, 'a/first.ts'), 'diff --git a/.env b/.env\nfirst change\n');
    writeFileSync(join(root, 'z.ts'), 'last change\n');
    writeFileSync(join(root, '.geminiignore'), '*.csv\n/고객/\n');
    writeFileSync(join(root, '.gitignore'), 'local.json\n');
    git(root, 'rm', '--cached', 'local.json');
    git(root, 'commit', '-am', 'Second');
  });

  for (const command of [
    'diff HEAD~',
    'diff HEAD~ --no-prefix',
    'diff HEAD~ --color=always',
    'diff HEAD~ --word-diff',
    'log -p',
    'format-patch --stdout HEAD~',
  ]) {
    it(`holds no line of a secret or ignored file, from git ${command}`, async () => {
      const diff = git(root, ...command.split(' '));
      assert.match(diff, /quince/);
      for (const text of [
        await sent(diff),
        await sent(diff, join(root, 'a')),
        await sent(diff.replaceAll('\n', '\r\n')),
      ]) {
        assert.doesNotMatch(text, /quince/);
        assert.match(text, /first change[^]*people\.csv[^]*ignored by \.geminiignore[^]*last change/);
      }
    });
  }

  it('names the files that it still quotes', () => {
    const { quotes } = withoutHiddenFiles(git(root, 'diff', 'HEAD~'), root);
    assert.deepEqual(quotes, [join(root, 'a/first.ts'), join(root, 'z.ts')]);
  });

  it('masks a secret file in a diff that is pasted, and keeps the question after it', async () => {
    const heading = '--- .env.old\t2026-01-01\n+++ settings.txt\t2026-01-02\n';
    assert.equal(
      await sent(`${heading}@@ -1 +1 @@\n-A=quince\n+A=quinces\n\nWhy does it fail?`),
      `${heading}[masked]\n\n\n\nWhy does it fail?`,
    );
  });
});

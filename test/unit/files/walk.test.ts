import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { translate } from '../../../src/core/util';
import { LIMITS } from '../../../src/files/limits';
import { walk } from '../../../src/files/walk';
import { folderOf, noPause } from './fixtures';

const empty = (paths: string) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));

async function walked(root, exclude?, limits = LIMITS, pause = noPause) {
  const { files, skipped } = await walk(root, exclude, pause, limits);
  return {
    files: files.map(({ path }) => path).filter((path) => !path.endsWith('ignore')),
    skipped: Object.fromEntries(skipped.map(({ path, reason }) => [path, translate(reason)])),
  };
}

describe('walking a folder', () => {
  it('lists names in any script, in one order', async () => {
    const root = folderOf({ ...empty('한글/파일.ts b/z b/A ... a'), 'with space.md': '' });
    assert.deepEqual((await walked(root)).files, ['...', 'a', 'b/A', 'b/z', 'with space.md', '한글/파일.ts']);
  });

  it('says so when a name is not UTF-8', async function () {
    // Other systems refuse to create such a name.
    if (process.platform !== 'linux') this.skip();
    const root = folderOf({});
    writeFileSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from('caf\xe9.txt', 'latin1')]), 'Text');
    assert.deepEqual((await walked(root)).skipped, { 'caf\ufffd.txt': 'its name is not valid UTF-8' });
  });

  it('honours nested ignore files, and names an ignored folder once', async () => {
    const root = folderOf({
      '.gitignore': '*.log\nbuild/\n',
      '.geminiignore': 'private.md\n',
      'app/.gitignore': '!keep.log\n!build/\n!private.md\n/local\n',
      ...empty(
        'a.log build/a build/b local app/keep.log app/local app/private.md app/build/c app/build/d.log',
      ),
    });
    assert.deepEqual(await walked(root), {
      files: ['app/build/c', 'app/keep.log', 'local'],
      skipped: {
        'a.log': 'ignored by .gitignore',
        'app/build/d.log': 'ignored by .gitignore',
        'app/local': 'ignored by .gitignore',
        'app/private.md': 'ignored by .geminiignore',
        build: 'ignored by .gitignore',
      },
    });
  });

  it('reads an ignore file as Windows saves it', async () => {
    const rules = '\uFEFFa\r\n# café\r\nb\r\n';
    const saved = [Buffer.from(rules), Buffer.from(rules, 'utf16le'), Buffer.from(rules.slice(1), 'latin1')];
    for (const bytes of saved) {
      assert.deepEqual((await walked(folderOf({ '.gitignore': bytes, ...empty('a b c') }))).files, ['c']);
    }
  });

  it('reads nothing of a folder whose rules it cannot read', async () => {
    const utf32 = Buffer.from('fffe000061000000', 'hex');
    assert.deepEqual(await walked(folderOf({ 'sub/.gitignore': utf32, 'sub/a': '' })), {
      files: [],
      skipped: { sub: 'its .gitignore cannot be read' },
    });
  });

  it('reads a folder that was named, though a rule above ignores it, and keeps the other rules', async () => {
    const root = folderOf({
      '.gitignore': 'node_modules\n*.log',
      ...empty('node_modules/p/a.js node_modules/p/b.tmp node_modules/p/c.log'),
    });
    const exclude = [{ root, globs: ['**/node_modules/**', '**/node_modules', '**/*.tmp'] }];
    assert.deepEqual((await walked(join(root, 'node_modules'), exclude)).files, ['p/a.js']);
    assert.deepEqual((await walked(join(root, 'node_modules/p'), exclude)).files, ['a.js']);
  });

  it("applies each workspace folder's files.exclude to that folder alone", async () => {
    const root = folderOf(empty('one/out/a one/src/out/a one/.cache/a.tmp two/out/a'));
    const exclude = [{ root: join(root, 'one'), globs: ['out/', '**/*.{tmp,bak}', ''] }];
    assert.deepEqual((await walked(root, exclude)).files, ['one/src/out/a', 'two/out/a']);
    assert.deepEqual((await walked(join(root, 'one'), exclude)).skipped, {
      '.cache/a.tmp': 'excluded by files.exclude',
      out: 'excluded by files.exclude',
    });
    assert.deepEqual((await walked(join(root, 'two'), exclude)).files, ['out/a']);
  });

  it('skips secrets, version control and binaries by name', async () => {
    const secrets =
      '.env .env.local .envrc prod.env a/server.KEY cert.pem id_rsa id_ed25519_work .netrc a.tfstate secrets.yml';
    const root = folderOf(empty(`${secrets} .git/config logo.png a.zip env.ts keys.ts id_rsa.pub`));
    const { files, skipped } = await walked(root);
    assert.deepEqual(files, ['env.ts', 'id_rsa.pub', 'keys.ts']);
    for (const path of secrets.split(' ')) assert.match(skipped[path], /may hold secrets/);
    assert.equal(skipped['.git'], 'version control data');
    assert.match(skipped['logo.png'], /attach it by name/);
    assert.equal(skipped['a.zip'], 'a binary file');
  });

  it('names links and pipes, and opens none', async function () {
    if (process.platform === 'win32') this.skip();
    const root = folderOf(empty('.env src/a.ts'));
    const links = {
      out: folderOf({ a: '' }),
      'src/up': '..',
      self: 'self',
      gone: 'nowhere',
      notes: '.env',
      same: 'src',
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
    execFileSync('mkfifo', [join(root, 'pipe'), join(root, '.gitignore')]);
    assert.deepEqual(await walked(root), {
      files: ['src/a.ts'],
      skipped: {
        '.env': 'may hold secrets; attach it by name to send it',
        '.gitignore': 'a device, pipe or socket, not a file',
        gone: 'a link that leads nowhere',
        notes: 'a link to .env, which may hold secrets',
        out: 'a link that leads outside the folder',
        pipe: 'a device, pipe or socket, not a file',
        same: 'a link to src, in the same folder',
        self: 'a link loop',
        'src/up': 'a link loop',
      },
    });
  });

  it('names what vanishes on the way', async () => {
    const root = folderOf(empty('a b c/d'));
    const remove = async () =>
      ['b', 'c'].forEach((name) => rmSync(join(root, name), { recursive: true, force: true }));
    assert.deepEqual(await walked(root, [], LIMITS, remove), {
      files: ['a'],
      skipped: { b: 'no such file or folder', c: 'no such file or folder' },
    });
  });

  it('refuses a folder past the limits, and skips one file past its own', async () => {
    const root = folderOf(empty('a b c/d c/e c/f'));
    assert.equal((await walked(root, [], { ...LIMITS, files: 5 })).files.length, 5);
    await assert.rejects(walked(root, [], { ...LIMITS, files: 4 }), {
      name: 'LeewayError',
      message: /more than 4 files/,
    });
    truncateSync(join(root, 'a'), LIMITS.fileBytes + 1);
    for (const path of ['b', 'c/d', 'c/e', 'c/f']) truncateSync(join(root, path), LIMITS.fileBytes);
    assert.deepEqual((await walked(root)).skipped, { a: 'larger than 256 MB, the limit for one file' });
    truncateSync(join(root, 'a'), 1);
    await assert.rejects(walked(root), /more than 1,024 MB.*\.geminiignore/);
  });
});

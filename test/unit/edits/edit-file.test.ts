import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import iconv from 'iconv-lite';
import { gitPatch } from '../../../src/core/edits';
import { translate } from '../../../src/core/util';
import { editFile } from '../../../src/files/editing/edit-file';
import { encode } from '../../../src/files/editing/encoding';
import { resolvePath } from '../../../src/files/editing/resolve-path';

describe('editing a file', () => {
  let base, root;
  beforeEach(() => {
    base = realpathSync(mkdtempSync(join(tmpdir(), 'leeway-edit-')));
    mkdirSync((root = join(base, 'shop')));
  });
  afterEach(() => rmSync(base, { recursive: true }));

  function write(files) {
    for (const [path, content] of Object.entries<any>(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  }
  const edit = (path, oldText, newText, options = {}) =>
    editFile(join(root, path), [{ oldText, newText }], { roots: [root], ...options });
  const problemOf = async (...args: Parameters<typeof edit>): Promise<any> =>
    (await edit(...args)).problems[0];

  describe('as a patch that git applies', () => {
    const TEXT = 'café = 1\nsize = 2\n';
    const forms = {
      'UTF-8': [(text) => Buffer.from(text)],
      'a byte order mark': [(text) => Buffer.from(`\ufeff${text}`)],
      CRLF: [(text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
      CR: [(text) => Buffer.from(text.replaceAll('\n', '\r'))],
      'mixed line ends': [(text) => Buffer.from(text.replace(/\n$/, '\r\n'))],
      'no last line end': [(text) => Buffer.from(text.trimEnd())],
      'UTF-16': [(text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
      'UTF-16BE': [(text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
      'Windows-1252': [(text) => iconv.encode(text, 'windows1252'), 'windows1252'],
    };
    async function applied(path, oldText, newText, encoding?) {
      const { file } = await edit(path, oldText, newText, { encoding });
      const before = file.before === undefined ? undefined : await encode(file.before, file.encoding);
      // The working folder is below the repository's root.
      execFileSync('git', ['init', '-q', base]);
      const input = gitPatch(file.path, before, await encode(file.after, file.encoding));
      execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: root, input });
      return readFileSync(join(root, path));
    }

    for (const [name, [save, encoding]] of Object.entries<any>(forms))
      it(`keeps ${name}`, async () => {
        write({ 'a.py': save(TEXT) });
        assert.deepEqual(await applied('a.py', 'café = 1', 'thé = 3', encoding), save('thé = 3\nsize = 2\n'));
      });

    it('creates files, whatever their names, and an empty one', async () => {
      for (const path of ['my docs/a b.md', '문서/"가".md', 'pkg/__init__.py']) {
        const text = path.endsWith('.py') ? '' : 'a\n';
        assert.equal(String(await applied(path, '', text)), text);
      }
    });
  });

  describe('that holds credentials', () => {
    const SECRET = 'Zq8#vLm2$Xw9pT4r';
    const source = (value, port) =>
      `function connect() {\n  const password = "${value}";\n  open(${port});\n}\n`;
    beforeEach(() => write({ 'db.js': source(SECRET, 1) }));

    it('keeps the real value where the model repeats the mask, or the value itself', async () => {
      for (const shown of ['[masked]', SECRET])
        assert.equal((await edit('db.js', source(shown, 1), source(shown, 2))).file.after, source(SECRET, 2));
    });

    it('tells nothing of a value by whether a guess matches', async () => {
      const [right, wrong] = await Promise.all(
        ['Zq8', 'Ab1'].map((start) => problemOf('db.js', `password = "${start}`, '')),
      );
      assert.deepEqual(right, wrong);
      assert.equal(right.kind, 'notFound');
    });

    it('saves no mask, and no note of encoded data, in place of what it stands for', async () => {
      assert.equal((await problemOf('moved.js', '', source('[masked]', 1))).kind, 'placeholder');
      const note = '[1,200 characters of encoded data left out]';
      assert.equal((await problemOf('db.js', 'open(1)', `open("${note}")`)).kind, 'placeholder');
    });
  });

  it('makes edits in order in unsaved text, passes over one that fails, and counts the lines', async () => {
    write({ 'a.txt': 'saved\n' });
    const location = join(root, 'a.txt');
    const edits = [
      ['one', 'two\nthree'],
      ['saved', 'x'],
      ['three', 'four'],
    ].map(([oldText, newText]) => ({ oldText, newText }));
    const { file, problems } = await editFile(location, edits, {
      roots: [root],
      unsaved: { [location]: 'one\n' },
    });
    assert.deepEqual([file.after, file.added, file.removed], ['two\nfour\n', 2, 1]);
    assert.deepEqual(
      problems.map((problem) => problem?.kind),
      [undefined, 'notFound', undefined],
    );
    assert.equal(readFileSync(location, 'utf8'), 'saved\n');
  });

  it('refuses what is outside the workspace, hidden or not text, and says why', async () => {
    write({
      '../out.txt': 'a\n',
      '.gitignore': 'build/\n',
      '.geminiignore': 'private.txt\n',
      'build/a.txt': 'a\n',
      'private.txt': 'a\n',
      '.env': 'a\n',
      'latin.txt': Buffer.from('a\nthe café is open\n', 'latin1'),
      'book.ipynb': '{"a": 1}',
    });
    symlinkSync(base, join(root, 'up'));
    symlinkSync(join(root, 'build'), join(root, 'built'));
    symlinkSync(join(base, 'none.txt'), join(root, 'dangling.txt'));
    const reasons = {
      '../out.txt': /outside/,
      'up/out.txt': /outside/,
      'up/new/file.txt': /outside/,
      'dangling.txt': /leads nowhere/,
      'build/a.txt': /\.gitignore/,
      'built/new.txt': /\.gitignore/,
      'private.txt': /\.geminiignore/,
      '.env': /secrets$/,
      '.git/hooks/pre-commit': /version control/,
      'latin.txt': /bytes/,
      'latin.txt/a': /no such/,
      'book.ipynb': /plain text/,
      'a\nb': /control/,
    };
    for (const [path, reason] of Object.entries(reasons))
      for (const oldText of ['a', ''])
        assert.match(translate((await problemOf(path, oldText, 'b')).reason ?? ''), reason, path);
  });

  it('refuses new text that the encoding lacks, or that could drive a terminal', async () => {
    write({ 'a.txt': 'a\n' });
    assert.match(
      translate((await problemOf('a.txt', 'a', '한', { encoding: 'windows1252' })).reason),
      /windows1252/,
    );
    assert.match(translate((await problemOf('a.txt', 'a', '\x1b[2J')).reason), /control/);
  });

  it('takes a path as it was shown or from the root, and never by its end', () => {
    write({ 'src/a.js': '', 'src/shop/b.js': '', '../api/src/a.js': '' });
    const attached = [{ id: '1', label: 'shop', source: { kind: 'path' as const, path: root } }];
    for (const path of ['shop/src/a.js', 'src/a.js', './src\\a.js', join(root, 'src/a.js')])
      assert.equal(resolvePath(path, attached, [root]), join(root, 'src/a.js'));
    assert.equal(resolvePath('shop/lib/new.js', attached, [root]), join(root, 'lib/new.js'));
    assert.equal(resolvePath('a.js', attached, [root]), join(root, 'a.js'));
    const roots = [root, join(base, 'api')];
    assert.equal(resolvePath('src/a.js', [], roots), undefined);
    assert.equal(resolvePath('api/src/a.js', [], roots), join(base, 'api/src/a.js'));
  });
});

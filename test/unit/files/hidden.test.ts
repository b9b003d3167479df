import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { translate } from '../../../src/core/util';
import { hiddenCheck, hiddenReason } from '../../../src/files/hidden';
import { isSecretPath } from '../../../src/files/secret-names';
import { walk } from '../../../src/files/walk';
import { folderOf, git, noPause } from './fixtures';

const empty = (paths: string) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));
const walked = async (...steps) =>
  (await walk(join(...steps), [], noPause)).files
    .map(({ path }) => path)
    .filter((path) => !path.endsWith('ignore'));

function ignoredByGit(repository, paths) {
  const input = paths.join('\0');
  const { stdout, status } = spawnSync('git', ['check-ignore', '-z', '--stdin'], { cwd: repository, input });
  assert.ok(status === 0 || status === 1);
  return String(stdout).split('\0');
}

describe('what is hidden', () => {
  const environment = { ...process.env };
  let home;
  beforeEach(() => {
    home = folderOf(empty('.config/git/ignore'));
    Object.assign(process.env, {
      HOME: home,
      USERPROFILE: home,
      XDG_CONFIG_HOME: '',
      GIT_CONFIG_NOSYSTEM: '1',
    });
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, environment);
  });

  it('is what git check-ignore says, in generated repositories and from any folder of them', async function () {
    this.timeout(120_000);
    const outer = [
      'x.js',
      'Y.md',
      'a/x.js',
      'a/y.md',
      'a/b/x.js',
      'a/b/y.md',
      'a/b/a/x.js',
      'b/x.js',
      'b/a/y.md',
      'a/[한] 글.md',
    ];
    const inner = ['x.js', 'b/y.md', 'a/x.js'];
    const patterns = [
      '*.js',
      'b/',
      'a',
      '/a/b',
      'b/*',
      '**/a/*.md',
      '/x.js',
      '*',
      '*/',
      'a/**',
      'y.md',
      '?.[jm]*',
      '\\[*',
      'x.js  ',
      '# a',
      'B',
    ];
    const rules = fc
      .array(fc.constantFrom(...patterns, ...patterns.map((pattern) => `!${pattern}`)), { maxLength: 3 })
      .map((lines) => lines.join('\n'));
    const repository = fc.record({
      files: fc.tuple(rules, rules, rules, rules, rules, rules),
      tracked: fc.subarray(outer, { maxLength: 3 }),
      indexVersion: fc.constantFrom('2', '3', '4'),
      format: fc.constantFrom('sha1', 'sha256'),
      ignoreCase: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(repository, async ({ files, tracked, indexVersion, format, ignoreCase }) => {
        const [top, middle, deep, nested, exclude, global] = files;
        const root = folderOf({
          ...Object.fromEntries(
            [...outer, ...inner.map((path) => `a/lib/${path}`)].map((path) => [path, '']),
          ),
          '.gitignore': top,
          'a/.gitignore': middle,
          'a/b/.gitignore': deep,
          'a/lib/.gitignore': nested,
        });
        git(root, 'init', `--object-format=${format}`);
        git(join(root, 'a/lib'), 'init');
        appendFileSync(
          join(root, '.git/config'),
          `[core]\nignoreCase = ${ignoreCase}\n[index]\nversion = ${indexVersion}\n`,
        );
        writeFileSync(join(root, '.git/info/exclude'), exclude);
        writeFileSync(join(home, '.config/git/ignore'), global);
        // An entry that is only meant to be added is what makes an index of version 3.
        if (tracked.length > 0)
          git(root, '--literal-pathspecs', 'add', indexVersion === '2' ? '-f' : '-fN', ...tracked);

        const ignored = ignoredByGit(root, [...outer, 'a/lib']);
        const ignoredInside = ignored.includes('a/lib') ? inner : ignoredByGit(join(root, 'a/lib'), inner);
        const kept = [
          ...outer.filter((path) => !ignored.includes(path)),
          ...inner.filter((path) => !ignoredInside.includes(path)).map((path) => `a/lib/${path}`),
        ].sort();
        assert.deepEqual((await walked(root)).sort(), kept);
        const reasonToHide = hiddenCheck(root);
        for (const path of outer) assert.equal(!reasonToHide(join(root, path)), kept.includes(path), path);

        const matched = spawnSync('git', ['check-ignore', '--no-index', 'a'], { cwd: root }).status === 0;
        if (!matched)
          assert.deepEqual(
            (await walked(root, 'a')).map((path) => `a/${path}`).sort(),
            kept.filter((path) => path.startsWith('a/')),
          );
      }),
      {
        seed: Number(process.env.LEEWAY_TEST_SEED ?? 1),
        numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 60),
      },
    );
  });

  for (const inRepository of [true, false]) {
    it(`follows the rules above a named folder, ${inRepository ? 'in' : 'outside'} a repository`, async () => {
      const root = folderOf({
        '.gitignore': 'node_modules/\nconfig.local.json\n',
        '.geminiignore': 'customers.csv\n',
        'packages/.geminiignore': '/api/notes.md\n',
        ...empty('packages/api/index.js packages/api/config.local.json packages/api/notes.md'),
        ...empty('packages/api/data/customers.csv packages/api/node_modules/pg/index.js'),
      });
      if (inRepository) git(root, 'init');
      assert.deepEqual(await walked(root, 'packages/api'), ['index.js']);
      assert.deepEqual(await walked(root, 'packages/api/node_modules/pg'), ['index.js']);
    });
  }

  it('lifts only the rules that ignore the named folder itself', async () => {
    const files = empty('out/sub/a.js out/sub/a.log out/sub/private.txt private/a.js private/private.txt');
    for (const rule of ['out', 'out/', '/out/*', 'out/**', '*', '/*', '**/sub/']) {
      const root = folderOf({ ...files, '.gitignore': `${rule}\n*.log\nprivate*\n` });
      assert.deepEqual(await walked(root, 'out/sub'), ['a.js'], rule);
      assert.deepEqual(await walked(root, 'private'), ['a.js'], rule);
    }
  });

  it("leaves a submodule to its own rules and to .geminiignore, and shares a worktree's exclude file", async () => {
    const worker = folderOf({ ...empty('build/tool.js data.csv'), '.gitignore': '*.tmp\n' });
    git(worker, 'init');
    git(worker, 'add', '.');
    git(worker, 'commit', '-m', 'First');
    const root = folderOf({
      '.gitignore': 'build/\nlibs/\n',
      '.geminiignore': '*.csv\n',
      ...empty('build/a.js'),
    });
    git(root, 'init');
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-f', worker, 'libs/one');
    writeFileSync(join(root, '.git/modules/libs/one/info/exclude'), 'mine.txt\n');
    for (const name of ['build/new.js', 'mine.txt', 'a.tmp', '../stray.js'])
      writeFileSync(join(root, 'libs/one', name), '');
    assert.deepEqual(await walked(root), ['.gitmodules', 'libs/one/build/new.js', 'libs/one/build/tool.js']);

    const linked = join(folderOf({}), 'linked');
    git(worker, 'worktree', 'add', linked);
    writeFileSync(join(worker, '.git/info/exclude'), 'mine.txt\n');
    writeFileSync(join(linked, 'mine.txt'), '');
    assert.equal(translate(hiddenReason(join(linked, 'mine.txt'))), 'ignored by .git/info/exclude');
  });

  for (const config of [
    '[core]\n\texcludesFile = ~/my rules ; a comment',
    '[Core] EXCLUDESFILE="~/my\\\n rules"\r\n[core "other"]\nexcludesFile = none',
    '[include]\npath = more/config',
    '[includeIf "gitdir:work/"]\npath = ~/more/config',
    '[includeIf "gitdir:elsewhere/"]\npath = ~/more/config',
    '[includeIf "gitdir/i:**/WORK/**"]\npath = ~/more/config',
    '[includeIf "onbranch:topic/"]\npath = ~/more/config',
    '[includeIf "hasconfig:remote.*.url:https://example.org/**"]\npath = ~/more/config',
    '# [core]\n; excludesFile = ~/my rules',
  ]) {
    it(`finds the global rules as git does, without running it: ${JSON.stringify(config)}`, async () => {
      process.env.HOME = process.env.USERPROFILE = folderOf({
        '.gitconfig': `${config}\n`,
        'more/config': '[core]\nexcludesfile = ~/my rules\n',
        'my rules': 'a\n',
        '.config/git/ignore': 'b\n',
      });
      const root = join(folderOf(empty('work/a work/b')), 'work');
      git(root, 'init', '-b', 'topic/one');
      git(root, 'remote', 'add', 'origin', 'https://example.org/team/work');
      const ignored = ignoredByGit(root, ['a', 'b']);
      process.env.PATH = '';
      assert.deepEqual(await walked(root), ignored.includes('a') ? ['b'] : ['a']);
    });
  }

  it('keeps the rules of both places for a folder that is named through a link', async function () {
    if (process.platform === 'win32') this.skip();
    const target = folderOf({ '.geminiignore': 'a\n', ...empty('data/a data/b data/c') });
    const root = folderOf({ '.geminiignore': 'b\n' });
    symlinkSync(join(target, 'data'), join(root, 'data'));
    symlinkSync('a', join(target, 'data/alias'));
    assert.deepEqual(await walked(root, 'data'), ['c']);
    assert.equal(translate(hiddenReason(join(target, 'data/alias'))), 'ignored by .geminiignore');
  });

  it('skips dependency folders, unless they are named or brought back', async () => {
    const root = folderOf({
      ...empty('node_modules/a/i.js py/pyvenv.cfg py/lib/a.py go/vendor/modules.txt web/vendor/ours.js'),
      ...empty('kept/node_modules/a.js target/notes.md'),
      'kept/.geminiignore': '!node_modules/\n',
    });
    assert.deepEqual(await walked(root), ['kept/node_modules/a.js', 'target/notes.md', 'web/vendor/ours.js']);
    assert.deepEqual(await walked(root, 'node_modules'), ['a/i.js']);
  });

  it('knows files of secrets by their names, and their copies', () => {
    const secret = `secrets.prod.yaml secrets.properties prod.env.bak .kube/config app.env.local .env~ .env.gz
      db-secret.yml app.secrets.json secrets_dev.toml credentials.xml .aws/credentials .docker/config.json
      server.key.old terraform.tfstate.1700000000.backup .ssh/deploy secrets/db_password.txt api_key.txt
      service-account.json .bash_history secrets.auto.tfvars C:\\Users\\me\\.kube\\config`.split(/\s+/);
    for (const path of [...secret, 'secrets (1).yaml', 'prod copy.env']) assert.ok(isSecretPath(path), path);
    const plain = `secrets.ts docs/secrets.md src/secrets/index.ts secrets/README config app/config.json
      jest.env.js vite-env.d.ts tokens.json .ssh/id_rsa.pub credentials.go secretary.txt`.split(/\s+/);
    for (const path of plain) assert.ok(!isSecretPath(path), path);
  });
});

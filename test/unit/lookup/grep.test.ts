import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { attach, GOOGLE_KEY } from '../files/fixtures';
import { count, linesOf } from '../retrieval/support';
import { allRows, projectOf } from './support';

const WORDS = [
  'foo',
  'Foo',
  'bar',
  'ba',
  'o',
  '_',
  '12',
  '7',
  ' ',
  '  ',
  '\t',
  '(',
  ')',
  '.',
  '-',
  '[',
  '{',
  '\n',
  '\n',
];
const text = fc
  .array(fc.constantFrom(...WORDS), { maxLength: 120, size: 'max' })
  .map((words) => words.join(''));

const ATOMS = String.raw`foo Foo bar a o 1 _ . \. \( \[ \- \w \W \s \S [a-f] [^o] [^a-z] [[:upper:]] [[:digit:]_] [[:space:]] []a] [.-]`;
const { pattern } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.constantFrom(...ATOMS.split(' '), ' ') },
    tie('pattern').map((inner) => `(${String(inner)})`),
  ),
  piece: fc
    .tuple(tie('atom'), fc.constantFrom('', '', '', '*', '+', '?', '{2}', '{1,3}', '{2,}', '{,2}'))
    .map((parts) => parts.join('')),
  branch: fc.array(tie('piece'), { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join('')),
  pattern: fc.array(tie('branch'), { minLength: 1, maxLength: 2 }).map((branches) => branches.join('|')),
}));
const anchored = fc
  .tuple(fc.constantFrom('', '', '^', '\\b', '\\<'), pattern, fc.constantFrom('', '', '$', '\\b', '\\>'))
  .map((parts) => parts.join(''));

describe('grep', () => {
  it('finds the lines that git grep does', async () => {
    const texts = fc.sample(text, { seed: 3, numRuns: 12 });
    const { grep, root } = projectOf(
      Object.fromEntries(texts.map((body, at) => [`d${at % 3}/f${at}.txt`, body])),
    );
    await fc.assert(
      fc.asyncProperty(anchored, fc.boolean(), async (pattern, ignoreCase) => {
        const options = ['grep', '--no-index', '-nE', ...(ignoreCase ? ['-i'] : []), '-e', pattern];
        const git = spawnSync('git', options, {
          cwd: root,
          encoding: 'utf8',
          env: { ...process.env, LC_ALL: 'C' },
        });
        assert.equal(git.stderr, '');
        const expected = git.stdout.match(/^[^:\n]+:\d+/gm) ?? [];
        const rows = await allRows(grep, { pattern, ignoreCase });
        // After a file's last line feed, git finds one more line, which is empty and does not exist.
        const exists = (place) => {
          const [, file, line] = /(\d+)\.txt:(\d+)/.exec(place);
          return Number(line) <= texts[file].replace(/\n$/, '').split('\n').length;
        };
        assert.deepEqual(
          rows.map((row) => /^project\/([^:]+:\d+)/.exec(row)[1]).sort(),
          expected.filter(exists).sort(),
        );
      }),
      {
        seed: Number(process.env.LEEWAY_TEST_SEED ?? 5),
        numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 150),
      },
    );
  });

  it('gives the true total, and every line once, a page at a time', async () => {
    const { grep } = projectOf({
      'a.js': linesOf(400, (at) => (at % 2 ? `  use(${at});` : '')),
      'b.js': 'use();',
    });
    const first = await grep({ pattern: 'use\\(' });
    assert.match(
      first,
      /^201 matching lines in 2 files, of 2 files searched\.\nproject\/a\.js:2: use\(1\);\n/,
    );
    assert.match(first, /\[Rows 1 to 150 of 201\. For more, call again with offset 150\.\]\n$/);
    const expected = [
      ...Array.from({ length: 200 }, (_, at) => `project/a.js:${2 * at + 2}: use(${2 * at + 1});`),
      'project/b.js:1: use();',
    ];
    for (const room of [8000, 250])
      assert.deepEqual(await allRows(grep, { pattern: 'use\\(' }, room), expected);
    assert.ok(count(await grep({ pattern: 'use' }, 250)) <= 250);
    assert.match(await grep({ pattern: 'use', offset: 201 }), /must be below 201/);
  });

  it('numbers the lines of a file of several megabytes, and shows the match in a long line', async () => {
    const { grep } = projectOf({
      'big.txt': `${'some filler\n'.repeat(100_000)}${'ab '.repeat(500)}needle${' cd'.repeat(500)}`,
    });
    assert.match(
      await grep({ pattern: 'needle' }),
      /\nproject\/big\.txt:100001: \[column 1441\] …(ab ){20}needle( cd)+ ?c?…\n$/,
    );
  });

  it('counts by file and by captured text', async () => {
    const { grep } = projectOf({ 'a.txt': 'GET 200\n', 'b.txt': 'GET 404 GET 200\nPUT 200\n' });
    assert.deepEqual(await allRows(grep, { pattern: '200', countBy: 'file' }), [
      'project/b.txt: 2',
      'project/a.txt: 1',
    ]);
    assert.equal(
      await grep({ pattern: 'GET (\\d+)', countBy: 'match' }),
      '2 matching lines in 2 files, of 2 files searched. 3 matches, 2 different texts:\n2 "200"\n1 "404"\n',
    );
    assert.deepEqual(await allRows(grep, { pattern: '[A-Z]+', countBy: 'match' }), ['3 "GET"', '1 "PUT"']);
  });

  it('filters by file, folder and glob', async () => {
    const paths = [
      'app/[id]/page.tsx',
      'index.js',
      'lib/a.js',
      'lib/a.test.js',
      'test/index.js',
      'test/lib/b.md',
    ];
    const { grep, root } = projectOf(Object.fromEntries(paths.map((path) => [path, 'x'])));
    const cases = [
      [{ path: '.' }, paths],
      [{ path: 'lib' }, ['lib/a.js', 'lib/a.test.js']],
      [{ path: 'project\\lib\\' }, ['lib/a.js', 'lib/a.test.js']],
      [{ path: join(root, 'test/lib') }, ['test/lib/b.md']],
      [{ path: 'index.js' }, ['index.js']],
      [{ path: 'app/[id]' }, ['app/[id]/page.tsx']],
      [{ path: '*.{md,tsx}' }, ['app/[id]/page.tsx', 'test/lib/b.md']],
      [{ path: 'test/**/*.js' }, ['test/index.js']],
      [{ path: '*.js', exclude: '*.test.js' }, ['index.js', 'lib/a.js', 'test/index.js']],
      [{ path: '*.js', exclude: 'test' }, ['index.js', 'lib/a.js', 'lib/a.test.js']],
    ] as const;
    for (const [filter, expected] of cases)
      assert.deepEqual(
        await allRows(grep, { pattern: 'x', ...filter }),
        expected.map((path) => `project/${path}:1: x`),
      );
    assert.match(await grep({ pattern: 'x', path: 'src' }), /^Error: Nothing that you may see is at "src"/);
  });

  it('takes the spellings of other dialects, and refuses what it would misread', async () => {
    const { grep } = projectOf({ a: 'if (a-b) { "Été" }\n퀵 정렬 😀\n' });
    const first = [
      '(?i)ÉTÉ',
      '\\) { \\"',
      '(?P<name>a)[\\w-.]b',
      '\\Aif',
      '}\\z',
      '\\p{Lu}t',
      '(?<=a)-(?!c)',
      '\\x{c9}',
    ];
    for (const pattern of first) assert.match(await grep({ pattern }), /^1 .*\nproject\/a:1: /, pattern);
    assert.match(await grep({ pattern: '^. .. .$' }), /^1 .*\nproject\/a:2: /);
    for (const pattern of ['if (', '\\Kif', '[[:nope:]]', '}\\n', 'a'.repeat(5000)])
      assert.match(await grep({ pattern }), /^Error: /, pattern);
  });

  it('sees masked text, no hidden file, and each file once', async () => {
    const { grep, attachments, root, worker } = projectOf({
      '.env': 'key=1',
      '.gitignore': 'out',
      'out/a.js': 'key',
      'a.js': `const key = '${GOOGLE_KEY}';\n`,
    });
    const source = {
      kind: 'text',
      name: 'a.js:1',
      text: 'key',
      path: join(root, 'a.js'),
      firstLine: 1,
    } as const;
    attachments.push(attach(join(root, 'a.js'), 'a.js'), { id: 'selection', label: source.name, source });
    assert.deepEqual(await allRows(grep, { pattern: 'key' }), ["project/a.js:1: const key = '[masked]';"]);
    assert.match(await grep({ pattern: GOOGLE_KEY.slice(0, 8) }), /^0 matching lines/);
    const result = await worker.lookUp(attachments, { kind: 'grep', pattern: 'k.y', countBy: 'match' }, 500);
    assert.deepEqual('files' in result && result.files, [{ attachment: root, path: 'project/a.js' }]);
  });

  it('answers a pattern that backtracks without end, or else refuses it', async function () {
    this.timeout(20_000);
    const { grep } = projectOf({ a: `${'a'.repeat(60)}!\naaa\n` });
    assert.deepEqual(await allRows(grep, { pattern: '^(a+)+$' }), ['project/a:2: aaa']);
    assert.deepEqual(await allRows(grep, { pattern: '^(a+)+$', countBy: 'match' }), ['1 "aaa"']);
    assert.match(await grep({ pattern: '^(a+)+\\1$' }), /^Error: That pattern takes too long/);
  });
});

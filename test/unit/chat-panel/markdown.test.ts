import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { applyIntent, commandOf } from '../../../webview-ui/chat/markdown/applying';
import { parseBlocks } from '../../../webview-ui/chat/markdown/blocks';
import { destinationOf, parseReference, splitReferences } from '../../../webview-ui/chat/markdown/references';

const shapeOf = ({ blocks }) =>
  blocks.map(({ offset, tokens }) => [
    offset,
    tokens.map(({ type, content, hidden }) => [type, content, hidden]),
  ]);

describe('parsing a reply as it streams', () => {
  it('gives what parsing it at once would', () => {
    const line = fc.constantFrom(
      '',
      '',
      'text',
      '# title',
      '- a',
      '  - b',
      '1. c',
      '```',
      '> q',
      '    code',
      '| a |',
      '|---|',
      '---',
      '===',
      '$$',
      '$x$',
    );
    fc.assert(
      fc.property(
        fc.array(line, { size: 'max', maxLength: 25 }),
        fc.constantFrom('\n', '\r\n'),
        fc.integer({ min: 1, max: 6 }),
        (lines, ending, step) => {
          const text = lines.join(ending);
          let parsed;
          for (let end = 0; end < text.length; end += step) parsed = parseBlocks(text.slice(0, end), parsed);
          assert.deepEqual(shapeOf(parseBlocks(text, parsed)), shapeOf(parseBlocks(text)));
        },
      ),
      { seed: 5, numRuns: 500 },
    );
  });

  it('keeps settled blocks, so that they are not drawn again', () => {
    const earlier = parseBlocks('one\n\ntwo\n\nthr');
    assert.equal(parseBlocks('one\n\ntwo\n\nthree', earlier).blocks[0], earlier.blocks[0]);
  });

  it('leaves HTML and file names as text', () => {
    const [{ tokens }] = parseBlocks('<script>alert(1)</script> in main.py').blocks;
    assert.deepEqual(
      tokens[1].children.map(({ type }) => type),
      ['text'],
    );
  });
});

describe('formulas and tasks', () => {
  const inline = (text, type) =>
    parseBlocks(text)
      .blocks.flatMap(({ tokens }) => tokens.flatMap(({ children }) => children ?? []))
      .filter((token) => token.type === type);

  for (const [text, expected] of [
    ['It takes $O(n \\log n)$, or $a_1*b_2*c$.', ['O(n \\log n)', 'a_1*b_2*c']],
    ['Sum:\n$$\n\\sum_i x_i \\\\ y\n$$\nDone', ['\\sum_i x_i \\\\ y']],
    ['設$x$は', ['x']],
    ['So:\n$$\na\n- b\n=\nc\n$$', ['a - b = c']],
    ['1. So $$\n   + b\n   $$\n2. Next', ['+ b']],
    ['\\[\n- x^2\n\\]', ['- x^2']],
    ['$$\na\n- b\n$$, where $a$ is large', ['a - b', 'a']],
    ['$$a$$.\n\n- So $$ b $$ and \\( c \\)', ['a', 'b', 'c']],
    ['It is $\\$5 + x$', ['\\$5 + x']],
    ['From $5 to $x$', ['x']],
    ['$$ is the id\n\nof the shell, so echo $$', []],
    ['| a | b |\n|--|--|\n| $P(A|B)$ | $|x|$ |', ['P(A|B)', '|x|']],
    ['So \\(x\\), \\(a + b\\) and \\[\\frac{1}{2}\\]', ['x', 'a + b', '\\frac{1}{2}']],
    ['A list\\[0\\], a note \\(see above\\) and a = b\\]', []],
    ['It costs $5 and $10, or $5-$10.', []],
    ['It costs 5$ and 6$.', []],
    ['Set $HOME/$USER, ${a}${b} and $(pwd)/$(id).', []],
    ['Pay $5,`$` or `$x$`', []],
    ['\\$x$ and $y\\$', []],
    ['The shell has $$ for its id', []],
  ]) {
    it(`finds ${expected.length} in ${JSON.stringify(text)}`, () => {
      assert.deepEqual(
        inline(text, 'math_inline').map(({ content }) => content),
        expected,
      );
    });
  }

  it('takes brackets for a task only at the start of an item', () => {
    const text = '[x] prose\n\n- [ ] open\n- [x] done\n- a [x] b\n- [x](a.ts) link';
    assert.deepEqual(
      inline(text, 'task').map(({ markup }) => markup),
      [' ', 'x'],
    );
    assert.ok(inline(text, 'text').some(({ content }) => content === 'done'));
  });
});

describe('what Gemini writes besides CommonMark', () => {
  const tokensOf = (text) => parseBlocks(text).blocks.flatMap(({ tokens }) => tokens);

  it('loses no cell of a table to a pipe in code or in words', () => {
    const rows = ['| `a|b` | c |', '|--|--|', '| `a || b` | or |', '| `a \\| b` | x || y |', '|$5|$10|'];
    const cells = tokensOf(rows.join('\n')).flatMap(({ type, content }) =>
      type === 'inline' ? content : [],
    );
    assert.deepEqual(cells, ['`a|b`', 'c', '`a || b`', 'or', '`a | b`', 'x || y', '$5', '$10']);
    const code = '|-|\na || b\n';
    assert.equal(tokensOf(`~~~\nx\n${code}~~~`)[0].content, `x\n${code}`);
  });

  it('is bold before a Korean particle, and after Chinese punctuation', () => {
    for (const text of ['**퀵 정렬(Quick Sort)**은', '**注意：**这里'])
      assert.ok(
        tokensOf(text)[1].children.some(({ type }) => type === 'strong_open'),
        text,
      );
  });

  it('keeps the stars of a product and of a power', () => {
    const text = '2*3 + (a+b)*c*(d) + x**2 + y**2';
    const shown = tokensOf(`${text} *is* **so** 6*k*`)[1].children.map(({ content }) => content);
    assert.equal(shown.join(''), `${text} is so 6k`);
  });

  it('takes an alert for one', () => {
    const [opening, , { content }] = tokensOf('> [!NOTE]\n> Mind it.');
    assert.deepEqual([opening.meta.title, content], ['Note', 'Mind it.']);
  });
});

describe('what a block of code is for', () => {
  it('comes with every word before it that could be a file, and no guess at which is meant', () => {
    const reply = '### `view.js`\n\nUse the helper from money.js, with `Intl.NumberFormat`:\n';
    const tokens = parseBlocks(reply).blocks.flatMap((block) => block.tokens);
    assert.deepEqual(applyIntent('new()', 'js:src/a.js', tokens), {
      kind: 'applyCode',
      code: 'new()',
      language: 'js',
      paths: ['src/a.js', 'view.js', 'money.js', 'Intl.NumberFormat'],
    });
  });

  it('comes with the file of its heading, though a sentence and other blocks stand between', () => {
    const names = ['cart.js', 'view.js', 'money.js'];
    const reply = names.map((name) => `### ${name}\n\nChange it so:\n\n\`\`\`js\nf();\n\`\`\`\n`).join('\n');
    const tokens = parseBlocks(reply).blocks.flatMap((block) => block.tokens);
    const paths = tokens.flatMap(({ type, content, info }, at) =>
      type === 'fence' ? [applyIntent(content, info, tokens.slice(0, at)).paths] : [],
    );
    assert.deepEqual(paths, [names.slice(0, 1), names.slice(0, 2), names]);
  });

  it('is a command only if it is one line of a shell', () => {
    assert.equal(commandOf('# Run it\n$ pytest -q\n', 'bash'), 'pytest -q');
    assert.equal(commandOf('cd a\nrm b', 'bash'), undefined);
    assert.equal(commandOf('print(1)', 'python'), undefined);
  });
});

describe('references to files', () => {
  for (const [text, expected] of [
    ['src/a.ts', { path: 'src/a.ts' }],
    ['./a.ts:12', { path: 'a.ts', lines: [12, 12] }],
    ['a.ts:12:5', { path: 'a.ts', lines: [12, 12] }],
    ['a.ts:12-20', { path: 'a.ts', lines: [12, 20] }],
    ['a.ts#L3-L4', { path: 'a.ts', lines: [3, 4] }],
    ['Makefile:3', { path: 'Makefile', lines: [3, 3] }],
    ['@types/node/fs.d.ts', { path: '@types/node/fs.d.ts' }],
    ['my docs/설명.md:2', { path: 'my docs/설명.md', lines: [2, 2] }],
    ['C:\\code\\a.ts:7', { path: 'C:\\code\\a.ts', lines: [7, 7] }],
    ['a.ts#Parser.parse', { path: 'a.ts', name: 'Parser.parse' }],
    ['a.ts#if (a.b) return', { path: 'a.ts', name: 'if (a.b) return' }],
    ['test/a.py::TestA::test_b', { path: 'test/a.py', name: 'TestA::test_b' }],
    ['a.go:Run', { path: 'a.go', name: 'Run' }],
    ['Makefile#install', { path: 'Makefile', name: 'install' }],
    ['src/C#/a.cs', { path: 'src/C#/a.cs' }],
    ['12:30', undefined],
    ['3.14', undefined],
    ['word', undefined],
    ['https://example.com/a.ts', undefined],
  ])
    it(`reads ${JSON.stringify(text)}`, () => assert.deepEqual(parseReference(text), expected));

  it('leaves the punctuation of a sentence outside', () => {
    const pieces = splitReferences('See (src/a.ts:3), then b.py.').filter(({ reference }) => reference);
    assert.deepEqual(
      pieces.map(({ text }) => text),
      ['src/a.ts:3', 'b.py'],
    );
  });

  it('loses no text', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '.', '/', ':', '1', ' ', '(', '\n'), maxLength: 40 });
    fc.assert(
      fc.property(
        text,
        (prose) =>
          splitReferences(prose)
            .map((piece) => piece.text)
            .join('') === prose,
      ),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('sends a link to the web or to a file, and nowhere else', () => {
    assert.equal(destinationOf('https://example.com').kind, 'web');
    assert.deepEqual(destinationOf('file:///a/my%20b.ts#L2').reference, {
      path: '/a/my b.ts',
      lines: [2, 2],
    });
    assert.equal(destinationOf('100%.md').reference.path, '100%.md');
    for (const href of [
      'command:leeway.signOut',
      'JavaScript:a.b',
      'vscode://a.b/c',
      'data:text/html',
      '#top',
      '',
    ])
      assert.equal(destinationOf(href).kind, 'none', href);
  });
});

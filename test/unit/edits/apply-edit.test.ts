import assert from 'node:assert/strict';
import fc from 'fast-check';
import { applyChange, applyEdit, changeBetween, parseDiff, restoreLineEnds } from '../../../src/core/edits';

function edited(text, oldText, newText) {
  const result = applyEdit(text, { oldText, newText });
  return 'text' in result ? result.text : result.problem.kind;
}

function patched(text, diff) {
  const [file] = parseDiff(diff) ?? [];
  if (!file) return 'uncertain';
  for (const edit of file.edits) {
    const result = applyEdit(text, edit);
    if ('problem' in result) return result.problem.kind;
    text = result.text;
  }
  return text;
}

const PYTHON =
  'class A:\n    def f(self):\n        x = 1\n        return x\n\n    def g(self):\n        pass\n';
const TABS = 'def f(x):\n\tif x:\n\t\treturn 1\n\treturn 2\n';

describe('an edit', () => {
  const cases = {
    'replaces part of a line': ['a(1, 2);\n', '1, 2', '3', 'a(3);\n'],
    'does not match inside a word or a number': ['limit = 100\n', 'limit = 10', 'limit = 20', 'notFound'],
    'matches inside a sentence that has no spaces': ['请输入密码\n', '输入', '确认', '请确认密码\n'],
    'takes a dollar sign literally': ['a\n', 'a', "$& $1 $'", "$& $1 $'\n"],
    'is ambiguous though only one place has its indentation': [
      'if a:\n  b()\nb()\n',
      '  b()',
      '  c()',
      'ambiguous',
    ],
    'removes whole lines with their line end': ['a\n  b\nc\n', '  b', '', 'a\nc\n'],
    'removes the start of a line and keeps its indentation': ['  await a();\n', 'await ', '', '  a();\n'],
    'removes the end of a line and joins no lines': ['a(); // x\nb();\n', ' // x\n', '', 'a();\nb();\n'],
    'joins no lines when only the old text ends with a line end': ['a\nb\n', 'a\n', 'c', 'c\nb\n'],
    'adds no line end to a file that has none': ['a\nb', 'b\n', 'c\n', 'a\nc'],
    'begins with a line end': ['a\nb\n', '\nb', '\nc', 'a\nc\n'],
    'keeps the trailing spaces of the lines around it': ['a  \nb\n', 'a\nb', 'a\nc', 'a  \nc\n'],
    'copies no stray trailing spaces': ['a\nb\n', 'a \nb ', 'a \nc ', 'a\nc\n'],
    'removes trailing spaces on purpose': ['a  \nb\n', 'a  \nb', 'a\nb', 'a\nb\n'],
    'follows the file when it was written at the margin': [
      PYTHON,
      'x = 1\nreturn x',
      'x = 1\nif x:\n    x += 1\nreturn x',
      PYTHON.replace('return', 'if x:\n            x += 1\n        return'),
    ],
    'may begin at the first word': [
      PYTHON,
      'x = 1',
      'x = 1\n        y = 2',
      PYTHON.replace('1', '1\n        y = 2'),
    ],
    'may be one line at the margin': [
      PYTHON,
      'x = 1',
      'x = 1\ny = 2',
      PYTHON.replace('1', '1\n        y = 2'),
    ],
    'is refused where new lines could be inside a block or after it': [
      PYTHON,
      'pass',
      'pass\n\nmain()',
      'indentation',
    ],
    'is refused when it has lost all its indentation': [
      TABS,
      'if x:\nreturn 1',
      'if x:\nlog()\nreturn 1',
      'indentation',
    ],
    'turns spaces into tabs': [
      TABS,
      '    if x:\n        return 1',
      '    if x:\n        for y in x:\n            log(y)',
      TABS.replace('return 1', 'for y in x:\n\t\t\tlog(y)'),
    ],
    'turns spaces into tabs where the old text has neither': [
      TABS,
      'def f(x):',
      'def e():\n    pass\n\ndef f(x):',
      `def e():\n\tpass\n\n${TABS}`,
    ],
    'gives a new rule of a Makefile its tab': [
      'a:\n\tx\n# end\n',
      '# end',
      'b: a\n    y',
      'a:\n\tx\nb: a\n\ty\n',
    ],
    'leaves the spaces of a text among tabs': [
      `${TABS}Usage\n`,
      'Usage',
      'Usage\n    run it',
      `${TABS}Usage\n    run it\n`,
    ],
    'turns two spaces into four': [
      PYTHON,
      '  def g(self):\n    pass',
      '  def g(self):\n    if self:\n      pass',
      PYTHON.replace('pass', 'if self:\n            pass'),
    ],
    'changes tabs to spaces when that is all it does': ['a:\n\tb\n', 'a:\n\tb', 'a:\n  b', 'a:\n  b\n'],
    'does not add its lines twice': ['import a\nimport b\n', 'import a', 'import a\nimport b', 'unchanged'],
    'creates a file': [undefined, '', 'a\r\n', 'a\n'],
    'overwrites no file': ['a\n', '', 'b\n', 'exists'],
    'changes no file that is missing': [undefined, 'a', 'b', 'noFile'],
  };
  for (const [title, [text, oldText, newText, expected]] of Object.entries(cases))
    it(title, () => assert.equal(edited(text, oldText, newText), expected));

  it('never puts a comment in place of the code that it stands for', () => {
    const file = 'function f() {\n  work();\n}\n';
    const withBody = (line) => edited(file, file, `function f() {\n  log();\n  ${line}\n}\n`);
    for (const line of [
      '// Existing logic...',
      '{/* ... existing elements ... */}',
      '// ... existing code',
      '# rest of the function',
      '<!-- ... -->',
      '/* (unchanged) ... */',
      '// ... other methods ...',
    ])
      assert.equal(withBody(line), 'omission', line);
    for (const line of ['...existing,', '// Keep the existing order of the rows.', '// Wait for it...'])
      assert.match(withBody(line), /log/, line);
  });

  it('that adds a script or a style keeps the others, and never takes the excerpt for the file', () => {
    const manifest = '{\n  "scripts": {\n    "test": "mocha"\n  },\n  "dependencies": { "ms": "2" }\n}\n';
    const excerpt = '{\n  "scripts": {\n    "lint": "eslint ."\n  }\n}\n';
    assert.equal(edited(manifest, '', excerpt), 'exists');
    assert.equal(patched(manifest, excerpt), 'uncertain');
    assert.equal(
      edited(manifest, '"scripts": {', '"scripts": {\n  "lint": "eslint .",'),
      manifest.replace('    "test"', '    "lint": "eslint .",\n    "test"'),
    );
    const [styles, hover] = ['.button {\n  color: red;\n}\n', '.button:hover {\n  color: blue;\n}\n'];
    assert.equal(edited(styles, '', hover), 'exists');
    assert.equal(patched(styles, hover), 'uncertain');
  });

  it('says where an old text is, or where it goes wrong', () => {
    assert.deepEqual(applyEdit('a\nb\na\n', { oldText: 'a', newText: 'c' }), {
      problem: { kind: 'ambiguous', lines: [1, 3] },
    });
    assert.deepEqual(applyEdit('z\na\nb\nc\n', { oldText: 'a\nb\nx\ny', newText: '' }), {
      problem: { kind: 'notFound', differs: { line: 4, text: 'x' } },
    });
  });
});

describe('a diff', () => {
  const cases = {
    'is placed by its text, whatever its numbers': ['a\nb\nc\n', '@@ -9,7 +9,1 @@\n b\n-c\n+d', 'a\nb\nd\n'],
    'with spaces keeps the tabs of a file': [
      TABS,
      '@@\n     if x:\n+        log()\n         return 1',
      TABS.replace('return 1', 'log()\n\t\treturn 1'),
    ],
    'is not placed by its numbers alone': ['a\nb\n', '@@ -1,0 +2,1 @@\n+c', 'uncertain'],
    'is not applied twice': ['a\nb\n', '@@ -1 +1,2 @@\n a\n+b', 'unchanged'],
    'matches whole lines': ['self.x = 1\n', '-x = 1\n+x = 2', 'notFound'],
    'that matches twice is not placed': ['a\nb\na\n', '@@ -3 +3 @@\n-a\n+c', 'ambiguous'],
    'creates a file': [undefined, '--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+a', 'a\n'],
    'deletes no file': ['a\n', '--- a/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-a', 'uncertain'],
    'renames no file': ['a\n', '--- a/a.txt\n+++ b/b.txt\n@@\n-a\n+b', 'uncertain'],
  };
  for (const [title, [text, diff, expected]] of Object.entries(cases))
    it(title, () => assert.equal(patched(text, diff), expected));

  it('gives each file its own edits', () => {
    const diff = ['a.js', 'b/c.js'].map(
      (path) => `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@\n-x\n+y\n`,
    );
    const edits = [{ oldText: 'x\n', newText: 'y\n', wholeLines: true }];
    assert.deepEqual(parseDiff(diff.join('\n')), [
      { path: 'a.js', edits },
      { path: 'b/c.js', edits },
    ]);
  });
});

describe('edits of generated files', () => {
  const options = { seed: 1, numRuns: 400 };
  /** Code of distinct lines, each at most one level deeper than the last, and a run of it with new lines. */
  const changes = fc
    .record({
      steps: fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 6, maxLength: 30 }),
      unit: fc.constantFrom('\t', '  ', '    '),
      ends: fc.array(fc.constantFrom('\n', '\r\n'), { minLength: 1, maxLength: 3 }),
      at: fc.nat(),
    })
    .map(({ steps, unit, ends, at }) => {
      let depth = 0;
      const lines = [1, ...steps].map((step, index) => {
        const line = `${unit.repeat(depth)}line${index}${step > 0 ? ':' : ''}`;
        depth = Math.max(0, depth + step);
        return line;
      });
      const from = at % (lines.length - 2);
      const indent = /^\s*/.exec(lines[from + 1])[0];
      const added = [`${indent}if added:`, `${indent}${unit}work`];
      const endOf = (index) => ends[index % ends.length];
      const saved = lines.map((line, index) => line + endOf(index));
      return {
        before: saved.join(''),
        after: saved.toSpliced(from + 1, 0, ...added.map((line) => line + endOf(from))).join(''),
        old: lines.slice(from, from + 3),
        fresh: lines.slice(from, from + 3).toSpliced(1, 0, ...added),
        unit,
      };
    });
  const slips = {
    'indented further': (line) => `    ${line}`,
    'with trailing spaces': (line) => `${line}  `,
    'with CRLF': (line) => `${line}\r`,
    'with tabs for spaces and spaces for tabs': (line, unit) =>
      line.replaceAll(unit, unit === '\t' ? '    ' : '\t'),
  };
  for (const [name, slip] of Object.entries(slips))
    it(`give the intended bytes when written ${name}`, () =>
      fc.assert(
        fc.property(changes, ({ before, after, old, fresh, unit }) => {
          const [oldText, newText] = [old, fresh].map((lines) =>
            lines.map((line) => `${slip(line, unit)}\n`).join(''),
          );
          assert.equal(restoreLineEnds(before, edited(before.replaceAll('\r', ''), oldText, newText)), after);
        }),
        options,
      ));

  it('change nothing but white space beyond what a plain replacement would', () => {
    const texts = fc.string({ unit: fc.constantFrom('a', 'b;', ' ', '\t', '\n', '{'), maxLength: 14 });
    const solid = (text) => text.replace(/\s/g, '');
    fc.assert(
      fc.property(texts, texts, texts, texts, (head, oldText, tail, newText) => {
        fc.pre(oldText.trim() !== '');
        const [before, after] = [oldText, newText].map((middle) => `${head}(${middle})${tail}`);
        const result = applyEdit(before, { oldText, newText });
        if ('text' in result) assert.equal(solid(result.text), solid(after));
        else assert.notEqual(result.problem.kind, 'notFound');
      }),
      { ...options, numRuns: 5000 },
    );
  });

  it('are undone exactly, and still after a change elsewhere', () =>
    fc.assert(
      fc.property(changes, ({ before, after }) => {
        const undo = changeBetween(after, before);
        assert.equal(applyChange(after, undo), before);
        assert.equal(applyChange(before, undo), before);
        assert.equal(applyChange(`first\n${after}`, undo), `first\n${before}`);
        assert.equal(applyChange(after.replace('work', 'mine'), undo), undefined);
      }),
      options,
    ));
});

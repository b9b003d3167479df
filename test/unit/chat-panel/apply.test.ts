import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { reviseText } from '../../../src/editor/chat/apply/revise-text';

const applied = (file, code, selected?) => reviseText(file, { code, isDiff: false }, selected).text;
const patched = (file, code) => reviseText(file, { code, isDiff: true }).text;
const selecting = (file, text) => ({ start: file.indexOf(text), end: file.indexOf(text) + text.length });
const fn = (name, body, parameters = '') => `function ${name}(${parameters}) {\n  ${body}\n}`;
const ABC = `${[fn('a', '1'), fn('b', '2'), fn('c', '3')].join('\n\n')}\n`;

const SCANNER = `import re

LIMIT = 3


class Scanner:
    """Reads tokens."""

    def __init__(self, text):
        self.text = text
        self.at = 0
        self.debug = True
        self.seen = set()

    @cached
    def peek(self):
        if self.done:
            return None
        log(self.at)
        return self.text[self.at]

    def close(self):
        ...
`;

describe('applying code from a reply to a file', () => {
  it('replaces a function whose body and parameters changed', () => {
    assert.equal(applied(ABC, fn('b', '9', 'x')), ABC.replace(fn('b', '2'), fn('b', '9', 'x')));
  });

  it('replaces several in any order, brings new ones, and keeps those that the reply left out', () => {
    assert.equal(
      applied(ABC, [fn('c', '9'), fn('helper', '0'), fn('a', '8')].join('\n\n')),
      `${[fn('helper', '0'), fn('a', '8'), fn('b', '2'), fn('c', '9')].join('\n\n')}\n`,
    );
  });

  it('keeps what lies between an import and the function that needs it', () => {
    const file = `import a;\nconst K = 1;\n${fn('b', '2')}`;
    assert.equal(applied(file, `import a;\n${fn('b', '9')}`), file.replace('2', '9'));
  });

  it('indents a method as the one that it replaces, taking the nearest to the cursor', () => {
    const file = 'class A:\n    def run(self):\n        a\n\nclass B:\n    def run(self):\n        b\n';
    const { end } = selecting(file, 'class B:');
    assert.equal(applied(file, 'def run(self):\n    new', { start: end, end }), file.replace('  b', '  new'));
  });

  it('keeps a decorator that the reply did not repeat, and does not double one that it did', () => {
    const expected = SCANNER.replace(/if self.done.*self.at\]/s, 'pass');
    for (const lead of ['', '@cached\n'])
      assert.equal(applied(SCANNER, `${lead}def peek(self):\n    pass`), expected);
  });

  it('tells overloads apart by their bodies', () => {
    const file = 'def f(\n    a: int,\n): ...\ndef f(\n    a,\n):\n    one\n    two\n';
    assert.equal(applied(file, 'def f(\n    a,\n):\n    one\n    three'), file.replace('two', 'three'));
  });

  it('adds new code after the cursor, or at the end, and takes no test for another', () => {
    assert.equal(applied(ABC, fn('z', '0')), `${ABC}\n${fn('z', '0')}\n`);
    assert.equal(applied('one\ntwo', 'new', { start: 1, end: 1 }), 'one\nnew\ntwo');
    const tests = "it('a', f);\nit('b', f);\n";
    assert.equal(applied(tests, "it('c', f);"), `${tests}it('c', f);\n`);
  });

  it('replaces the selection, unless the code belongs elsewhere', () => {
    const selected = selecting(ABC, `${fn('a', '1')}\n`);
    assert.equal(applied(ABC, fn('z', '0'), selected), ABC.replace(fn('a', '1'), fn('z', '0')));
    assert.equal(applied(ABC, fn('c', '9'), selected), ABC.replace('3', '9'));
    assert.equal(applied(ABC, '  9', selecting(ABC, '2')), ABC.replace('2', '9'));
  });

  it('changes nothing when the block is the file, whatever that holds', () => {
    const line = fc.constantFrom(
      '',
      'a = 1',
      'if (a) {',
      '  b()',
      '  // note',
      '// top',
      '@mark',
      '}',
      'def f():',
    );
    fc.assert(
      fc.property(fc.array(line, { size: 'max', maxLength: 14 }), (lines) => {
        const file = ['start', ...lines, 'finish'].join('\n');
        assert.equal(applied(file, file), file);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe('applying a block that abbreviates', () => {
  for (const gap of [
    '...',
    '# ...',
    '# ... existing code ...',
    '# (… the same)',
    '# rest of the class unchanged',
  ])
    it(`keeps the code that "${gap}" stands for`, () => {
      const code = `class Scanner:\n    ${gap}\n\n    def peek(self):\n        ${gap}\n        return self.text[0]\n\n    ${gap}`;
      assert.equal(applied(SCANNER, code), SCANNER.replace('[self.at]', '[0]'));
    });

  it('adds and removes lines beside those that it repeats', () => {
    const code =
      'def __init__(self, text):\n    # ...\n    self.at = 1\n    self.seen = set()\n    self.more = []';
    assert.equal(
      applied(SCANNER, code),
      SCANNER.replace('at = 0\n        self.debug = True', 'at = 1').replace(
        'set()',
        'set()\n        self.more = []',
      ),
    );
  });

  it('puts a new guard first and a new method last', () => {
    assert.equal(
      applied(SCANNER, 'def peek(self):\n    if self.shut:\n        raise Shut\n    # ...'),
      SCANNER.replace('if self.done', 'if self.shut:\n            raise Shut\n        if self.done'),
    );
    assert.equal(
      applied(SCANNER, 'class Scanner:\n    # ...\n\n    def reset(self):\n        pass'),
      `${SCANNER}\n    def reset(self):\n        pass\n`,
    );
  });

  it('works between braces, and in each branch', () => {
    const file = 'if (ready) {\n  one();\n  two(1);\n} else {\n  three();\n}\n';
    const code = '// ...\nif (ready) {\n  /* ... */\n  two(2);\n} else {\n  // ...\n}';
    assert.equal(applied(file, code), file.replace('1', '2'));
  });

  const CHAIN =
    'def run():\n    if a:\n        one()\n    elif b:\n        two()\n    else:\n        three()\n    done()\n';
  for (const [how, code] of [
    ['a gap follows', 'def run():\n    if a:\n        uno()\n    # ... rest unchanged ...'],
    ['the block ends', 'if a:\n    uno()'],
    ['one more is shown', 'if a:\n    uno()\nelif b:\n    two()\n# ...'],
    ['one ends in a gap', 'if a:\n    uno()\nelif b:\n    # ...\ndone()'],
  ]) {
    it(`keeps the later branches of a statement when ${how}`, () => {
      assert.equal(applied(CHAIN, code), CHAIN.replace('one()', 'uno()'));
    });
  }

  it('keeps later branches when the block opens with code that is all new', () => {
    const helper = 'def uno():\n    pass\n';
    assert.equal(
      applied(CHAIN, `${helper}\n# ...\n\ndef run():\n    if a:\n        uno()\n    # ...`),
      `${helper}\n${CHAIN.replace('one()', 'uno()')}`,
    );
  });

  it('keeps later branches between braces, and drops those that the reply goes on without', () => {
    const file = 'try {\n  one();\n} catch {\n  two();\n} finally {\n  three();\n}\n';
    assert.equal(applied(file, 'try {\n  uno();\n}\n// ...'), file.replace('one', 'uno'));
    assert.equal(
      applied(CHAIN, 'if a:\n    one()\ndone()'),
      'def run():\n    if a:\n        one()\n    done()\n',
    );
  });

  const RESULTS =
    'def f():\n    if a:\n        result = get(self)\n    else:\n        result = cached(config, expr)\n        log(result)\n';

  it('changes the likest of several lines of one name', () => {
    assert.equal(applied(RESULTS, 'result = fresh(expr)'), RESULTS.replace('cached(config, ', 'fresh('));
  });

  it('replaces exactly the lines that the reply quotes, but only if it says so', () => {
    const after = (isReplaced) =>
      reviseText(RESULTS, {
        code: 'result = 1',
        isDiff: false,
        quoted: { code: 'result = cached(config, expr)\nlog(result)', isReplaced },
      }).text;
    assert.equal(after(true), RESULTS.replace(/cached.*\n.*/, '1'));
    assert.equal(after(false), RESULTS.replace(/cached.*/, '1'));
  });

  it('removes what a block passes over only when it would otherwise change nothing', () => {
    const file = `import a\nimport b\nimport c\nimport d\n\n${ABC}`;
    assert.equal(applied(file, 'import a\nimport d'), file.replace('import b\nimport c\n', ''));
    assert.equal(applied(file, 'import a\n// ...\nimport d'), file);
    assert.equal(applied(file, `import a\n\n${fn('b', '9')}`), file.replace('2', '9'));
  });

  it('changes an excerpt that begins and ends in the middle of statements', () => {
    assert.equal(applied(CHAIN, '    one()\nelif b:\n    dos()\nelse:'), CHAIN.replace('two', 'dos'));
    assert.equal(
      applied(CHAIN, 'def run():\n    # ...\n    elif b:\n        dos()\n    else:\n    # ...'),
      CHAIN.replace('two', 'dos'),
    );
    assert.equal(applied(CHAIN, '    one()\nif b:\n    two()'), CHAIN.replace('elif', 'if'));
  });

  it('makes any change that has two lines of its own on either side', () => {
    const file = Array.from({ length: 30 }, (_, at) => `${'  '.repeat(at % 3)}step${at}(value${at})`);
    const added = fc.array(fc.constantFrom('  fresh()', 'other = 1', '    deep[0]'), { maxLength: 4 });
    fc.assert(
      fc.property(fc.integer({ min: 2, max: 20 }), fc.nat(6), added, (from, removed, lines) => {
        const after = file.toSpliced(from, removed, ...lines);
        const excerpt = after.slice(from - 2, from + lines.length + 2);
        assert.equal(applied(file.join('\n'), excerpt.join('\n')), after.join('\n'));
      }),
      { seed: 11, numRuns: 300 },
    );
  });

  it('adds what it cannot place without its placeholders, and says so', () => {
    const code = 'import os\n\n# ... existing tests ...\n\ndef test_new():\n    pass';
    assert.deepEqual(reviseText('import re\n\nA = 1\n', { code, isDiff: false }), {
      text: 'import re\nimport os\n\nA = 1\n\ndef test_new():\n    pass\n',
      isAdded: true,
    });
    assert.throws(() => applied(ABC, 'def other():\n    # ...\n    x = 1'), /Ask for it in full/);
  });

  it('keeps a docstring that is abbreviated, and takes a spread for code', () => {
    const file = 'def f():\n    """\n    Does it.\n\n    >>> f()\n    """\n    return 1\n';
    for (const docstring of ['"""\n    ... (docstring unchanged) ...\n    """', '"""..."""'])
      assert.equal(applied(file, `def f():\n    ${docstring}\n    return 2`), file.replace('1', '2'));
    assert.equal(applied('x = [\n  a,\n]', 'x = [\n  ...more\n]'), 'x = [\n  ...more\n]');
  });

  it('changes the method whose lines are most alike, among several of one name', () => {
    const method = (owner, value) =>
      `class ${owner}:\n    def __str__(self):\n        check(${owner})\n        return ${value}\n`;
    assert.equal(
      applied(method('A', 1) + method('B', 2), 'def __str__(self):\n    check(B)\n    return repr(self)'),
      method('A', 1) + method('B', 'repr(self)'),
    );
  });

  it('goes by the names that the reply gives, and refuses indented code that has no place', () => {
    const file =
      'class A:\n    def f(self):\n        x = 1\n\n    def g(self):\n        pass\n\nclass B:\n    def f(self):\n        x = 1\n';
    const at = (names, code) => reviseText(file, { code, isDiff: false, names }).text;
    const method = '\n    def h(self):\n        pass\n';
    assert.equal(at(['B', 'f'], 'x = 2'), file.replace(/1\n$/, '2\n'));
    assert.equal(at(['A', 'f'], 'def h(self):\n    pass'), file.replace('1\n', `1\n${method}`));
    assert.equal(at(['A'], 'def h(self):\n    pass'), file.replace('pass\n', `pass\n${method}`));
    assert.throws(() => at([], '    call(other)'), /cannot tell where/);
    assert.equal(
      reviseText(ABC, { code: fn('z', '0'), isDiff: false, names: ['a'] }).text,
      ABC.replace('function b', `${fn('z', '0')}\n\nfunction b`),
    );
  });

  it('refuses to put a gap in place of a selection', () => {
    assert.throws(() => applied(ABC, fn('z', '// ...'), selecting(ABC, fn('a', '1'))), /Ask for it in full/);
  });
});

describe('keeping code that a block does not mean to delete', () => {
  const locked = (name, work) => `func (s *S) ${name}() {\n\ts.lock()\n\tdefer s.unlock()\n\t${work}\n}`;

  it('adds a function that is built like an old one, and renames one that is otherwise the same', () => {
    const file = `// Puts.\n\n${locked('Put', 'put(s)')}\n`;
    const added = `// Drops.\n\n${locked('Drop', 'drop(s)')}`;
    assert.equal(applied(file, added), `${file}\n${added}\n`);
    assert.equal(applied(file, locked('Store', 'put(s)')), file.replace('Put(', 'Store('));
  });

  it('tells calls of several lines apart by their titles', () => {
    const option = (name) =>
      `    add(\n        "--${name}",\n        flag=True,\n        to="${name}",\n    )\n`;
    const file = `def options():\n${option('fast')}`;
    assert.equal(applied(file, `def options():\n    # ...\n${option('slow')}`), file + option('slow'));
  });

  it('keeps the members of a class that is shown around one of them', () => {
    assert.equal(
      applied(SCANNER, 'class Scanner:\n    def close(self):\n        self.shut = True'),
      SCANNER.replace('...', 'self.shut = True'),
    );
    const method = (name, value) => `  ${name}() {\n    return ${value};\n  }\n`;
    const file = `class K {\n${method('one', 1)}${method('two', 2)}${method('six', 6)}}\n`;
    assert.equal(applied(file, `class K {\n${method('two', 9)}}`), file.replace('2', '9'));
  });

  it('keeps the other keys of YAML and JSON, and the commas between them', () => {
    const yaml = 'jobs:\n  lint:\n    os: mac\n  test:\n    os: linux 1\n    retries: 2\n';
    assert.equal(applied(yaml, 'jobs:\n  test:\n    os: linux 9'), yaml.replace('1', '9'));
    const json = (value) => JSON.stringify(value, null, 2);
    const file = json({ id: 7, run: { build: 'make 1' }, needs: { lib: 2 } });
    for (const code of [
      json({ run: { build: 'make 9' } }),
      '"run": {\n  "build": "make 9"\n}',
      '"build": "make 9"',
    ])
      assert.equal(applied(file, code), file.replace('1', '9'));
  });

  it('keeps the body when only the signature is given', () => {
    assert.equal(applied(SCANNER, 'def peek(self, far):'), SCANNER.replace('peek(self', 'peek(self, far'));
  });

  it('does not take the end of a new guard for that of an old one', () => {
    const file = 'def f():\n    if not ready:\n        warn(user)\n        return\n    work()\n';
    assert.equal(
      applied(file, 'def f():\n    if not items:\n        return\n    # ...'),
      file.replace('if not', 'if not items:\n        return\n    if not'),
    );
  });

  it('knows a gap that has no ellipsis, or no line of its own', () => {
    for (const gap of ['// no changes here', '// (Keep the existing logic as is)', '// unchanged'])
      assert.equal(applied(ABC, fn('b', gap, 'x')), ABC.replace('b()', 'b(x)'));
    assert.equal(applied(ABC, `function a() { /* ... */ }\n\n${fn('b', '9')}`), ABC.replace('2', '9'));
  });

  it('keeps the rest of a line of prose that is broken off before a gap', () => {
    const file =
      'def f():\n    """\n    Counts the words. It\n    is slow.\n    """\n    count()\n    return 1\n';
    const code = 'def f():\n    """\n    Counts the words.\n    ...\n    """\n    count()\n    return 2';
    assert.equal(applied(file, code), file.replace('1', '2'));
  });
});

describe('fitting a block to its file', () => {
  it('indents with tabs where the file does', () => {
    assert.equal(applied('func f() {\n\tone()\n}\n', 'func f() {\n    two()\n}'), 'func f() {\n\ttwo()\n}\n');
  });

  it('drops the last field of a class that has no methods', () => {
    const code = 'class Size:\n    S = 1\n    M = 2';
    assert.equal(applied(`${code}\n    L = 3\n`, code), `${code}\n`);
  });

  it('knows a function whose type has changed', () => {
    assert.equal(
      applied('int size() {\n  a();\n}\n', 'long size() {\n  b();\n}'),
      'long size() {\n  b();\n}\n',
    );
  });

  it('drops the last import too when the block drops another', () => {
    const file = `import a\nimport b\nimport c\nimport d\n\n${ABC}`;
    assert.equal(
      applied(file, `import a\nimport c\n\n${fn('a', '// ...')}`),
      file.replace(/import [bd]\n/g, ''),
    );
  });

  it('places a long block, and one of many runs, in a long file', () => {
    const method = (at, value = 'old') =>
      `    def f${at}(self):\n        x = get(${value})\n        return x\n`;
    const methods = (write) => Array.from({ length: 5000 }, (_, at) => write(at));
    const before = methods((at) => method(at));
    const after = methods((at) => method(at, at % 25 ? 'old' : 'fresh'));
    const fileOf = (some) => `class K:\n${some.join('\n')}`;
    assert.equal(
      applied(fileOf(before), after.slice(0, 750).join('\n')),
      fileOf([...after.slice(0, 750), ...before.slice(750)]),
    );
    const runs = after.filter((text) => text.includes('fresh')).join('');
    assert.equal(applied(fileOf(before), runs.replaceAll('return x', '# ...')), fileOf(after));
  });
});

describe('applying a diff', () => {
  it('finds each hunk by its text, whatever its line numbers say', () => {
    const diff =
      '--- a/x.js\n+++ b/x.js\n@@ -70,2 +70,2 @@\n function a() {\n-  1\n+  8\n@@\n-  3\n+  9\n+  10\n }';
    assert.equal(patched(ABC, diff), ABC.replace('3', '9\n  10').replace('  1\n', '  8\n'));
  });

  it('indents what it adds as the file has what it removes', () => {
    assert.equal(
      patched('a\n      x = 1\n', '- x = 1\n+ if y:\n+   x = 2'),
      'a\n      if y:\n        x = 2\n',
    );
  });

  it('chooses between equal places by the line number', () => {
    assert.equal(patched('x\ny\nx\n', '@@ -3 +3 @@\n-x\n+z'), 'x\ny\nz\n');
  });

  it('refuses one that does not match, or that changes several files', () => {
    assert.throws(() => patched(ABC, '-  7\n+  8'), /does not match/);
    assert.throws(() => patched(ABC, '--- a\n+++ a\n-  1\n--- b\n+++ b\n-  2'), /several files/);
  });
});

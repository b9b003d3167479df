import assert from 'node:assert/strict';
import fc from 'fast-check';
import { indexText } from '../../../src/core/retrieval/file-index';
import { focus, search } from '../../../src/core/retrieval/focus';
import { tokensOf } from '../../../src/core/util/sum';
import {
  ask,
  awkwardFiles,
  awkwardQuestion,
  bodyOf,
  corpusOf,
  count,
  cutsPair,
  fileOf,
  filler,
  linesOf,
  RUNS,
} from './support';

const REFUND = 'def compute_refund(order):\n    return order.total - restocking_fee(order)\n\n';
const FILES = [
  ...Array.from({ length: 60 }, (_, at) =>
    fileOf(`shop/src/area${at % 6}/part${at}.py`, filler(`part${at}`)),
  ),
  fileOf('shop/README.md', '# Shop\n\nSells bicycles.\n'),
  fileOf('shop/pyproject.toml', '[tool]\nname = "shop"\n'),
  fileOf('shop/src/billing/ledger.py', filler('early', 400) + REFUND + filler('late', 400)),
  fileOf(
    'shop/src/mail/courier.py',
    `from ..wire.codec import pack\n\ndef deliver_newsletter(x):\n    pack(x)\n`,
  ),
  fileOf('shop/src/wire/codec.py', filler('pack', 20)),
  fileOf('shop/src/orders/결제.py', '# 카드 결제가 실패하면 다시 시도한다\n'),
  fileOf(
    'shop/tests/test_ledger.py',
    linesOf(30, () => 'assert compute_refund(order) == 1'),
  ),
  fileOf('shop/vendor/money/ledger.js', REFUND.repeat(20)),
];

const textOf = (excerpts) => excerpts.map(({ text }) => text).join('');
const codeOf = (excerpts) => excerpts.filter(({ form }) => form === 'whole' || form === 'passage');
const pathsOf = (excerpts) => [...new Set(codeOf(excerpts).map(({ path }) => path))];
const replaced = (path, text) => FILES.map((file) => (file.path === path ? fileOf(path, text) : file));

let shop;
async function indexShop() {
  shop ??= await corpusOf(FILES);
}

describe('focus', () => {
  before(indexShop);

  it('stays within any room, counts exactly and quotes word for word under true line numbers', async () => {
    await fc.assert(
      fc.asyncProperty(
        awkwardFiles,
        awkwardQuestion,
        fc.integer({ min: 0, max: 4000 }),
        async (files, question, room) => {
          const index = await corpusOf(files);
          const first = ask(index, question, room);
          for (const excerpts of [
            first,
            ask(index, 'beta 数据库', room, first),
            search(index, question, room, [], count),
          ]) {
            assert.ok(tokensOf(excerpts) <= room);
            assert.equal(tokensOf(excerpts), count(textOf(excerpts)));
            assert.ok(!cutsPair(textOf(excerpts)));
            for (const { path, text, range, lines } of codeOf(excerpts)) {
              const source = files.find((file) => file.path === path).text;
              const quoted = source.slice(...(range ?? []));
              assert.ok([quoted, `${quoted}\n`].includes(bodyOf(text)));
              const lineAt = (offset) => source.slice(0, offset).split('\n').length;
              if (range) assert.deepEqual(lines, [lineAt(range[0]), lineAt(range[1] - 1)]);
            }
          }
        },
      ),
      RUNS,
    );
  });

  it('keeps to the room when headings cost more than it reckoned', () => {
    const dear = (text) => count(text) + (text.startsWith('File') ? 200 : 0);
    const excerpts = focus(shop, { question: 'value offset', room: 9000, held: [] }, dear);
    assert.ok(tokensOf(excerpts) <= 9000 && tokensOf(excerpts) > 6000);
  });

  it('puts a definition before its tests, and those before a vendored copy', () => {
    const excerpts = ask(shop, 'Why is compute_refund wrong?', 8000);
    const paths = pathsOf(excerpts);
    assert.equal(paths[0], 'shop/src/billing/ledger.py');
    assert.ok(textOf(excerpts).includes(REFUND));
    assert.ok(paths.indexOf('shop/tests/test_ledger.py') > 0);
    assert.ok(
      !paths.slice(0, paths.indexOf('shop/tests/test_ledger.py')).includes('shop/vendor/money/ledger.js'),
    );
  });

  it('follows a stack trace to its line, and merges neighbouring passages', () => {
    const excerpts = codeOf(ask(shop, 'It crashed:\n  File "/srv/billing/ledger.py", line 700', 3000));
    assert.ok(excerpts.some(({ lines }) => lines?.[0] <= 700 && lines[1] >= 700));
    assert.ok(
      excerpts.every(
        ({ path, range }) =>
          !range || !excerpts.some((other) => other.path === path && other.range[0] === range[1]),
      ),
    );
  });

  it('brings what the best file imports', () => {
    assert.ok(
      pathsOf(ask(shop, 'deliver_newsletter garbles accents', 1500)).includes('shop/src/wire/codec.py'),
    );
  });

  it('sends a named file whole, even a vendored one', () => {
    const [first] = codeOf(ask(shop, 'Explain money/ledger.js', 3000));
    assert.deepEqual([first.path, first.form], ['shop/vendor/money/ledger.js', 'whole']);
  });

  it('understands a question in Korean', () => {
    assert.equal(pathsOf(ask(shop, '결제는 언제 다시 시도하나요?', 2000))[0], 'shop/src/orders/결제.py');
  });

  it('gives a map and outlines a tenth of the room at most, and fills the rest', () => {
    const excerpts = ask(shop, 'compute_refund', 20_000);
    const outlines = excerpts.filter(({ form }) => form === 'outline');
    assert.match(excerpts[0].text, /^Map of shop \(68 files\)\n[^]*^shop\/src\/billing\/: ledger\.py$/m);
    assert.match(outlines[0].text, /^Outline of shop\/.*\n```\n1 def \w+\(value\):\n4 def /);
    assert.ok(outlines.every(({ path }) => !pathsOf(excerpts).includes(path)));
    assert.ok(excerpts[0].tokens + tokensOf(outlines) <= 2000);
    assert.ok(tokensOf(excerpts) > 19_000);
  });

  for (const question of ['What does this project do?', 'Wozu dient das?', '']) {
    it(`begins with the README and the manifest for "${question}"`, () => {
      assert.deepEqual(pathsOf(ask(shop, question, 3000)).slice(0, 2), [
        'shop/README.md',
        'shop/pyproject.toml',
      ]);
    });
  }

  it('ranks across attachments, with a map for each folder', async () => {
    const both = await corpusOf(FILES, [
      fileOf('notes/a.md', '# Tariffs\n'),
      fileOf('notes/b.md', 'Other\n'),
    ]);
    const excerpts = focus(both, { question: 'tariffs', room: 9000, held: [] }, count);
    assert.deepEqual(
      excerpts.slice(0, 3).map(({ path }) => path),
      ['notes', 'shop', 'notes/a.md'],
    );
  });

  it('gives part of the best passage when not even one fits', () => {
    assert.deepEqual(pathsOf(ask(shop, 'late_step200', 60)), ['shop/src/billing/ledger.py']);
  });
});

describe('what focus goes by', () => {
  before(indexShop);
  const withFiles = (...files) =>
    corpusOf([...FILES, ...files.map(([path, text]) => fileOf(`shop/${path}`, text))]);

  for (const question of [
    '환불은 어떻게 계산되나요?',
    'Wie wird die Erstattung berechnet?',
    'Where do zeppelins moor?',
  ]) {
    it(`sends little, and says that nothing matches, for "${question}"`, () => {
      const excerpts = ask(shop, question, 100_000);
      assert.match(excerpts.find(({ unmatched }) => unmatched)!.text, /No file holds the words/);
      assert.ok(tokensOf(excerpts) <= 6000 && excerpts.some(({ text }) => text.startsWith('Map of shop')));
    });
  }

  for (const question of ['compute_refund는 어떻게 동작하나요?', 'What does this project do?']) {
    it(`fills the room for "${question}"`, () => {
      const excerpts = ask(shop, question, 20_000);
      assert.ok(tokensOf(excerpts) > 19_000 && !excerpts.some(({ unmatched }) => unmatched));
    });
  }

  it('prefers a file that the user is working on', async () => {
    const twins = await withFiles(
      ...['a', 'b'].map((name) => [`src/${name}/tax.py`, `def levy_${name}(): pass\n`]),
    );
    for (const path of ['shop/src/a/tax.py', 'shop/src/b/tax.py'])
      assert.equal(pathsOf(ask(twins, 'Is the levy right?', 3000, [], { active: [path] }))[0], path);
  });

  it('finds an identifier by its words, and sends its doc comment and its class', async () => {
    const method = '    # Doubles each time.\n    @cached\n    def retry_delay(self):\n        return 2\n\n';
    const members = (name) => filler(name, 150).replace(/^(?=.)/gm, '    ');
    const corpus = await withFiles(['src/net.py', `class Backoff:\n${members('a')}${method}${members('b')}`]);
    const text = textOf(codeOf(ask(corpus, 'How does the backoff class choose the retry delay?', 1500)));
    assert.ok(text.includes(method) && text.includes('class Backoff:'));
  });

  it('sends the document that matches best, however much code matches too', async () => {
    const corpus = await withFiles([
      'docs/policy.md',
      '# Offset\n\nA step value is an offset of thirty days.\n',
    ]);
    assert.ok(
      pathsOf(ask(corpus, 'How many days is the step offset value?', 3000)).includes('shop/docs/policy.md'),
    );
  });

  it("is not led by an issue template's own words", async () => {
    const corpus = await withFiles([
      'src/browser.py',
      'def expected_behavior(browser, environment, version): pass\n',
    ]);
    const report =
      'Refund is too low\n### Expected behavior\nMore.\n### Environment\n- Browser: any\n- Version: 2';
    assert.equal(pathsOf(ask(corpus, report, 3000))[0], 'shop/src/billing/ledger.py');
  });
});

describe('focus on one huge file', () => {
  const entry = (at) =>
    at === 3100
      ? 'FATAL disk full'
      : `INFO request ${(at * 7919).toString(16)} from 10.0.${at % 97}.${at % 89}`;
  const log = `START\n${linesOf(6000, entry)}END`;

  for (const [shape, text] of [
    ['lines', log],
    ['one line', log.replaceAll('\n', ';')],
  ]) {
    it(`keeps the start, the end and the match, in ${shape}`, async () => {
      const excerpts = ask(
        await corpusOf([fileOf('big', text)]),
        `Who sent ${entry(4000).split(' ')[2]}?`,
        3000,
      );
      for (const wanted of ['START', entry(4000), 'END'])
        assert.ok(textOf(excerpts).includes(wanted), wanted);
      assert.ok(excerpts.every(({ form }) => form === 'passage'));
    });
  }

  it('shows signs of trouble when the question gives no lead', async () => {
    assert.match(
      textOf(ask(await corpusOf([fileOf('big', log)]), 'What went wrong?', 3000)),
      /FATAL disk full/,
    );
  });
});

describe('a follow-up', () => {
  let held;
  before(async () => {
    await indexShop();
    held = ask(shop, 'deliver_newsletter', 3000);
  });

  it('adds nothing for thanks, or for what is held', () => {
    assert.deepEqual(ask(shop, 'Thanks, that works!', 8000, held), []);
    assert.deepEqual(ask(shop, 'And who calls deliver_newsletter?', 8000, held), []);
  });

  it('adds only what a new subject needs', () => {
    const excerpts = ask(shop, 'What is the restocking fee?', 8000, held);
    assert.ok(textOf(excerpts).includes(REFUND) && tokensOf(excerpts) < 2000);
  });

  it('finds the uses of what the last reply named', async () => {
    const caller = fileOf('shop/src/jobs/weekly.py', `${filler('job', 200)}    deliver_newsletter(week)\n`);
    const corpus = await corpusOf([...FILES, caller]);
    const sent = codeOf(held).filter(({ path }) => path === 'shop/src/mail/courier.py');
    const previousReply = 'It is sent by `Courier.deliver_newsletter`, which packs it first.';
    for (const question of ['and who calls that?', '그건 누가 호출하나요?'])
      assert.match(
        textOf(ask(corpus, question, 8000, sent, { previousReply })),
        /deliver_newsletter\(week\)/,
      );
    assert.deepEqual(ask(corpus, 'Thanks!', 8000, sent, { previousReply }), []);
  });

  it('finds what a first question would, though its words are common', async () => {
    const decoy = (at) =>
      fileOf(`shop/src/f${at}.py`, `# The generalized inertia force.\n${filler(`f${at}`, 12)}`);
    const answer = 'def form_frstar(self):\n    # Forms the force.\n';
    const method = fileOf(
      'shop/src/kane.py',
      `# Kane's method\n${filler('k', 100)}${answer}${filler('m', 100)}`,
    );
    const corpus = await corpusOf([...FILES, method, ...Array.from({ length: 20 }, (_, at) => decoy(at))]);
    const question = "How does Kane's method form the generalized inertia force?";
    for (const before of [[], held]) assert.ok(textOf(ask(corpus, question, 8000, before)).includes(answer));
  });

  it('adds little for a remark', () => {
    const tokens = tokensOf(ask(shop, 'Can you return the value instead of that?', 40_000, held));
    assert.ok(tokens <= 1500, String(tokens));
  });

  it('adds a file that is named', () => {
    const [first] = ask(shop, 'Now look at part33.py', 8000, held);
    assert.deepEqual([first.path, first.form], ['shop/src/area3/part33.py', 'whole']);
  });

  it('sends a changed file again, once, and again when it changes back or returns', async () => {
    const path = 'shop/src/mail/courier.py';
    const edited = await corpusOf(replaced(path, 'def deliver_parcel(): pass\n'));
    const update = ask(edited, 'thanks', 8000, held);
    assert.match(textOf(update), /^File shop\/src\/mail\/courier\.py \(changed.*\n```\ndef deliver_parcel/);
    assert.deepEqual(ask(edited, 'thanks', 8000, [...held, ...update]), []);
    assert.deepEqual(pathsOf(ask(shop, 'thanks', 8000, [...held, ...update])), [path]);
    const removed = { ...update[0], form: 'removed', hash: '' };
    assert.deepEqual(pathsOf(ask(shop, 'deliver_newsletter', 8000, [...held, removed])), [path]);
  });

  it('says that a file has changed when it now ends before the passage that is held', async () => {
    const path = 'app/long.py';
    const long = await corpusOf([fileOf(path, filler('early', 400) + REFUND)]);
    const passages = search(long, 'restocking_fee', 1500, [], count);
    assert.ok(passages.length > 0 && passages.every(({ range }) => range[0] > 5000));
    for (const text of [filler('early', 3), '']) {
      const update = ask(await corpusOf([fileOf(path, text)]), 'thanks', 8000, passages);
      assert.match(textOf(update), /^File app\/long\.py.* \(changed/);
    }
  });

  it('says that a held file is now empty', async () => {
    const emptied = await corpusOf(replaced('shop/src/mail/courier.py', ''));
    assert.match(textOf(ask(emptied, 'thanks', 8000, held)), /^File shop\/src\/mail\/courier\.py \(changed/);
  });
});

describe('search', () => {
  before(indexShop);

  it('gives the matching passages alone, and nothing when there are none', () => {
    const excerpts = search(shop, 'restocking_fee', 5000, [], count);
    assert.equal(excerpts[0].path, 'shop/src/billing/ledger.py');
    assert.ok(excerpts.every(({ text }) => text.includes('restocking_fee')));
    assert.deepEqual(search(shop, 'zeppelin', 5000, [], count), []);
  });

  it('finds a file by its name, and a word that a question would pass over', () => {
    assert.equal(search(shop, 'codec.py', 5000, [], count)[0].path, 'shop/src/wire/codec.py');
    assert.equal(search(shop, 'from', 5000, [], count)[0].path, 'shop/src/mail/courier.py');
  });
});

describe('indexing', () => {
  it('can be stopped inside one large file', async () => {
    const stop = () => Promise.reject(new Error('stopped'));
    await assert.rejects(indexText('word '.repeat(100_000), 1, stop), /stopped/);
  });
});

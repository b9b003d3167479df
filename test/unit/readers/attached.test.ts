import assert from 'node:assert/strict';
import { appendFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { BLOCK_BYTES, MAX_HELD_BYTES } from '../../../src/readers/limits';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf, GOOGLE_KEY, pdf, png } from '../files/fixtures';
import { docx, linesOf, notebook, paragraph } from './support';

const textOf = (excerpts) => excerpts.map(({ text }) => text).join('');
const newLibrary = (): any => createWorkerPort({ count: (text) => tokenizer.count(text) });
const named = (name, content) => attach(join(folderOf({ [name]: content }), name), name);
const focus = (worker, attachment, question, more = {}) =>
  worker.focus([attachment], { question, room: 20_000, held: [], mediaBytes: 1e7, ...more });
const lookUp = async (worker, attachment, query) => (await worker.lookUp([attachment], query, 2000)).output;

describe('attaching files that are not code', () => {
  let worker;
  beforeEach(() => (worker = newLibrary()));

  it("reads a folder's documents, and tells the model what it skipped but not what is hidden", async () => {
    const attachment = attach(
      folderOf({
        'README.md': 'Kept for 30 days.',
        'policy.pdf': pdf(['The PDF says 45 days.']),
        'policy.docx': await docx(paragraph(`Word says 45 days. ${GOOGLE_KEY}`)),
        'old.log.gz': gzipSync('rotated\n'),
        'scan.pdf': pdf(['']),
        'chart.png': png(),
        'menu.txt': Buffer.from('café au lait', 'latin1'),
        '.geminiignore': 'salar*\n',
        'salaries.docx': await docx(paragraph('Private')),
        '.env': 'A=1',
      }),
    );
    const scan = await worker.scan(attachment, {});
    const whole = await worker.whole(attachment, []);
    for (const sent of [textOf(whole), textOf(await focus(worker, attachment, 'How many days?'))]) {
      assert.match(sent, /The PDF says 45 days/);
      assert.match(sent, /Word says 45 days\. \[masked\]/);
      assert.match(sent, /Skipped \(a PDF with no text.*\): project\/scan\.pdf/);
      assert.match(sent, /Skipped \(an image.*\): project\/chart\.png/);
      assert.match(
        sent,
        /project\/menu\.txt: 1 of its characters could not be read as utf-8[^]*files\.encoding/,
      );
      assert.doesNotMatch(sent, /salaries|Private|\.env/);
    }
    assert.match(textOf(whole), /old\.log\.gz\n```\nrotated/);
    assert.equal(scan.wholeTokens, tokenizer.count(textOf(whole)));
    assert.deepEqual(await worker.whole(attachment, whole), []);
  });

  it('keeps what became a note open to grep and read, masked', async () => {
    const lock = linesOf(100, (n) => `"pkg-${n}": "1.${n}"${n === 50 ? ` ${GOOGLE_KEY}` : ''}`);
    const output = {
      output_type: 'stream',
      text: linesOf(3000, (n) => (n === 1500 ? `loss nan ${GOOGLE_KEY}` : `epoch ${n}`)),
    };
    const attachment = attach(
      folderOf({
        'yarn.lock': lock,
        'a.ipynb': notebook({ cell_type: 'code', source: 'fit()', outputs: [output] }),
      }),
    );
    await worker.scan(attachment, {});
    assert.doesNotMatch(textOf(await worker.whole(attachment, [])), /pkg-|loss nan/);
    assert.match(
      await lookUp(worker, attachment, { kind: 'grep', pattern: 'pkg-50' }),
      /yarn\.lock:51:.*"1\.50" \[masked\]/,
    );
    assert.match(
      await lookUp(worker, attachment, { kind: 'grep', pattern: 'loss nan' }),
      /loss nan \[masked\]/,
    );
    assert.match(
      await lookUp(worker, attachment, { kind: 'read', path: 'yarn.lock', fromLine: 100 }),
      /100\|"pkg-99"/,
    );
  });

  it('sends a digest once, the lines for each question, and a new digest when the log grows', async () => {
    const attachment = named(
      'app.log',
      linesOf(20_000, (n) => `10:00:00 INFO order ${n} shipped`),
    );
    await worker.scan(attachment, {});
    const first = await focus(worker, attachment, 'What became of order 12345?');
    assert.ok(tokenizer.count(textOf(first)) < 3500);
    assert.match(
      textOf(first),
      /20,000× lines 1-20000[^]*order 0 shipped[^]*order 12345 shipped[^]*order 19999 shipped/,
    );
    const second = await focus(worker, attachment, 'And 777?', { held: first });
    assert.ok(second.every(({ isDigest }) => !isDigest) && textOf(second).includes('order 777 shipped'));

    appendFileSync(attachment.id, '10:00:01 FATAL lost\n');
    await worker.scan(attachment, {});
    const third = textOf(await focus(worker, attachment, 'Now?', { held: [...first, ...second], room: 0 }));
    assert.match(third, /Digest of app\.log \(changed[^]*1× line 20001: 10:00:01 FATAL lost/);
  });

  it('gives a table among code a digest only when the question names it', async () => {
    const code = Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [`m${n}.js`, linesOf(100, (k) => `export const v${k} = ${n};`)]),
    );
    const attachment = attach(
      folderOf({ ...code, 'prices.csv': `id,price\n${linesOf(3000, (n) => `${n},9.5`)}` }),
    );
    await worker.scan(attachment, {});
    assert.doesNotMatch(textOf(await focus(worker, attachment, 'Where is v7?')), /Digest/);
    assert.match(
      textOf(await focus(worker, attachment, 'What is in prices.csv?')),
      /Digest of project\/prices\.csv\n```\nA table of 3,000 rows/,
    );
  });

  it('sends and reads the text of a PDF whose pages do not fit', async () => {
    const attachment = named('a.pdf', pdf(Array.from({ length: 30 }, (_, n) => `Clause ${n}`)));
    const scan = await worker.scan(attachment, {});
    assert.deepEqual(
      (await focus(worker, attachment, 'Clause 17')).map(({ form }) => form),
      ['media'],
    );
    assert.match(
      textOf(await focus(worker, attachment, 'Clause 17', { room: 3000 })),
      /only its text[^]*\[Page 18\]\nClause 17/,
    );
    const slice = await worker.slice([{ attachment, scan }], 0, 3000, 1e7, []);
    assert.deepEqual([slice.unread, slice.next], [[], slice.end]);
    assert.match(textOf(slice.excerpts), /Clause 29/);
  });
});

describe('attaching a log that is too large to hold', () => {
  const line = (n) =>
    `2026-03-01 10:00:00 INFO \x1b[32mrequest\x1b[0m ${String(n).padStart(7, '0')} served`.padEnd(255, ' .');
  const count = MAX_HELD_BYTES / 256 + 500;
  const body = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
  const perBlock = BLOCK_BYTES / 256;
  // The key begins in one block and ends in the next.
  const special = {
    [perBlock - 2]: `-----BEGIN ${'PRIVATE'} KEY-----\n${linesOf(20, () => body)}-----END PRIVATE KEY-----`,
    100_000: `2026-03-01 11:00:00 FATAL caf\xe9 closed, key ${GOOGLE_KEY}`,
  };
  let worker, attachment, scan;
  before(async () => {
    worker = newLibrary();
    attachment = named(
      'big.log',
      Buffer.from(
        linesOf(count, (n) => special[n] ?? line(n)),
        'latin1',
      ),
    );
    scan = await worker.scan(attachment, {});
  });

  it('digests all of it, masked, and finds the line that is asked about', async () => {
    assert.deepEqual(scan.facts[0].facts, {
      format: 'log',
      streamed: true,
      unreadable: { count: 1, encoding: 'utf-8' },
    });
    const sent = textOf(await focus(worker, attachment, 'What about 0123456?'));
    assert.match(sent, /1× line 100022: .*FATAL caf\ufffd closed, key \[masked\]/);
    assert.match(sent, new RegExp(`131,570× lines 1-${count + 21}`));
    assert.match(sent, /INFO request 0123456 served/);
    assert.ok(!sent.includes(body.slice(10)));
  });

  it('is open to grep, read and search', async () => {
    assert.match(
      await lookUp(worker, attachment, { kind: 'grep', pattern: 'FATAL|BADANBg' }),
      /^1 [^]*big\.log:100022:.*\[masked\]/,
    );
    const page = await lookUp(worker, attachment, {
      kind: 'read',
      path: 'big.log',
      fromLine: 120_022,
      toLine: 120_023,
    });
    assert.match(page, new RegExp(`lines 120022-120023 of ${count + 21}[^]*120022\\|.*request 0120000 `));
    assert.match(textOf(await worker.search([attachment], 'closed', 1000, [])), /FATAL/);
  });

  it('is read in slices that join', async () => {
    const slice = (from) => worker.slice([{ attachment, scan }], from, 5000, 0, []);
    const first = await slice(2 * BLOCK_BYTES - 90_000);
    const second = await slice(first.next);
    assert.equal(second.excerpts[0].lines[0], first.excerpts[0].lines[1] + 1);
    assert.match(
      second.excerpts[0].text.split('\n')[2],
      new RegExp(`request 0*${second.excerpts[0].lines[0] - 22} `),
    );
    const last = await slice(first.end - 1000);
    assert.equal(last.next, last.end);
  });

  it('returns no text that it has not searched, when the file is replaced', async () => {
    writeFileSync(attachment.id, `new key ${GOOGLE_KEY}\n`);
    utimesSync(attachment.id, 2e9, 2e9);
    assert.match(
      await lookUp(worker, attachment, { kind: 'read', path: 'big.log' }),
      /1\|new key \[masked\]/,
    );
  });
});

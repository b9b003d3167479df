import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { Unreadable } from '../../src/readers/reader';
import { tokenizer } from '../support/tokenizer';
import { pdf, png } from '../unit/files/fixtures';
import { digest, linesOf, notebook, OFFICE_PARTS, read, zip } from '../unit/readers/support';
import { damageBytes, damageJson, damageText, pick, randomFrom, runs } from './support';

const cell = (source, ...outputs) => ({ cell_type: 'code', execution_count: 1, source: [source], outputs });
const NOTEBOOK = notebook(
  cell('print(1)', { output_type: 'stream', text: ['1'] }, { output_type: 'stream', text: ['\n'] }),
  cell('plot()', { output_type: 'display_data', data: { 'image/png': 'AAAA', 'text/html': ['<b>a</b>'] } }),
  cell('1 / 0', { output_type: 'error', ename: 'Zero', evalue: 'by zero', traceback: ['a', 'b'] }),
);
const TEXTS = {
  'a.csv': `id,day,price,note\n${linesOf(12, (at) => `${at},2024-02-${10 + at},${at}.50,"a, ""b"""`)}`,
  'a.log': linesOf(12, (at) => `2024-02-${10 + at}T10:00:00Z ${at % 5 ? 'INFO' : 'ERROR'} took ${at} ms`),
  'a.jsonl': linesOf(12, (at) => JSON.stringify({ time: 1.7e9 + at, level: 'warn', msg: `Try ${at}` })),
  'a.json': JSON.stringify({ users: [1, 2, 3].map((id) => ({ id, tags: ['a'], home: { zip: null } })) }),
  'a.ipynb': NOTEBOOK,
};
const DIGESTED = ['log', 'table', 'workbook', 'json'];
const ROOM = 1500;

/** The file's text, or undefined if it is refused with a reason. Its digest, if it has one, must be sound. */
async function readOrRefuse(name: string, bytes: Buffer, shown: unknown = bytes.toString()) {
  try {
    const body = await read(name, bytes);
    const { text = '', facts } = body.asText ?? body;
    const described = DIGESTED.includes(facts?.format) ? await digest(facts.format, text, ROOM) : '';
    assert.ok(tokenizer.count(described) <= ROOM);
    assert.doesNotMatch(text + described, /\bNaN\b|undefined|Invalid Date|\[object /);
    // JSON may hold a number that is past the range of any program.
    if (facts?.format !== 'json') assert.doesNotMatch(text + described, /Infinity|∞/);
    return text;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw new Error(`Reading ${name}: ${JSON.stringify(shown).slice(0, 3000)}`, { cause: error });
  }
}

describe('reading damaged files', function () {
  this.timeout(900_000);

  for (const [name, text] of Object.entries(TEXTS)) {
    it(`gives text and a sound digest, or a reason, for ${name}`, async () => {
      const random = randomFrom(2030);
      let readable = 0;
      for (let run = 0; run < runs(150); run++) {
        const keepsSyntax = /(?:json|ipynb)$/.test(name) && random() < 0.5;
        const damaged = keepsSyntax
          ? JSON.stringify(damageJson(JSON.parse(text), random))
          : damageText(text, random);
        if (await readOrRefuse(name, Buffer.from(damaged))) readable++;
      }
      assert.ok(readable > runs(150) / 4);
    });
  }

  for (const [name, parts] of Object.entries(OFFICE_PARTS)) {
    it(`gives text or a reason for ${name} with damaged XML`, async () => {
      const random = randomFrom(2031);
      for (let run = 0; run < runs(100); run++) {
        const part = pick(Object.keys(parts), random);
        const xml = damageText(parts[part], random);
        await readOrRefuse(name, await zip({ ...parts, [part]: xml }, { compress: false }), xml);
      }
    });
  }

  it('gives the true text or a reason for a damaged archive', async () => {
    const random = randomFrom(2032);
    const files: [string, Buffer][] = [['a.log.gz', gzipSync(TEXTS['a.log'])]];
    for (const [name, parts] of Object.entries(OFFICE_PARTS))
      files.push([name, await zip(parts, { mtime: new Date(2024, 0) })]);
    for (const [name, bytes] of files) {
      const whole = await readOrRefuse(name, bytes);
      for (let run = 0; run < runs(100); run++) {
        const damaged = damageBytes(bytes, random);
        // A file that has lost gzip's first two bytes is read as any other.
        if (name.endsWith('.gz') && bytes.compare(damaged.subarray(0, 2), 0, undefined, 0, 2) !== 0) continue;
        assert.equal((await readOrRefuse(name, damaged)) ?? whole, whole, `${name}, run ${run}`);
      }
    }
  });

  it('gives a PDF or an image, or a reason', async () => {
    const random = randomFrom(2033);
    for (let run = 0; run < runs(100); run++) {
      await readOrRefuse('a.pdf', damageBytes(pdf(['One', 'Two']), random));
      await readOrRefuse('a.png', damageBytes(png(), random));
    }
  });
});

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { LeewayError } from '../../../src/core/util/errors';
import { loadTokenizer } from '../../../src/tokenizer';
import { BATCH } from '../../../src/tokenizer/counter';
import { createMerger } from '../../../src/tokenizer/merger';
import { unitsOf } from '../../../src/tokenizer/tables';
import { createVocabulary } from '../../../src/tokenizer/vocabulary';
import { tokenizer, vocabularyPath } from '../../support/tokenizer';

const { count } = tokenizer;

/** Counts by native SentencePiece, among them every case in which Hugging Face's libraries differ from it. */
const REFERENCE: [string, number][] = [
  ['', 0],
  [' ', 1],
  ['Hello, world!', 4],
  ['토큰 한도를 넘어도 대화는 계속됩니다.', 12],
  ['上下文窗口已满，请压缩历史记录。', 10],
  ['nai\u0308ve cafe\u0301', 5],
  ['👨‍👩‍👧‍👦', 7],
  ['\u{1f700}', 4],
  ['<eos>', 3],
  ['<bos><pad><unk>', 7],
  ['<start_of_turn>user', 2],
  ['[multimodal]', 1],
  ['<p> </p>', 5],
  ['<b> </b>', 3],
  [' YYYY', 3],
  [' diffformul', 4],
  [' ▁▁', 1],
  ['a▁b', 2],
  [' '.repeat(31), 1],
  [' '.repeat(32), 2],
  ['\n'.repeat(32), 2],
  ['a\r\nb\r\n', 6],
  ['1234567890', 10],
  ['a'.repeat(1000), 125],
  ['='.repeat(1000), 63],
  ['<'.repeat(1000), 250],
  ['\u0000\u0001\u001b[31mred\u001b[0m', 10],
];

describe('the token counter', () => {
  for (const [text, tokens] of REFERENCE) {
    it(`counts ${JSON.stringify(text.slice(0, 40))} as ${tokens}`, () => assert.equal(count(text), tokens));
  }

  it('reads nothing of a longer text that it counted before', () => {
    for (const text of ['<table>', '    ', 'tokenizer', '😀😀']) {
      const alone = count(text.slice(0, -1));
      count(text);
      assert.equal(count(text.slice(0, -1)), alone);
    }
    assert.equal(count('<table'), 2);
  });

  it('counts millions of characters with no break in them', () => {
    assert.equal(count('a'.repeat(4_000_000)), 500_000);
    assert.equal(count('<'.repeat(1_000_000)), 250_000);
    assert.equal(count(' '.repeat(31 * 100_000)), 100_000);
    assert.equal(count('\u{1f700}'.repeat(500_000)), 2_000_000);
  });

  it('counts the same wherever a batch ends', () => {
    const sample = `<table> getFooBar 😀 토큰${' '.repeat(63)}a\n\n[multimodal]${'='.repeat(40)}> </`;
    const alone = count(sample);
    // No piece joins a digit to anything.
    for (let digits = BATCH - sample.length; digits <= BATCH; digits++)
      assert.equal(count('7'.repeat(digits) + sample), digits + alone, `after ${digits}`);
  });

  it('gives the same count however small the windows in which a long segment is merged', () => {
    const vocabulary = createVocabulary(readFileSync(vocabularyPath));
    const whole = createMerger(vocabulary, 1 << 20);
    const mergers = Array.from({ length: 57 }, (_, at) => createMerger(vocabulary, 8 + at));
    const unit = fc.constantFrom(
      'a',
      'e',
      'n',
      'r',
      'ing',
      'tion',
      '=',
      '-',
      '========',
      '的',
      '😀',
      '\u{1f700}',
    );
    fc.assert(
      fc.property(
        fc.string({ unit, minLength: 2, size: 'large' }),
        fc.constantFrom(...mergers),
        (text, windowed) => {
          const units = unitsOf(text);
          assert.equal(windowed(units, 0, units.length), whole(units, 0, units.length));
        },
      ),
      { seed: 1, numRuns: 2000 },
    );
  });

  it('names a vocabulary that is missing, empty or cut short', () => {
    const folder = mkdtempSync(join(tmpdir(), 'leeway-vocabulary-'));
    try {
      const packed = readFileSync(vocabularyPath);
      writeFileSync(join(folder, 'empty'), '');
      writeFileSync(join(folder, 'short'), packed.subarray(0, -1000));
      writeFileSync(join(folder, 'other'), 'This is some other file.');
      for (const name of ['missing', 'empty', 'short', 'other']) {
        const path = join(folder, name);
        assert.throws(
          () => loadTokenizer(path),
          (error) => error instanceof LeewayError && error.message.includes(path),
        );
      }
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

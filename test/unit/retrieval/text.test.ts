import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LeewayError } from '../../../src/core/util/errors';
import { wholeExcerpt } from '../../../src/core/retrieval/excerpts';
import { abridge, divide } from '../../../src/core/retrieval/text';
import { awkwardText, bodyOf, count, cutsPair, fileOf, linesOf, RUNS } from './support';

const log = linesOf(5000, (at) => `request ${at} was served`);

describe('divide', () => {
  it('gives pieces that fit, are counted exactly and join to the text', () => {
    fc.assert(
      fc.property(awkwardText, fc.integer({ min: 4, max: 400 }), (text, room) => {
        const pieces = divide(text, room, count);
        assert.equal(pieces.map((piece) => piece.text).join(''), text);
        for (const piece of pieces) {
          assert.ok(piece.tokens <= room && piece.tokens === count(piece.text) && !cutsPair(piece.text));
        }
      }),
      RUNS,
    );
  });

  it('cuts at line ends, and nearly fills each piece', () => {
    const pieces = divide(log, 1000, count);
    assert.ok(pieces.every(({ text }) => text.endsWith('\n')));
    assert.ok(pieces.slice(0, -1).every(({ tokens }) => tokens > 900));
  });

  it('counts a text only a few times over, even on one line', () => {
    for (const text of [log, log.replaceAll('\n', ' ')]) {
      let counted = 0;
      divide(text, 500, (piece) => ((counted += piece.length), count(piece)));
      assert.ok(counted < 8 * text.length, `${counted / text.length} times`);
    }
  });

  it('refuses a room that holds nothing', () => assert.throws(() => divide('a', 0, count), LeewayError));
});

describe('abridge', () => {
  it('fits, and keeps a start and an end word for word with a true account of the rest', () => {
    fc.assert(
      fc.property(awkwardText, fc.integer({ min: 0, max: 400 }), (text, room) => {
        const result = abridge(text, room, count);
        assert.ok(result.tokens <= room && result.tokens === count(result.text) && !cutsPair(result.text));
        if (count(text) <= room) return assert.equal(result.text, text);
        if (room < 20) return;
        const [head, missing, tail] = result.text.split(/\[… ([\d,]+) characters left out …\]\n/);
        const kept = text.slice(0, text.length - tail.length - Number(missing.replaceAll(',', '')));
        assert.ok(text.endsWith(tail) && (head === kept || head === `${kept}\n`));
      }),
      RUNS,
    );
  });

  it('uses its room, in whole lines', () => {
    const { text, tokens } = abridge(log, 500, count);
    assert.ok(tokens > 450);
    assert.match(
      text,
      /^request 0 was served\n[^]*served\n\[… .* …\]\nrequest [^]*request 4999 was served\n$/,
    );
  });
});

describe('wholeExcerpt', () => {
  it('is counted exactly, inside a fence that its text cannot close', () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const excerpt = wholeExcerpt(fileOf('app/a.md', text), count);
        assert.equal(excerpt.tokens, count(excerpt.text));
        assert.ok([text, `${text}\n`].includes(bodyOf(excerpt.text)));
        assert.ok(!text.includes(excerpt.text.split('\n')[1]));
      }),
      RUNS,
    );
  });

  it('does not count the body again', () => {
    const file = fileOf('a.log', log);
    wholeExcerpt(file, (text) => (assert.ok(text.length < 100), count(text)));
  });

  it("gives a selection's lines, and keeps a name on one line", () => {
    assert.match(wholeExcerpt(fileOf('a.ts', 'a\nb\n', { firstLine: 7 }), count).text, /^File a\.ts:7-8\n/);
    assert.match(wholeExcerpt(fileOf('a\nFile b', 'a'), count).text, /^File "a\\nFile b"\n/);
  });
});

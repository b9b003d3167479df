import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { PHRASE_RULES } from '../../../src/files/secret-rules';
import { createWordSearch } from '../../../src/files/text-search';

describe('the search for words', () => {
  const words = ['pw', 'token', 'uth(', '암호', 'пароль'];
  const placesIn = createWordSearch(words);

  it('misses no word, wherever it stands', () => {
    const filler = fc
      .oneof(fc.nat(3), fc.integer({ min: 16_370, max: 16_390 }))
      .map((length) => '·'.repeat(length));
    const word = fc.constantFrom(...words, 'PW', 'Token', 'TOKEN');
    fc.assert(
      fc.property(fc.array(fc.tuple(filler, word)), (parts) => {
        let text = '';
        const starts = parts.map(([before, found]) => (text += before + found).length - found.length);
        assert.deepEqual(placesIn(text), starts);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('is given no word of a phrase rule that would hide another', () => {
    const all = PHRASE_RULES.flatMap((rule) => rule.words);
    for (const word of all)
      assert.deepEqual(
        all.filter((other) => other.startsWith(word)),
        [word],
      );
  });
});

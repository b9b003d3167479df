import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { countLong } from '../../../src/files/count';
import { tokenizer } from '../../support/tokenizer';
import { noPause } from './fixtures';

describe('counting in steps', () => {
  const count = (text) => tokenizer.count(text);

  it('equals counting at once, wherever the step ends', async () => {
    const start = 'word '.repeat((256 * 1024) / 5);
    const pieces = [
      '\n',
      '\n\n',
      ' ',
      '  ',
      '1',
      '20',
      ',',
      ';',
      '"',
      '",',
      '<h1>',
      '<unused12>',
      'a',
      '😀',
      '}',
    ];
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { minLength: 8, maxLength: 16 }), async (end) => {
        const text = start + end.join('');
        assert.equal(await countLong(text, count, noPause), count(text));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it('pauses within data that is all on one line', async () => {
    let pauses = 0;
    await countLong('{"id":12,"ok":true},'.repeat(50_000), count, async () => {
      pauses++;
    });
    assert.equal(pauses, 4);
  });
});

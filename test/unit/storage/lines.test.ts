import assert from 'node:assert/strict';
import { isAscii } from 'node:buffer';
import * as fc from 'fast-check';
import { entryParser, entrySchema } from '../../../src/core/types/entries';
import { lineOf, valueOf } from '../../../src/storage/lines';
import { damageJson, randomFrom } from '../../stress/support';
import { message } from './entries';

describe('a stored line', () => {
  it('reads back as it was written, and is ASCII if nearly all of its text is', async () => {
    const anyUnits = fc.array(fc.integer({ min: 0, max: 0xffff }), { maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(anyUnits, fc.boolean(), async (units, isLong) => {
        const value = { text: `\\${String.fromCharCode(...units)}😀${isLong ? 'code '.repeat(3000) : ''}` };
        const bytes = Buffer.from(lineOf(value));
        assert.deepEqual(await valueOf({ pieces: [bytes], end: 0, isEnded: true }), value);
        assert.equal(isAscii(bytes), isLong);
      }),
      { seed: 1 },
    );
  });

  it('is checked alike before and after its schema is compiled', () => {
    const random = randomFrom(7);
    for (let run = 0; run < 600; run++) {
      const whole = { ...message('a'), unknown: 1 };
      const value = run % 3 === 0 ? whole : damageJson(whole, random);
      const [given, wanted] = [entryParser.safeParse(value), entrySchema.safeParse(value)];
      assert.deepEqual([given.data, given.error?.issues], [wanted.data, wanted.error?.issues]);
    }
  });
});

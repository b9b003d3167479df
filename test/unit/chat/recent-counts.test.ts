import assert from 'node:assert/strict';
import fc from 'fast-check';
import { RecentCounts } from '../../../src/core/chat/recent-counts';

const partsOf = (texts) => texts.map((text) => [{ text }]);

function counting() {
  const counted = [];
  const countParts = async (messages) => messages.map(([{ text }]) => (counted.push(text), text.length));
  return { counted, counts: new RecentCounts({ countParts }) };
}

describe('RecentCounts', () => {
  it('counts only what a request adds, though another conversation came between', async () => {
    const { counted, counts } = counting();
    for (const texts of [['a', 'bb'], ['title'], ['a', 'bb', 'ccc']]) await counts.countParts(partsOf(texts));
    assert.deepEqual(counted, ['a', 'bb', 'title', 'ccc']);
  });

  it('gives the true counts, however the conversations grow, shrink and change', async () => {
    const requests = fc.array(fc.array(fc.constantFrom('a', 'bb', 'ccc'), { maxLength: 5 }));
    const property = fc.asyncProperty(requests, async (all) => {
      const { counts } = counting();
      for (const texts of all)
        assert.deepEqual(
          await counts.countParts(partsOf(texts)),
          texts.map(({ length }) => length),
        );
    });
    await fc.assert(property, { seed: 1 });
  });
});

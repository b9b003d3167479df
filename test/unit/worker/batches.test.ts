import assert from 'node:assert/strict';
import { inBatches } from '../../../src/worker/batches';

async function batchLengths(items) {
  const lengths = [];
  const results = await inBatches(items, async (batch) => (lengths.push(batch.length), batch));
  assert.deepEqual(results, items);
  return lengths;
}

describe('inBatches', () => {
  it('bounds the number of short items', async () => {
    assert.deepEqual(await batchLengths(Array.from({ length: 4500 }, (_, at) => at)), [2000, 2000, 500]);
  });

  it('bounds the text, wherever in an item it is', async () => {
    const result = [{ functionResponse: { response: { output: 'x'.repeat(1e6) } } }];
    assert.deepEqual(await batchLengths(Array(5).fill(result)), [2, 2, 1]);
  });
});

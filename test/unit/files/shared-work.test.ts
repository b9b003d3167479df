import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { SharedWork } from '../../../src/files/shared-work';

describe('sharing work with a second thread', () => {
  const count = (text) => text.length;
  const sizes = Array.from({ length: 100 }, (_, at) => (at === 50 ? 2e6 : 40_000 + at));

  async function countAll(lengths, { batchesBeforeDeath = Infinity, pause = () => setImmediate() } = {}) {
    const thread = { starts: 0, batches: 0, stopped: false };
    const helper = {
      async run(texts) {
        await setImmediate();
        if (thread.batches++ >= batchesBeforeDeath) throw new Error('The thread died.');
        return texts.map(count);
      },
      stop: () => void (thread.stopped = true),
    };
    const workers = {
      here: async (text) => (await pause(), count(text)),
      startHelper: () => (thread.starts++, helper),
    };
    const counts: number[] = [];
    const failure = await SharedWork.run(workers, async (work) => {
      for (const [at, length] of lengths.entries()) {
        await work.add(
          'x'.repeat(length),
          length,
          (tokens: any) => (counts[at] = (counts[at] ?? 0) + tokens),
        );
      }
    }).catch((error) => error);
    return { counts, failure, ...thread };
  }

  it('starts none for a small job', async () => {
    const { counts, starts } = await countAll([5, 0, 7]);
    assert.deepEqual([counts, starts], [[5, 0, 7], 0]);
  });

  it('counts each text of a large job once, and stops the thread', async () => {
    const { counts, starts, batches, stopped } = await countAll(sizes);
    assert.deepEqual([counts, starts, stopped], [sizes, 1, true]);
    assert.ok(batches > 5);
  });

  it('takes back the work of a thread that dies', async () => {
    const { counts, starts } = await countAll(sizes, { batchesBeforeDeath: 2 });
    assert.deepEqual([counts, starts], [sizes, 1]);
  });

  it('stops the thread when the job is aborted', async () => {
    let pauses = 0;
    const pause = async () => assert.ok(++pauses < 30, 'aborted');
    const { failure, stopped } = await countAll(sizes, { pause });
    assert.deepEqual([failure.message, stopped], ['aborted', true]);
  });
});

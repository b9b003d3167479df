import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { MediaCounter } from '../../../src/files/media';
import { Tally } from '../../../src/files/tally';

describe('counting with a second thread', () => {
  const count = (text) => text.length;
  const sizes = Array.from({ length: 100 }, (_, at) => (at === 50 ? 2e6 : 40_000 + at));

  async function tally(lengths, { batchesBeforeDeath = Infinity, pause = () => setImmediate() } = {}) {
    const thread = { starts: 0, batches: 0, stopped: false };
    const assistant = {
      async count(texts) {
        await setImmediate();
        if (thread.batches++ >= batchesBeforeDeath) throw new Error('The thread died.');
        return texts.map(count);
      },
      stop: () => void (thread.stopped = true),
    };
    const counters = {
      count,
      media: new MediaCounter(count),
      startAssistant: () => (thread.starts++, assistant),
    };
    const counts: number[] = [];
    const failure = await Tally.run(counters, pause, async (tally) => {
      for (const [at, length] of lengths.entries()) {
        await tally.add('x'.repeat(length), (tokens) => (counts[at] = (counts[at] ?? 0) + tokens));
      }
    }).catch((error) => error);
    return { counts, failure, ...thread };
  }

  it('starts none for a small job', async () => {
    const { counts, starts } = await tally([5, 0, 7]);
    assert.deepEqual([counts, starts], [[5, 0, 7], 0]);
  });

  it('counts each text of a large job once, and stops the thread', async () => {
    const { counts, starts, batches, stopped } = await tally(sizes);
    assert.deepEqual([counts, starts, stopped], [sizes, 1, true]);
    assert.ok(batches > 5);
  });

  it('takes back the work of a thread that dies', async () => {
    const { counts, starts } = await tally(sizes, { batchesBeforeDeath: 2 });
    assert.deepEqual([counts, starts], [sizes, 1]);
  });

  it('stops the thread when the job is aborted', async () => {
    let pauses = 0;
    const pause = async () => assert.ok(++pauses < 30, 'aborted');
    const { failure, stopped } = await tally(sizes, { pause });
    assert.deepEqual([failure.message, stopped], ['aborted', true]);
  });
});

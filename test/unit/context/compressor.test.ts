import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ContextCompressor } from '../../../src/core/context/compressor';
import { stepsOf } from '../../../src/core/context/steps';
import { STRATEGIES, textOf } from '../../../src/core/types';
import { call, historyOf, model, result, turns, user } from './support';

/** The names of the kept messages, with a star on those that are cut. */
async function choose(contents, strategy, options, marks = {}) {
  const history = await historyOf([...contents, user('Q')], marks);
  const candidates = { steps: stepsOf(history).earlier, isRequired: (step) => step.pinned, caps: new Map() };
  const compressor = new ContextCompressor(strategy, { preserveRecent: 2, summaryRatio: 0.2, ...options });
  const kept = compressor.finish(candidates, undefined).kept.map(({ id, room }) => {
    const { parts } = history.messages[history.positions.indexOf(id)];
    return (textOf(parts).split(' ')[0] || 'call') + (room === undefined ? '' : '*');
  });
  return { kept, ...compressor.estimate(candidates) };
}

describe('the choice of what to keep', () => {
  it('is the opening request, the pins and the newest whole turns', async () => {
    const { kept, summary } = await choose(
      turns(10, 100),
      'recent-first',
      { maxTokens: 600 },
      { 5: 'pinned' },
    );
    assert.deepEqual([kept, summary], [['Q0', 'A2', 'Q8', 'A8', 'Q9', 'A9'], undefined]);
  });

  it('prefers the user’s own messages and stubs of tool output, by default', async () => {
    const long = Array.from({ length: 6 }, (_, turn) => [user(`Q${turn}`, 5), model(`A${turn}`, 400)]).flat();
    const { kept } = await choose(
      [...long, user('Q6'), call('a'), result('a', 2000), ...turns(1, 1)],
      'auto',
      { maxTokens: 300 },
    );
    assert.deepEqual(kept, ['Q0', 'Q1', 'Q2', 'Q3', 'Q4', 'Q5', 'Q6', 'call*', 'Q0', 'A0']);
  });

  it('cuts a newest message that is too long, and does not drop it', async () => {
    const { kept } = await choose([...turns(3, 10), user('Q3'), model('A3', 5000)], 'recent-first', {
      maxTokens: 500,
    });
    assert.deepEqual(kept.slice(-2), ['Q3', 'A3*']);
  });

  it('asks for a summary only if something goes', async () => {
    assert.equal((await choose(turns(3, 100), 'summary', { maxTokens: 2000 })).summary, undefined);
    assert.deepEqual((await choose(turns(20, 100), 'summary', { maxTokens: 2000 })).summary, {
      room: 390,
      through: 25,
    });
  });

  it('never takes more than it may', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(800), { maxLength: 12 }),
        fc.constantFrom(...STRATEGIES),
        fc.nat(4000),
        async (sizes, strategy, maxTokens) => {
          const contents = sizes.flatMap((size, at) =>
            size % 3 ? [user('Q', size), model('A', size)] : [call(`c${at}`), result(`c${at}`, size)],
          );
          const { tokens, summary } = await choose(contents, strategy, { maxTokens });
          assert.ok(tokens + (summary?.room ?? 0) <= maxTokens);
        },
      ),
      { seed: 1 },
    ));
});

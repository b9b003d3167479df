import assert from 'node:assert/strict';
import { planRequest } from '../../../src/core/context/planner';
import { counter, historyOf, worker, outline, stateOf, turns, user } from './support';

async function plan(contents, options, policy = {}, marks = {}) {
  const asked = [];
  const summaries = {
    stored: () => undefined,
    async obtain({ steps, through }) {
      asked.push(through);
      return { summary: { text: 'In short', tokens: 2, through: steps[through].message.id }, costUsd: 0.01 };
    },
  };
  const sources = { counter, files: worker, clock: { now: () => 0 }, summaries };
  const state = await stateOf(await historyOf(contents, marks), { budget: 10_000, ...options });
  return { ...(await planRequest(state, policy, sources, new AbortController().signal)), asked };
}

const long = [...turns(30, 200), user('Q')];
const maySummarise = { summaryAllowance: {} };

describe('the planner', () => {
  it('leaves a history that fits as it is', async () => {
    const { request, compression, asked } = await plan([...turns(3, 200), user('Q')], {}, maySummarise);
    assert.deepEqual([request.contents, compression, asked], [[...turns(3, 200), user('Q')], undefined, []]);
  });

  it('makes a checkpoint with a summary, well below the budget', async () => {
    const { counted, compression, segments, summaryCostUsd } = await plan(long, {}, maySummarise);
    assert.ok(counted <= 4100 && outline(segments).includes('[Summary'));
    assert.deepEqual([compression.lasting, summaryCostUsd, outline(segments).at(-1)], [true, 0.01, 'Q']);
  });

  it('fits without a summary where the policy allows none, and says that one is missing', async () => {
    const { counted, asked, missingSummary } = await plan(long, {});
    assert.ok(counted <= 4100 && asked.length === 0 && missingSummary.room > 0);
  });

  it('compresses nothing for an estimate, but gives the size afterwards', async () => {
    const { compression, counted, plannedTokens } = await plan(long, {}, { estimates: true });
    assert.ok(!compression && counted > 12_000 && plannedTokens <= 4100);
  });

  for (const [what, options] of Object.entries({
    'a rejection': { limits: { atMost: 8000 } },
    'a smaller fallback': { isSmallerFallback: true },
    'another program’s conversation': { owner: { storesHistory: false } },
  })) {
    it(`keeps all that it can, and stores and asks nothing, for ${what}`, async () => {
      const { compression, counted, asked } = await plan(
        long,
        { ...options, strategy: 'summary' },
        maySummarise,
      );
      assert.deepEqual([compression.lasting, asked], [false, []]);
      assert.ok(counted > 7000 && counted <= 8000, String(counted));
    });
  }

  it('names the pins that cannot fit', () =>
    assert.rejects(
      plan([...turns(2, 6000), user('Q')], {}, {}, { 0: 'pinned', 1: 'pinned' }),
      /pinned items take 12,0\d\d tokens/,
    ));
});

import assert from 'node:assert/strict';
import { uncappedAgents } from '../../../src/core/report/insights/agent-context';
import { request, usage } from './fixtures';

describe('the insight on an agent’s context', () => {
  const prices = () => ({ input: 2, cached: 0.2, output: 12 });
  const insightsOn = (count: number, source: string) => [
    ...uncappedAgents(
      Array(count).fill({ ...request({ usage: usage(300_000, 50_000, 10, 0) }), source }),
      prices,
    ),
  ];

  it('prices what lay above the cap, the cached part first', () => {
    assert.match(insightsOn(20, 'gemini-cli')[0].saving, /up to 2M tokens \(\$2\.20\)/);
  });

  it('needs twenty requests of Gemini CLI’s own', () => {
    assert.deepEqual([insightsOn(19, 'gemini-cli'), insightsOn(20, 'cli')], [[], []]);
  });
});

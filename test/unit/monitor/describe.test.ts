import assert from 'node:assert/strict';
import * as words from '../../../src/core/monitor/describe';
import { translate } from '../../../src/core/util';
import { meter } from './fixtures';

describe('describing the meter', () => {
  it('draws a bar that is empty only at zero and full only at the budget', () => {
    const bars = [0, 1, 50, 99, 100, 564].map((tokens) => words.progressBar(tokens, 100, 4));
    assert.deepEqual(bars, ['░░░░', '█░░░', '██░░', '███░', '████', '████']);
  });

  it('names each limit, and the reserve as a part of the limit', () => {
    const { budget } = meter(0);
    const names = (['window', 'enforced', 'quota', 'cap'] as const).map((bound) =>
      words.describeBudget({ ...budget, bound }),
    );
    assert.equal(new Set(names).size, 4);
    assert.match(
      words.describeBudget({ ...budget, reserve: 65_536 }),
      /less 65,536 tokens kept for the reply/,
    );
  });

  it('tells measured from counted', () => {
    assert.deepEqual(
      [0, 4000, 5000].map((measured) => words.describeBasis({ tokens: 5000, measured })),
      ['counted locally', '4,000 measured by the server, 1,000 counted locally', 'measured by the server'],
    );
  });

  it('words levels and forecasts', () => {
    assert.equal(words.describeLevel('critical'), 'Critical');
    assert.match(translate(words.describeForecast(0)), /^The next turn/);
    assert.match(translate(words.describeForecast(1)), /1 turn left/);
    assert.match(translate(words.describeForecast(1200)), /^Over 500 turns/);
  });

  it('has a row for every part of the breakdown', () => {
    const rows = words.breakdownRows(meter(700));
    assert.deepEqual(Object.fromEntries(rows.map(({ key, tokens }) => [key, tokens])), meter(700).breakdown);
  });
});

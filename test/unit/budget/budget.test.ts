import assert from 'node:assert/strict';
import { correctionOf, withSample } from '../../../src/core/models/calibration';
import { limitsOf } from '../../../src/core/models/limits';
import { pastPriceOf } from '../../../src/core/models/past-prices';
import { costOf, priceOf } from '../../../src/core/models/prices';
import { TokenManager } from '../../../src/core/context/token-manager';
import { formatShort } from '../../../src/core/util/format';
import { earliestStart } from '../../../src/core/request/pacer';
import { nextQuotaReset, quotaDayStart } from '../../../src/core/usage/quota-day';

describe('TokenManager', () => {
  it('gives OK, WARNING and LIMIT_EXCEEDED against the window', () => {
    const manager = new TokenManager(1_048_576);
    assert.equal(manager.checkTokenLimit(100), 'OK');
    manager.updateTokenUsage({ input: 799_000, output: 1000 });
    assert.equal(manager.checkTokenLimit(100_000), 'WARNING');
    assert.equal(manager.checkTokenLimit(248_576), 'WARNING');
    assert.equal(manager.checkTokenLimit(300_000), 'LIMIT_EXCEEDED');
    assert.equal(manager.getRemainingCapacity(), 248_576);
    assert.deepEqual([manager.shouldCompress(), manager.shouldCompress(40_000)], [false, true]);
    manager.reset();
    assert.equal(manager.getCurrentUsage(), 0);
  });

  it('tracks context, not summed spend, and counts cached tokens once', () => {
    const manager = new TokenManager(100_000);
    manager.updateTokenUsage({ input: 38_000, output: 500 });
    manager.updateTokenUsage({ input: 39_000, cached: 38_000, output: 100, thinking: 200 });
    assert.equal(manager.getCurrentUsage(), 39_300);
  });
});

describe('the budget', () => {
  const budgetOf = (id, window, lessons = {}, cap?) =>
    limitsOf({ id, window }, { quotas: [], ...lessons }, cap).budget;

  it('is the tightest limit, by name', () => {
    const quotas = [{ metric: 'tokens', per: 'minute', limit: 250_000, expiresAt: 5 }];
    const enforced = { limit: 65_536, expiresAt: 9 };
    const found = [
      budgetOf('gemini-3.8-flash', 1_048_576, {}, 2_000_000),
      budgetOf('gemini-3.8-flash', 1_048_576, { quotas }),
      budgetOf('gemini-3.8-flash', 1_048_576, { quotas, enforced }),
      budgetOf('gemini-3.8-flash', 1_048_576, { quotas, enforced }, 8000),
    ];
    assert.deepEqual(
      found.map(({ bound, tokens }) => `${bound} ${tokens}`),
      ['window 1048576', 'quota 250000', 'enforced 65536', 'cap 8000'],
    );
  });

  it('keeps room for the reply only where the window is shared, and less in a small window', () => {
    assert.equal(budgetOf('gemini-4-neon', 1_048_576).tokens, 983_040);
    assert.equal(budgetOf('gemini-helium', 1_048_576).tokens, 983_040);
    assert.equal(budgetOf('small-model', 16_384).tokens, 14_336);
  });
});

describe('calibration', () => {
  const after = (...samples) =>
    correctionOf(
      samples.reduce(
        (known, [server, local, uncertain]) => withSample(known, { server, local }, uncertain),
        [],
      ),
    );

  it('ignores a figure that no vocabulary explains, and a request that is not clear evidence', () => {
    for (const sample of [
      [800_000, 2000],
      [150, 100],
      [12_800, 10_000, 3000],
    ])
      assert.deepEqual(after(sample), { scale: 1, calibrated: false });
    assert.deepEqual(after([10_050, 10_000, 60]), { scale: 1, calibrated: true });
  });

  it('tightens at once, and loosens only when three replies agree', () => {
    const [more, less] = [
      [15_000, 10_000],
      [8000, 10_000],
    ];
    assert.deepEqual(after(more), { scale: 1.5, calibrated: true });
    assert.deepEqual([after(less, less).scale, after(less, less, less).scale], [1, 0.8]);
    assert.deepEqual([after(more, less, less).scale, after(less, less, less, more).scale], [1.5, 1.5]);
  });
});

describe('prices', () => {
  it('bill cached input at its own rate and thinking as output', () => {
    const usage = { input: 1_000_000, cached: 500_000, output: 100_000, thinking: 100_000 };
    assert.equal(costOf(usage, priceOf('gemini-3.8-flash', 0, {})), 0.75 + 0.075 + 1.5);
  });

  it('follow the long-prompt tier and the user’s own, and are unknown otherwise', () => {
    assert.equal(priceOf('gemini-3.1-pro-preview', 200_000, {}).input, 2);
    assert.equal(priceOf('gemini-3.1-pro-preview', 200_001, {}).input, 4);
    assert.equal(priceOf('gemini-3.8-flash', 0, { 'gemini-3.8-flash': { input: 9 } }).input, 9);
    assert.equal(priceOf('gemini-3.5-flash-lite-001', 0, {}).input, 0.3);
    assert.equal(priceOf('pro', 200_001, {}, { pro: 'gemini-3.1-pro-preview' }).input, 4);
    assert.equal(priceOf('constructor', 0, {}), undefined);
  });

  it('are the same for a revision as for its model, in the past too', () => {
    const inputPrice = (model, own = {}) => pastPriceOf(model, 0, Date.UTC(2026, 11, 1), own)?.input;
    assert.equal(inputPrice('gemini-2.0-flash-001'), 0.1);
    assert.equal(inputPrice('gemini-3.8-flash-001'), 0.75);
    assert.equal(inputPrice('gemini-3.1-pro-preview-customtools'), 2);
    assert.equal(inputPrice('gemini-2.0-flash-001', { 'gemini-2.0-flash': { input: 9 } }), 9);
  });
});

describe('quota times', () => {
  it('turn at Pacific midnight, also on the days when the clocks change', () => {
    const iso = (time) => new Date(time).toISOString().slice(0, 13);
    assert.equal(iso(quotaDayStart(Date.UTC(2027, 0, 5, 7, 59))), '2027-01-04T08');
    assert.equal(iso(nextQuotaReset(Date.UTC(2027, 2, 14, 8))), '2027-03-15T07');
    assert.equal(iso(nextQuotaReset(Date.UTC(2027, 10, 7, 7))), '2027-11-08T08');
  });

  it('let a request leave as soon as enough earlier ones are a minute old', () => {
    const uses = [1000, 2000, 3000].map((at) => ({ at, tokens: 80 }));
    assert.equal(earliestStart(uses, 10, { tokens: 250, requests: Infinity }), 0);
    assert.equal(earliestStart(uses, 100, { tokens: 250, requests: Infinity }), 62_000);
    assert.equal(earliestStart(uses, 1, { tokens: Infinity, requests: 3 }), 61_000);
  });
});

describe('short figures', () => {
  it('round without showing 1000k', () => {
    assert.deepEqual([999, 1250, 9960, 840_123, 999_700, 1_048_576].map(formatShort), [
      '999',
      '1.3k',
      '10k',
      '840k',
      '1M',
      '1.05M',
    ]);
  });
});

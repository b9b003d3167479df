import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { parseSettings } from '../../../src/editor/common/setting-rules';

const parse = (values) => parseSettings((name) => values[name]);

describe('parseSettings', () => {
  it('gives the defaults when nothing is set, and leaves the sign-in to the environment', () => {
    const { settings, connection, problems } = parse({ baseUrl: '', maxContextTokens: null });
    assert.deepEqual([settings, problems], [DEFAULT_SETTINGS, []]);
    assert.equal(JSON.stringify(connection), '{}');
  });

  it('keeps valid values, zero and an empty list among them', () => {
    const { settings } = parse({ dailyCapUsd: 0, fallbackModels: [], tier: 'paid', maxContextTokens: 5000 });
    assert.deepEqual(settings, {
      ...DEFAULT_SETTINGS,
      dailyCapUsd: 0,
      fallbackModels: [],
      tier: 'paid',
      maxContextTokens: 5000,
    });
  });

  it('replaces only the invalid value, and says what it must be', () => {
    const { settings, problems } = parse({ 'retry.maxRetries': '5', 'retry.backoffMultiplier': 3 });
    assert.deepEqual(settings.retry, { maxRetries: 3, backoffMultiplier: 3 });
    assert.deepEqual(problems, [
      {
        setting: 'retry.maxRetries',
        message:
          'The setting leeway.retry.maxRetries must be a whole number from 0 to 10. Leeway is using its default.',
      },
    ]);
  });

  it('refuses alert thresholds that are out of order, and keeps the one for compression', () => {
    const { settings, problems } = parse({ 'thresholds.warning': 95, 'thresholds.compress': 60 });
    assert.deepEqual(settings.thresholds, { info: 50, warning: 70, compress: 60, critical: 90 });
    assert.match(problems[0].message, /but are 50, 95 and 90/);
  });

  for (const [name, value] of [
    ['baseUrl', 'proxy.test:8080'],
    ['auth', 'Vertex'],
    ['vertex.location', 'other.test/'],
    ['vertex.project', '../other'],
  ]) {
    it(`has no connection while ${name} is invalid`, () => {
      const { connection, problems } = parse({ [name]: value });
      assert.equal(connection, undefined);
      assert.match(problems[0].message, /sends nothing/);
    });
  }

  it('gives usable settings whatever is stored', () => {
    const property = fc.property(fc.func(fc.oneof(fc.jsonValue(), fc.double(), fc.nat(120))), (read) => {
      const { thresholds, focusTokens, dailyCapUsd, model } = parseSettings(read).settings;
      assert.ok(thresholds.info <= thresholds.warning && thresholds.warning <= thresholds.critical);
      assert.ok(focusTokens >= 1000 && Number.isFinite(dailyCapUsd) && dailyCapUsd >= 0);
      assert.equal(encodeURI(model), model);
    });
    fc.assert(property, { seed: 1 });
  });
});

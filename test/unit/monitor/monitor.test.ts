import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { adviseOn } from '../../../src/core/monitor/advice';
import { noticeOf, ProactiveTokenMonitor, type Moment } from '../../../src/core/monitor/monitor';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import { translate } from '../../../src/core/util';
import { alert, meter, turn } from './fixtures';

const newMonitor = () => new ProactiveTokenMonitor(() => DEFAULT_SETTINGS.thresholds);

/** The level of the alert, or a dash, for each size in thousands. */
function levels(monitor: ProactiveTokenMonitor, moment: Moment, ...sizes: number[]): string {
  return sizes.map((size) => monitor.observe(meter(size * 1000), moment)?.level ?? '-').join(' ');
}

describe('ProactiveTokenMonitor', () => {
  it('alerts once at each level', () => {
    assert.equal(levels(newMonitor(), 'reply', 49, 50, 60, 70, 80, 90, 95), '- info - warning - critical -');
  });

  it('gives only the highest of the levels that one step passes', () => {
    assert.equal(levels(newMonitor(), 'reply', 10, 95, 75, 55), '- critical - -');
  });

  it('carries the figures, a message, a recommendation and an action', () => {
    const alert = newMonitor().observe(meter(72_000), 'send');
    assert.deepEqual(
      { ...alert, message: translate(alert.message), advice: translate(alert.advice) },
      {
        level: 'warning',
        tokens: 72_000,
        stable: 72_000,
        budget: 100_000,
        percent: 72,
        message: "The context is at 72,000 / 100,000 tokens (72%) of the model's window.",
        advice:
          'Compressing with the auto strategy would free about 32k tokens. Leeway compresses by itself when it must.',
        action: { kind: 'compress' },
        recommendation: { strategy: 'auto', frees: 32_000 },
        turnsLeft: undefined,
        repeated: false,
      },
    );
  });

  it('alerts again at each send while critical, and marks the repeats', () => {
    const monitor = newMonitor();
    const sends = [91, 92, 93].map((size) => monitor.observe(meter(size * 1000), 'send')?.repeated);
    assert.deepEqual(sends, [false, true, true]);
    assert.equal(levels(monitor, 'reply', 94), '-');
    assert.equal(levels(newMonitor(), 'send', 71, 72), 'warning -');
  });

  it('does not flap at a threshold, and re-arms well below it', () => {
    assert.equal(levels(newMonitor(), 'reply', 70, 69, 71, 66, 70, 60, 70), 'warning - - - - - warning');
  });

  it('re-arms on a measurement between sends, as after a compression', () => {
    const monitor = newMonitor();
    levels(monitor, 'reply', 75);
    levels(monitor, 'draft', 30);
    assert.equal(levels(monitor, 'send', 55, 72), 'info warning');
  });

  it('alerts once for a draft, and again when it is sent', () => {
    const monitor = newMonitor();
    assert.equal(levels(monitor, 'draft', 10, 71, 71.1, 69.9, 71.2), '- warning - - -');
    assert.equal(monitor.observe(meter(71_200), 'send')?.repeated, true);
  });

  it('waits for the end of a reply', () => {
    const monitor = newMonitor();
    assert.equal(levels(monitor, 'stream', 60, 75), '- -');
    assert.equal(levels(monitor, 'reply', 75), 'warning');
  });

  it('tells a reopened chat nothing that it was told before', () => {
    const monitor = newMonitor();
    monitor.resume([alert({ level: 'info' }), alert({ level: 'warning' })]);
    assert.equal(levels(monitor, 'draft', 75), '-');
    assert.equal(levels(monitor, 'send', 76, 91), '- critical');
  });

  it('warns at the first send of a chat that was never warned, such as an imported one', () => {
    const monitor = newMonitor();
    assert.equal(levels(monitor, 'draft', 75), '-');
    assert.equal(levels(monitor, 'send', 76), 'warning');
  });

  it('goes by the stable part, so a focused attachment raises nothing', () => {
    assert.equal(newMonitor().observe(meter(95_000, { stable: 15_000 }), 'send'), undefined);
  });

  it('follows thresholds that change', () => {
    let thresholds = DEFAULT_SETTINGS.thresholds;
    const monitor = new ProactiveTokenMonitor(() => thresholds);
    levels(monitor, 'reply', 72);
    thresholds = { ...thresholds, warning: 79 };
    monitor.observe(meter(72_000, { level: 'info' }), 'draft');
    assert.equal(levels(monitor, 'reply', 79), 'warning');
  });

  it('raises at most one alert for any wobble around a threshold', () => {
    const wobble = fc.array(fc.integer({ min: -2500, max: 2500 }), { maxLength: 50 });
    fc.assert(
      fc.property(fc.constantFrom(50_000, 70_000, 90_000), wobble, (threshold, offsets) => {
        const monitor = newMonitor();
        monitor.observe(meter(threshold - 2500), 'reply');
        const alerts = offsets.filter((offset) => monitor.observe(meter(threshold + offset), 'reply'));
        assert.equal(alerts.length, offsets.some((offset) => offset >= 0) ? 1 : 0);
      }),
      { seed: 1 },
    );
  });

  describe('forecast', () => {
    const after = (...sizes: number[]) => {
      const monitor = newMonitor();
      levels(monitor, 'reply', ...sizes);
      return monitor.turnsLeft(meter(sizes.at(-1)! * 1000));
    };

    it('needs three replies', () => assert.equal(after(10, 20), undefined));
    it('divides the room by the growth of a turn', () => assert.equal(after(10, 20, 30), 7));
    it('is not thrown by one large paste', () => assert.equal(after(2, 4, 56, 58, 60), 20));
    it('is not thrown by a compression', () => assert.equal(after(60, 70, 80, 30), 7));
    it('is never negative', () => assert.equal(after(60, 90, 120), 0));

    it('survives reopening, and is in the notice', () => {
      const monitor = newMonitor();
      monitor.resume([50_000, 55_000, 60_000].map((stable) => turn({ stable })));
      const notice = noticeOf(monitor.observe(meter(70_000), 'send')!);
      assert.equal(notice.level, 'warning');
      assert.match(translate(notice.detail!), /^About 6 turns left at this rate\. Compressing/);
      assert.deepEqual(notice.actions, [{ kind: 'compress' }]);
    });
  });
});

describe('adviseOn', () => {
  const filledBy = (part: string, rest = {}) =>
    adviseOn(
      meter(90_000, { compressible: 100, breakdown: { ...meter(0).breakdown, [part]: 90_000 }, ...rest }),
    );

  it('summarises in chunks what no request can hold', () => {
    assert.equal(adviseOn(meter(500_000)).recommendation?.strategy, 'chunk-and-summarize');
  });

  for (const [part, words] of [
    ['pins', /Unpin/],
    ['instructions', /instructions/],
    ['draft', /draft/],
    ['messages', /new chat/],
  ] as const) {
    it(`does not advise a compression that would not shrink the ${part}`, () => {
      assert.match(translate(filledBy(part).advice), words);
      assert.equal(filledBy(part).recommendation, undefined);
    });
  }

  it('points to the cap when that is what binds', () => {
    const { action } = filledBy('messages', { budget: { ...meter(0).budget, bound: 'cap' } });
    assert.deepEqual(action, { kind: 'openSetting', setting: 'maxContextTokens' });
  });
});

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { snapshotOf } from '../../../src/core/monitor/describe';
import { TOOLTIP_COMMANDS, viewOfMeter } from '../../../src/editor/common/meter-view';

const meter = {
  model: 'gemini-3.8-flash',
  budget: { tokens: 1_048_576, bound: 'window', window: 1_048_576, reserve: 0 },
  tokens: 96_120,
  breakdown: {
    instructions: 120,
    summary: 0,
    pins: 0,
    messages: 96_000,
    attachments: 0,
    toolResults: 0,
    draft: 0,
  },
  stable: 96_120,
  level: 'ok',
  measured: 0,
  focusedTokens: 0,
  largest: [],
  compressible: 0,
  costUsd: 0.144,
  spentUsd: 2,
};

const markdown = new MarkdownIt({ html: true });
const tooltip = (changes, turnsLeft?) =>
  markdown.render(viewOfMeter({ ...meter, ...changes }, turnsLeft).tooltip);

describe('viewOfMeter', () => {
  it('is short in the bar, and exact in the label and tooltip', () => {
    const view = viewOfMeter(meter);
    assert.equal(view.text, '$(dashboard) 96k / 1.05M (9%)');
    assert.equal(view.label, 'Leeway, next request: 96,120 / 1,048,576 tokens (9%). Level: OK');
    const html = tooltip({}, 12);
    const expected = [
      '96,120 / 1,048,576',
      '███░',
      'Messages',
      '96,000',
      "the model's window",
      'counted locally',
    ];
    for (const text of [...expected, '$0.14 to send, $2.00 so far', 'About 12 turns']) {
      assert.ok(html.includes(text), text);
    }
    assert.doesNotMatch(html, /Summary|Attached/);
  });

  it('shows something before the first measurement', () => {
    assert.equal(viewOfMeter(undefined).text, '$(dashboard) Leeway');
  });

  it('has an icon for each level, and a colour from warning on', () => {
    const views = ['ok', 'info', 'warning', 'critical'].map((level) => viewOfMeter({ ...meter, level }));
    assert.equal(new Set(views.map((view) => view.text)).size, 4);
    assert.deepEqual(
      views.map((view) => view.background),
      [undefined, undefined, 'statusBarItem.warningBackground', 'statusBarItem.errorBackground'],
    );
  });

  for (const [changes, expected] of [
    [{ stable: 120, focusedTokens: 5_911_388 }, /Attached: 5,911,388 tokens, read in Focus/],
    [{ stable: 120 }, /^(?![^]*read in Focus)/],
    [{ measured: 96_000 }, /96,000 measured by the server, 120 counted locally/],
    [{ budget: { ...meter.budget, tokens: 250_000, bound: 'quota' } }, /250,000[^]*per-minute token quota/],
    [{ tokens: 5_911_388, stable: 5_911_388 }, /\(564%\)[^]*will fit the request/],
    [{ tier: 'free', costUsd: 0 }, /Cost: free tier/],
    [{ assumesPrice: true }, /dearest known price/],
    [{ tier: undefined }, /if you are billed/],
    [
      {
        usageLimits: [
          { kind: 'dailyCap', used: 1, limit: 10, resetsAt: Infinity },
          { kind: 'requestsPerDay', used: 20, limit: 20, resetsAt: Infinity },
        ],
      },
      /^<p>Nearest limit: the daily quota.*20 of 20 requests/,
    ],
    [{ usageLimits: [{ kind: 'dailyCap', used: 10, limit: 10, resetsAt: 0 }] }, /^<p><strong>Next request/],
  ]) {
    it(`says ${expected.source}`, () => assert.match(tooltip(changes), expected));
  }

  it('lets no model name add markup', () => {
    const tags = (html) => html.match(/<[^>]*>/g);
    const pieces = fc.constantFrom(
      '[a](command:b)',
      '<img src=a>',
      '**',
      '\n\n# ',
      '|',
      '`',
      '\\',
      '&lt;',
      'a',
    );
    const property = fc.property(fc.string({ unit: pieces }), (model) => {
      assert.deepEqual(tags(tooltip({ model: `${model}a` })), tags(tooltip({})));
    });
    fc.assert(property, { seed: 1 });
    assert.deepEqual(tooltip({}).match(/(?<=href="command:)[^"]+/g), [...TOOLTIP_COMMANDS]);
  });
});

describe('the meter of a send that reads everything', () => {
  const offers = [
    { mode: 'focus', tokens: 100_000, requests: 1 },
    { mode: 'everything', tokens: 3_000_000, requests: 4 },
  ];
  const estimate = (mode, mark = 'none') => ({ mode, mark, offers });

  it('adds what is read first to the final request', () => {
    const reading = snapshotOf([
      estimate('everything'),
      estimate('everything'),
      estimate('everything', 'leftOut'),
    ]);
    const { text, label } = viewOfMeter(meter, undefined, reading);
    assert.match(text, /\(9%\) \+ 6M$/);
    assert.match(label, /6M tokens in about 8 requests/);
    assert.equal(snapshotOf([estimate('focus')]), undefined);
  });
});

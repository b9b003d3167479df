import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { compressionStatisticsOf } from '../../../src/core/monitor/compressions';
import { toCsv } from '../../../src/core/monitor/csv';
import { dayStart } from '../../../src/core/monitor/days';
import { requestsOf } from '../../../src/core/monitor/sources';
import { monthSpendOf, providerUseOf, spendOf, weeksOf } from '../../../src/core/monitor/spend';
import { describeCost } from '../../../src/core/monitor/totals';
import { bookedRecords } from '../../../src/core/usage/booked-records';
import {
  compression,
  DAY,
  NOW,
  overflow,
  prices,
  rejected,
  redo,
  request,
  turn,
  undo,
  usage,
} from './fixtures';

describe('spend', () => {
  const spent = (records, days: number) => spendOf(requestsOf(records, [], 0, {}), NOW, days, async () => {});
  const dateOf = (at: number) => new Date(at).toLocaleDateString('sv');

  it('sums requests by day, model and chat, and counts no turn a second time', async () => {
    const { total, days, models, chats } = await spent(
      [
        request({ at: NOW - 7 * DAY }),
        request({ at: NOW - DAY, usage: usage(1000, 400, 50, 20), costUsd: 1 }),
        turn(),
        request({ chat: 'b', model: 'other', costUsd: 2 }),
        rejected('overloaded'),
      ],
      7,
    );
    const cost = { usd: 3, listUsd: 0, free: false, unknown: false };
    assert.deepEqual(total, { requests: 3, ...usage(2000, 400, 150, 20), cost });
    assert.deepEqual(
      days.map((day) => day.cost.usd),
      [0, 0, 0, 0, 0, 1, 2],
    );
    assert.deepEqual([models[0]!.model, chats[0]!.chat, chats[1]!.requests], ['other', 'b', 2]);
  });

  it('shows an unknown price as unknown and the free tier as free', async () => {
    const shown = async (...costs: (number | undefined)[]) => {
      const requests = costs.map((costUsd) => request({ costUsd }));
      return describeCost((await spent(requests, 1)).total.cost);
    };
    assert.deepEqual(
      await Promise.all([
        shown(),
        shown(0),
        shown(undefined),
        shown(0, undefined),
        shown(1.5, undefined),
        shown(0, 0.001),
      ]),
      ['$0.00', 'Free', 'Unknown', 'Unknown', '$1.50 + unknown', '<$0.01'],
    );
  });

  it('puts each request in its local day, in any order and across changes of the clocks', async () => {
    const zone = process.env.TZ;
    process.env.TZ = 'America/New_York';
    try {
      const times = fc.array(fc.integer({ min: dayStart(NOW, 364), max: NOW }), { maxLength: 30 });
      await fc.assert(
        fc.asyncProperty(times, async (ats) => {
          const { days } = await spent(
            ats.map((at) => request({ at })),
            365,
          );
          const found = days.flatMap((day) => Array<string>(day.requests).fill(day.date));
          assert.deepEqual(found, ats.toSorted((a, b) => a - b).map(dateOf));
        }),
        { seed: 1 },
      );
    } finally {
      if (zone === undefined) delete process.env.TZ;
      else process.env.TZ = zone;
    }
  });

  it('gives the month so far, and where the recent rate takes it', async () => {
    const on = (month: number, day: number, costUsd: number) =>
      request({ at: new Date(2027, month, day, 12).getTime(), costUsd });
    const monthOf = (...requests) => monthSpendOf(requests, on(3, 10, 0).at, async () => {});
    const regular = await monthOf(on(2, 1, 500), on(2, 28, 21), on(3, 9, 7));
    assert.deepEqual([regular.cost.usd, regular.headingUsd], [7, 7 + 20 * 2]);
    assert.equal((await monthOf(on(3, 9, 1), on(3, 10, 5))).headingUsd, 6 + 20 * 3);
  });

  it('pauses on its way through many records', async () => {
    let pauses = 0;
    const { total } = await spendOf(Array(100_000).fill(request()), NOW, 1, async () => {
      pauses++;
    });
    assert.deepEqual([total.requests, pauses >= 4], [100_000, true]);
  });

  it('gathers days into weeks that end today', async () => {
    const requests = [9, 7, 6].map((days) => request({ at: NOW - days * DAY, costUsd: days }));
    const weeks = weeksOf((await spent([...requests, request({ costUsd: undefined })], 10)).days);
    assert.deepEqual(
      weeks.map(({ date, input, cost }) => [date, input, describeCost(cost)]),
      [
        [dateOf(dayStart(NOW, 9)), 2000, '$16.00'],
        [dateOf(dayStart(NOW, 6)), 2000, '$6.00 + unknown'],
      ],
    );
  });

  it('counts what other extensions lost once, however many attempts it took', () => {
    const foreign = { purpose: 'provider', chat: undefined } as const;
    const use = providerUseOf(
      [
        request({ ...foreign, at: NOW - DAY, leftOutTokens: 1 }),
        rejected('overflow', { ...foreign, leftOutTokens: 400 }),
        request({ ...foreign, leftOutTokens: 900 }),
        request(foreign),
        request(),
      ],
      NOW,
    );
    assert.deepEqual([use.total.requests, use.fitted, use.leftOutTokens], [3, 1, 900]);
    assert.equal(use.latest.at(-1)!.outcome, 'overflow');
  });
});

describe('compression statistics', () => {
  const of = (...records: Parameters<typeof compressionStatisticsOf>[0]) =>
    compressionStatisticsOf(records, NOW, prices);
  const uncached = turn({ usage: usage(30_000) });
  const summary = request({ purpose: 'summary', usage: usage(9000, 0, 1000), costUsd: 0.05 });

  it('neither costs nor saves money once the requests are found to have been free', async () => {
    const costsWhen = async (tier) => {
      const booked = await bookedRecords([
        { ...summary, assumedPaid: true },
        compression(80_000, 30_000, {}, { costUsd: 0.05 }),
        request({ assumedPaid: true }),
        uncached,
        { kind: 'tier', at: NOW, account: 'account', tier, by: 'server' },
      ]);
      const { strategies, saved } = of(...booked);
      return [strategies[0].cost.usd, saved.cost.usd];
    };
    assert.deepEqual(await costsWhen('free'), [0, 0]);
    assert.ok((await costsWhen('paid')).every((usd) => usd !== 0));
  });

  it('credits a turn with no more than its request left of the budget', () => {
    const recalling = turn({ budget: 8000, context: 5744, usage: usage(6343) });
    assert.equal(of(compression(80_000, 5000), recalling).saved.tokens, 1657);
  });

  it('credits what the proxy left out, in the same way, and nothing for a rejection', () => {
    const proxied = { purpose: 'proxy', budget: 20_000, leftOutTokens: 22_734 };
    const { saved } = of(request({ ...proxied, usage: usage(7304) }), rejected('overflow', proxied));
    assert.equal(saved.tokens, 12_696);
  });

  it('sums by strategy, and counts overflows and undos', () => {
    const statistics = of(
      compression(80_000, 10_000, {}, { strategy: 'relevance', costUsd: undefined }),
      compression(80_000, 30_000),
      compression(90_000, 20_000),
      undo(),
      overflow(),
      overflow(),
      overflow({ how: 'recovered' }),
    );
    const [auto, relevance] = statistics.strategies;
    assert.deepEqual([auto!.count, auto!.before, auto!.after, auto!.durationMs], [2, 170_000, 50_000, 2000]);
    assert.deepEqual([describeCost(auto!.cost), describeCost(relevance!.cost)], ['$0.02', 'Unknown']);
    assert.deepEqual([statistics.undone, statistics.prevented, statistics.recovered], [1, 2, 1]);
  });

  it('saves at each later turn of that chat, net of the summary', () => {
    const { saved } = of(
      uncached,
      summary,
      compression(80_000, 30_000),
      uncached,
      uncached,
      turn({ chat: 'b' }),
    );
    assert.equal(saved.tokens, 90_000);
    assert.equal(describeCost(saved.cost), '$0.10');
  });

  it('shows a loss when a summary was paid for and undone', () => {
    const { saved } = of(summary, compression(80_000, 30_000), undo(), uncached);
    assert.deepEqual([saved.tokens, describeCost(saved.cost)], [-10_000, '−$0.05']);
  });

  it('counts a redone compression once, as standing, and saves by it again', () => {
    const { strategies, undone, saved } = of(compression(80_000, 30_000), undo(), uncached, redo(), uncached);
    assert.deepEqual([strategies[0]!.count, undone, saved.tokens], [1, 0, 50_000]);
  });

  it('claims no saving for tokens that could never have been sent', () => {
    assert.equal(of(compression(5_000_000, 30_000), uncached).saved.tokens, 70_000);
  });

  it('prices saved tokens as cached where the rest were', () => {
    const { saved } = of(compression(80_000, 30_000), turn({ usage: usage(30_000, 30_000) }));
    assert.equal(saved.cost.usd, (50_000 * 0.15) / 1e6);
  });

  it('does not price the saving on an unknown model', () => {
    const { saved } = of(compression(80_000, 30_000), turn({ model: 'new' }));
    assert.deepEqual([saved.tokens, describeCost(saved.cost)], [50_000, 'Unknown']);
  });

  it('leaves out a compression from before the period', () => {
    const { strategies, saved } = of(compression(80_000, 30_000, { at: NOW - DAY }), turn());
    assert.deepEqual([strategies, saved.tokens], [[], 0]);
  });
});

describe('CSV', () => {
  const titled = (title: string) => toCsv([request()], new Map([['a', title]]), false);

  it('has a heading, and tells free, unknown and rejected apart', () => {
    const at = Date.UTC(2026, 0, 2);
    const requests = [
      request({ at, usage: usage(1000, 400, 50, 20), costUsd: 0.1 + 0.2 }),
      request({ costUsd: 0, free: true, estimated: true }),
      request({ costUsd: undefined, chat: undefined, purpose: 'provider', leftOutTokens: 7 }),
      rejected('overflow'),
    ];
    const [heading, paid, free, unknown, failed] = toCsv(requests, new Map([['a', '한글']]), true).split(
      '\r\n',
    );
    assert.match(heading!, /^\ufeff"time",.*"cost_usd","price","source","project"$/);
    assert.equal(
      paid,
      '"2026-01-02T00:00:00.000Z","a","한글","gemini-3.8-flash","chat","complete",1000,400,50,20,"server",,0.3,"estimated","chat",',
    );
    assert.match(free!, /"leeway",,0,"free","chat",$/);
    assert.match(unknown!, /,7,,"unknown","extensions",$/);
    assert.match(failed!, /"overflow",,,,,,,,,"chat",$/);
  });

  it('has its heading even with no rows', () => assert.match(toCsv([], new Map(), true), /"time"/));

  it('lets no title start a formula', () => {
    for (const start of ['=', '+', '-', '@', '\t', '\r', '＝'])
      assert.ok(titled(`${start}SUM(A1)`).includes(`,"'${start}SUM(A1)",`), JSON.stringify(start));
  });

  it('keeps a title in its cell', () => assert.ok(titled('a,"b"\n=1').includes(',"a,""b""\n=1",')));
});

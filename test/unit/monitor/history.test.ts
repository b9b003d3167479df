import assert from 'node:assert/strict';
import { alertHistoryOf } from '../../../src/core/monitor/alert-history';
import { ledgerRecordSchema, type LedgerRecord } from '../../../src/core/types/records';
import { reachOf, reportOf, type Filter } from '../../../src/core/report/report';
import { timelineOf } from '../../../src/core/monitor/timeline';
import { DEFAULT_SETTINGS } from '../../../src/core/types/settings';
import {
  alert,
  compression,
  DAY,
  MINUTE,
  NOW,
  overflow,
  prices,
  rejected,
  redo,
  request,
  turn,
  undo,
} from './fixtures';
import { yearOfUse } from './year';

describe('what was done about an alert', () => {
  const on = turn({ context: 75_000 });
  const compressed = { kind: 'compressed', automatic: true, before: 80_000, after: 30_000, undone: false };
  const cases: [string, LedgerRecord[], object][] = [
    ['nothing', [], { kind: 'none' }],
    ['more turns', [on, on], { kind: 'carriedOn', turns: 2 }],
    ['a compression', [on, compression(80_000, 30_000), turn()], compressed],
    ['an undone compression', [compression(80_000, 30_000), undo()], { ...compressed, undone: true }],
    ['a redone compression', [compression(80_000, 30_000), undo(), redo()], compressed],
    ['the undo of another', [compression(80_000, 30_000), undo({ checkpoint: 'other' })], compressed],
    ['a compression of another chat', [compression(80_000, 30_000, { chat: 'b' })], { kind: 'none' }],
    ['a fit', [overflow(), on], { kind: 'fitted' }],
    ['leaving something out', [turn({ context: 20_000 }), on], { kind: 'reduced', tokens: 20_000 }],
    ['a larger budget', [turn({ budget: 500_000 }), on], { kind: 'budgetRaised', budget: 500_000 }],
    ['a new chat', [turn({ chat: 'b', at: NOW + MINUTE })], { kind: 'newChat' }],
    ['a new chat much later', [turn({ chat: 'b', at: NOW + DAY })], { kind: 'none' }],
    ['a new chat, then this one again', [turn({ chat: 'b' }), on], { kind: 'carriedOn', turns: 1 }],
  ];
  for (const [name, records, response] of cases)
    it(name, () =>
      assert.deepEqual(
        alertHistoryOf([turn({ context: 72_000 }), alert(), ...records])[0]!.response,
        response,
      ),
    );

  it('does not take the going of recalled passages for something left out', () => {
    const raised = alert({ tokens: 7047, stable: 6040 });
    const next = turn({ context: 6049, stable: 6049 });
    assert.deepEqual(alertHistoryOf([raised, next, next])[0]!.response, { kind: 'carriedOn', turns: 1 });
  });

  it('does not take the send that raised an alert for an answer to it', () => {
    assert.deepEqual(alertHistoryOf([turn(), alert(), on])[0]!.response, { kind: 'none' });
  });

  it('counts a send that raises the next alert as carrying on', () => {
    const history = alertHistoryOf([
      turn(),
      alert(),
      on,
      alert({ tokens: 78_000 }),
      turn({ context: 79_000 }),
    ]);
    assert.deepEqual(
      history.map(({ response }) => response),
      [{ kind: 'none' }, { kind: 'carriedOn', turns: 1 }],
    );
  });

  it('credits a compression to the last alert alone', () => {
    const history = alertHistoryOf([alert({ level: 'info' }), on, on, alert(), compression(80_000, 30_000)]);
    assert.deepEqual(
      history.map(({ alert, response }) => `${alert.level} ${response.kind}`),
      ['warning compressed', 'info carriedOn'],
    );
  });
});

describe('timeline', () => {
  it('marks each turn with what happened before it', () => {
    const { turns, pending } = timelineOf(
      [
        request(),
        turn(),
        turn({ chat: 'b', model: 'elsewhere' }),
        rejected('overloaded'),
        rejected('overloaded'),
        compression(80_000, 30_000),
        turn({ model: 'fallback' }),
        request({ outcome: 'stopped' }),
        undo(),
      ],
      'a',
    );
    assert.deepEqual(
      turns.map(({ events }) => events),
      [
        [],
        [
          { kind: 'error', outcome: 'overloaded' },
          { kind: 'compression', before: 80_000, after: 30_000 },
          { kind: 'model', model: 'fallback' },
        ],
      ],
    );
    assert.deepEqual(pending, [{ kind: 'undo' }]);
  });

  it('marks a compression again where it is redone', () => {
    const { pending } = timelineOf([compression(80_000, 30_000), undo(), turn(), redo()], 'a');
    assert.deepEqual(pending, [{ kind: 'compression', before: 80_000, after: 30_000 }]);
  });

  it('keeps the newest turns of a long chat, with their numbers', () => {
    const { turns } = timelineOf(Array(1000).fill(turn()), 'a');
    assert.deepEqual([turns[0]!.number, turns.at(-1)!.number], [701, 1000]);
  });
});

describe('report', () => {
  const report = (records: LedgerRecord[], filter: Partial<Filter> = {}, dismissed: string[] = []) =>
    reportOf(
      records,
      {
        now: NOW,
        chat: 'a',
        filter: { days: 365, alertLevel: 'all', alertChats: 'all', ...filter },
        dismissed: new Set(dismissed),
        titles: new Map([
          ['a', 'First'],
          ['unused', 'Second'],
        ]),
        settings: DEFAULT_SETTINGS,
        prices,
      },
      async () => {},
    );

  it('filters alerts by period, level and chat', async () => {
    const records = [alert({ at: NOW - 8 * DAY }), alert({ level: 'info' }), alert({ chat: 'b' }), alert()];
    const filters: Partial<Filter>[] = [
      {},
      { days: 7 },
      { alertLevel: 'info' },
      { days: 1, alertChats: 'current' },
    ];
    assert.deepEqual(
      await Promise.all(filters.map(async (filter) => (await report(records, filter)).alerts.length)),
      [4, 3, 1, 2],
    );
    assert.deepEqual((await report(records)).titles, [['a', 'First']]);
  });

  it('reaches back for its period, its insights or its chat, whichever is longest', () => {
    const daysBack = (days: Filter['days'], started?: number) =>
      Math.floor((NOW - reachOf(NOW, { days, alertLevel: 'all', alertChats: 'all' }, started)) / DAY);
    assert.deepEqual([daysBack(1), daysBack(30), daysBack(30, NOW - 50 * DAY)], [14, 29, 50]);
  });

  it('keeps an insight dismissed while its pattern goes on', async () => {
    const attachments = [{ id: 'x', label: 'x', tokens: 9000, generatedTokens: 0, referred: false }];
    const turns = (count: number) => Array(count).fill(turn({ attachments }));
    const { insights, dismissedCount } = await report(turns(9), {}, [
      (await report(turns(5))).insights[0]!.id,
    ]);
    assert.deepEqual([insights, dismissedCount], [[], 1]);
  });

  it('stays small for a year of use, and its sums agree', async () => {
    const year = yearOfUse(NOW);
    assert.ok(year.length >= 100_000, `${year.length} records`);
    for (const record of year.slice(-2000)) ledgerRecordSchema.parse(record);
    const whole = await report(year);
    assert.ok(JSON.stringify(whole).length < 200_000);
    const requests = year.filter(({ kind }) => kind === 'request').length;
    for (const rows of [[whole.spend.total], whole.spend.days, whole.spend.models])
      assert.equal(
        rows.reduce((count, row) => count + row.requests, 0),
        requests,
      );
    assert.deepEqual(whole.insights, [], 'ordinary use has no pattern');
  });
});

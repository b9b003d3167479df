import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { reportOf } from '../../src/core/report/report';
import { DEFAULT_SETTINGS } from '../../src/core/types/settings';
import { bookedRecords } from '../../src/core/usage/booked-records';
import { RunningDayTotal } from '../../src/core/usage/day-total';
import * as make from '../unit/monitor/fixtures';
import { useHome } from '../unit/storage/support';
import { damageBytes, damageJson, randomFrom, runs } from './support';

const { NOW, prices } = make;

describe('a damaged ledger', () => {
  const home = useHome();

  it('keeps each untouched record once, takes new ones, and still gives the day’s total and a report', async () => {
    const random = randomFrom(2037);
    const records = [
      ...['a', 'b', 'c'].flatMap((id) => [
        { ...make.request({ id }), kind: 'reservation', heldUsd: 0.5 },
        make.request({ id }),
        make.turn({ message: id }),
      ]),
      make.compression(90_000, 30_000),
      make.alert(),
      make.overflow(),
    ];
    for (const [index, record] of records.entries())
      await home.open().ledger.append({ ...record, at: NOW - 100 + index });
    const whole = await home.open().ledger.read(0);
    const path = home.find('.jsonl');
    const [header, ...lines] = readFileSync(path, 'utf8').split('\n').filter(Boolean);
    const surroundings = {
      now: NOW,
      chat: 'a',
      filter: { days: 30, alertLevel: 'all', alertChats: 'all' },
      dismissed: new Set(),
      titles: new Map([['a', 'First']]),
      settings: DEFAULT_SETTINGS,
      prices,
    };

    for (let run = 0; run < runs(200); run++) {
      const body =
        random() < 0.5
          ? damageBytes(Buffer.from(lines.join('\n')), random)
          : lines
              .map((line) => (random() < 0.3 ? JSON.stringify(damageJson(JSON.parse(line), random)) : line))
              .join('\n');
      writeFileSync(path, Buffer.concat([Buffer.from(`${header}\n`), Buffer.from(body)]));
      const { ledger } = home.open();
      const added = { ...records[0], id: 'later', at: NOW };
      await ledger.append(added);

      const read = await ledger.read(0);
      const left = body.toString().split('\n');
      const untouched = whole.filter((_, index) => left.includes(lines[index]));
      for (const record of untouched)
        assert.deepEqual(
          read.filter(({ at }) => at === record.at),
          [record],
          `run ${run}`,
        );
      const { spentUsd, reservedUsd } = await new RunningDayTotal(ledger, { now: () => NOW }).get();
      assert.ok(reservedUsd >= added.heldUsd && spentUsd >= 0, `run ${run}: ${body.toString()}`);
      await reportOf(await bookedRecords(read), surroundings, async () => {});
    }
  }).timeout(900_000);
});

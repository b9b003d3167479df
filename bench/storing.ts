import { setImmediate } from 'node:timers/promises';
import type { Entry } from '../src/core/types/entries';
import { ledgerRecordSchema, type LedgerRecord } from '../src/core/types/records';
import { reportOf } from '../src/core/report/report';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { openStorage } from '../src/storage';
import { fillLedger } from '../test/support/fill-ledger';
import { prices } from '../test/unit/monitor/fixtures';
import { yearOfUse } from '../test/unit/monitor/year';
import { message, reading } from '../test/unit/storage/entries';
import type { Row } from './support/benchmark';
import { readCorpus } from './support/corpus';
import { inScratch } from './support/scratch';
import { blockRow, timed, timedRounds } from './support/timing';

const DAY = 86_400_000;
const RECORDS_A_DAY = 500;
const CHATS = 200;
const ROUNDS = 5;

export function run(): Promise<Row[]> {
  return inScratch(async (home) => {
    const texts = readCorpus().flatMap(({ messages }) => messages);
    const chatOf = (length: number): Entry[] =>
      Array.from({ length }, (_, index) =>
        message(`m${index}`, texts[index % texts.length].slice(0, 800), index),
      );

    const open = async (length: number) => {
      await openStorage(home, 'long').chats.open(String(length)).append(chatOf(length));
      return timedRounds(ROUNDS, () => openStorage(home, 'long').chats.open(String(length)).read());
    };
    const small = await open(5000);
    const large = await open(50_000);

    const { chats } = openStorage(home, 'many');
    const entries = [reading('r', texts.join('').slice(-4_000_000)), ...chatOf(200)];
    for (let chat = 0; chat < CHATS; chat++) {
      const log = chats.open(`c${chat}`);
      const release = await log.lock();
      await log.append(entries);
      await release();
    }
    const withReading = await timed(() => chats.open('c0').read());
    const list = await timed(() => chats.list());
    const search = await timed(() => chats.list('in none of these chats'));

    await fillYear(home);
    const { ledger } = openStorage(home, '');
    const year = await timed(() => ledger.read(0));
    const again = await timed(() => ledger.read(0));
    const blockMs = Math.max(...[large, withReading, list, search, year, again].map((each) => each.blockMs));

    return [
      {
        what: 'Reading the log of 5,000 messages',
        leeway: ms(small),
        target: 'under 1 s',
        met: small.ms < 1000,
      },
      {
        what: 'Reading the log of 50,000 messages',
        leeway: `${ms(large)}, ${(large.ms / small.ms).toFixed(1)} times as long`,
        target: 'at most 12 times as long',
        met: large.ms <= 12 * small.ms,
      },
      {
        what: `Listing and searching ${CHATS} chats, each with 4 MB attached`,
        leeway: `list ${ms(list)}, search ${ms(search)}`,
      },
      {
        what: `Reading a year of usage, ${RECORDS_A_DAY} requests a day`,
        leeway: `${ms(year)}, then ${ms(again)}`,
      },
      {
        what: 'Longest block of the thread in those reads',
        leeway: ms({ ms: blockMs }),
        target: 'at most 50 ms',
        met: blockMs <= 50,
      },
      await reporting(),
    ];
  });
}

function reporting(): Promise<Row> {
  const now = Date.UTC(2026, 11, 31, 12);
  // Records that were parsed, as the ledger's are, share their shapes and are quicker to pass than made ones.
  const records = yearOfUse(now, 365 * RECORDS_A_DAY).map((record) =>
    ledgerRecordSchema.parse(JSON.parse(JSON.stringify(record))),
  );
  const options = {
    now,
    chat: 'year-0',
    filter: { days: 365, alertLevel: 'all', alertChats: 'all' } as const,
    dismissed: new Set<string>(),
    titles: new Map([['year-0', 'The newest chat']]),
    settings: DEFAULT_SETTINGS,
    prices,
  };
  return blockRow("The dashboard's report on that year", ROUNDS, () =>
    reportOf(records, options, setImmediate),
  );
}

/** Writes each month at once, since 180,000 durable appends would take minutes. */
async function fillYear(home: string): Promise<void> {
  const usage = { input: 52_000, cached: 48_000, output: 700, thinking: 300 };
  const request = {
    account: 'key',
    model: 'gemini-3.8-flash',
    outcome: 'complete',
    tokens: 52_000,
    budget: 1_048_576,
  };
  const records = Array.from({ length: 365 * RECORDS_A_DAY }, (_, index): LedgerRecord => ({
    kind: 'request',
    purpose: 'chat',
    at: Date.UTC(2026, 0) + (index * DAY) / RECORDS_A_DAY,
    ...request,
    usage,
  }));
  await fillLedger(home, records);
}

const ms = (time: { ms: number }) => `${time.ms.toFixed(0)} ms`;

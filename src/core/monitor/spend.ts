import type { LedgerRecord, RecordOf } from '../types';
import { sum } from '../util';
import { addRequest, entryOf, noTotals, tokensUsed, type Totals } from './totals';

export interface Spend {
  total: Totals;
  /** Every day of the period, oldest first, by the time at which it starts. */
  days: (Totals & { start: number })[];
  /** These two are dearest first, then by tokens. `chat` is missing for other extensions. */
  models: (Totals & { model: string })[];
  chats: (Totals & { chat?: string; firstAt: number })[];
}

export interface ProviderUse {
  total: Totals;
  /** How many answered requests had to be fitted, and what they lost together. */
  fitted: number;
  leftOutTokens: number;
  /** Newest first. */
  latest: RecordOf<'request'>[];
}

const LATEST_PROVIDER_REQUESTS = 50;
const RECORDS_BETWEEN_PAUSES = 20_000;

/** The local midnight that lies some days before today's. Days are not all 24 hours long. */
export function dayStart(now: number, daysBefore = 0): number {
  const date = new Date(now);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() - daysBefore).getTime();
}

/** What the requests of the last `dayCount` days, today included, used and cost. */
export async function spendOf(
  records: readonly LedgerRecord[],
  now: number,
  dayCount: number,
  pause: () => Promise<void>,
): Promise<Spend> {
  // A row that begins with a spread gets a hidden class of its own, which makes adding to it several times slower.
  const days = Array.from({ length: dayCount }, (_, index) => ({
    start: dayStart(now, dayCount - 1 - index),
    ...noTotals(),
  }));
  const total = noTotals();
  const models = new Map<string, Spend['models'][number]>();
  const chats = new Map<string | undefined, Spend['chats'][number]>();
  let day = 0;
  for (let index = 0; index < records.length; index++) {
    if (index % RECORDS_BETWEEN_PAUSES === 0) await pause();
    const record = records[index]!;
    if (record.kind !== 'request' || record.at < days[0]!.start) continue;
    // Processes append in their own time, so a record may be a little older than the one before it.
    while (record.at < days[day]!.start) day--;
    while (record.at >= (days[day + 1]?.start ?? Infinity)) day++;
    const { model, chat } = record;
    const ofModel = entryOf(models, model, () => ({ model, ...noTotals() }));
    const ofChat = entryOf(chats, chat, () => ({ chat, firstAt: record.at, ...noTotals() }));
    addRequest(total, record);
    addRequest(days[day]!, record);
    addRequest(ofModel, record);
    addRequest(ofChat, record);
  }
  return {
    total,
    days,
    models: [...models.values()].toSorted(dearestFirst),
    chats: [...chats.values()].toSorted(dearestFirst),
  };
}

function dearestFirst(a: Totals, b: Totals): number {
  return b.cost.usd - a.cost.usd || tokensUsed(b) - tokensUsed(a);
}

/** The days in runs of seven, of which the last ends today. */
export function weeksOf(days: Spend['days']): Spend['days'] {
  const weeks: Spend['days'] = [];
  for (let end = days.length; end > 0; end -= 7) {
    const week = days.slice(Math.max(0, end - 7), end);
    const total = (key: Exclude<keyof Totals, 'cost'>) => sum(week, (day) => day[key]);
    weeks.push({
      start: week[0]!.start,
      requests: total('requests'),
      input: total('input'),
      cached: total('cached'),
      output: total('output'),
      thinking: total('thinking'),
      cost: {
        usd: sum(week, ({ cost }) => cost.usd),
        free: week.some(({ cost }) => cost.free),
        unknown: week.some(({ cost }) => cost.unknown),
      },
    });
  }
  return weeks.toReversed();
}

/** The requests that other extensions made through Leeway. */
export function providerUseOf(records: readonly LedgerRecord[], since: number): ProviderUse {
  const requests = records.filter(
    (record): record is RecordOf<'request'> =>
      record.kind === 'request' && record.purpose === 'provider' && record.at >= since,
  );
  const use = { total: noTotals(), fitted: 0, leftOutTokens: 0 };
  for (const request of requests) {
    addRequest(use.total, request);
    // A rejected attempt is sent again, and would count its loss twice.
    if (!request.usage || !request.leftOutTokens) continue;
    use.fitted++;
    use.leftOutTokens += request.leftOutTokens;
  }
  return { ...use, latest: requests.slice(-LATEST_PROVIDER_REQUESTS).toReversed() };
}

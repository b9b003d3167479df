import type { LedgerRecord, RecordOf } from '../types';
import { dayStart, localDayNamer } from './days';
import { sourceOf, SOURCES, type AnyRequest, type UsageSource } from './sources';
import {
  addRequest,
  addTotals,
  DAY_MS,
  entryOf,
  noTotals,
  tokensUsed,
  type Cost,
  type Totals,
} from './totals';

/** `date` is the extension host's day, as 2027-01-31, since the page may be shown in another time zone. */
export interface DaySpend extends Totals {
  date: string;
  /** In the order of `SOURCES`. */
  usdBySource: number[];
}

export interface Spend {
  total: Totals;
  /** Every day of the period, oldest first. */
  days: DaySpend[];
  /** These are dearest first, then by tokens. */
  sources: (Totals & { source: UsageSource })[];
  projects: (Totals & { project?: string })[];
  models: (Totals & { model: string })[];
  /** `chat` is missing for other extensions. */
  chats: (Totals & {
    chat?: string;
    client?: string;
    source: UsageSource;
    project?: string;
    firstAt: number;
  })[];
}

export interface MonthSpend {
  cost: Cost;
  /** What the month will have cost if the last two weeks' rate goes on. */
  headingUsd: number;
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
const REQUESTS_BETWEEN_PAUSES = 2000;
const RATE_DAYS = 14;

/** Visits what may be a year's requests without holding up the thread. */
export async function forEachRequest(
  requests: Iterable<AnyRequest>,
  pause: () => Promise<void>,
  visit: (request: AnyRequest) => void,
): Promise<void> {
  let count = 0;
  for (const request of requests) {
    if (count++ % REQUESTS_BETWEEN_PAUSES === 0) await pause();
    visit(request);
  }
}

/** What the requests of the last `dayCount` days, today included, used and cost. */
export async function spendOf(
  requests: Iterable<AnyRequest>,
  now: number,
  dayCount: number,
  pause: () => Promise<void>,
): Promise<Spend> {
  const nameOf = localDayNamer();
  // Keep the spread last: V8 gives an object that begins with one its own hidden class, which makes adding to it
  // several times slower.
  const days = Array.from({ length: dayCount }, (_, index) => ({
    date: nameOf(dayStart(now, dayCount - 1 - index)),
    usdBySource: SOURCES.map(() => 0),
    ...noTotals(),
  }));
  const dayByDate = new Map(days.map((day) => [day.date, day]));
  const since = dayStart(now, dayCount - 1);
  const total = noTotals();
  const sources = new Map<UsageSource, Spend['sources'][number]>();
  const projects = new Map<string | undefined, Spend['projects'][number]>();
  const models = new Map<string, Spend['models'][number]>();
  const chats = new Map<string, Spend['chats'][number]>();
  await forEachRequest(requests, pause, (request) => {
    const { at, model, chat, client, project } = request;
    if (at < since) return;
    const source = sourceOf(request);
    // A record dated in the future, by a clock that was fast, counts for today.
    const day = dayByDate.get(nameOf(at)) ?? days.at(-1)!;
    day.usdBySource[SOURCES.indexOf(source)]! += request.costUsd ?? 0;
    const rows = [
      total,
      day,
      entryOf(sources, source, () => ({ source, ...noTotals() })),
      entryOf(projects, project, () => ({ project, ...noTotals() })),
      entryOf(models, model, () => ({ model, ...noTotals() })),
      entryOf(chats, chat ?? source, () => ({ chat, client, source, project, firstAt: at, ...noTotals() })),
    ];
    for (const row of rows) addRequest(row, request);
  });
  return {
    total,
    days,
    sources: dearestFirst(sources),
    projects: dearestFirst(projects),
    models: dearestFirst(models),
    chats: dearestFirst(chats),
  };
}

function dearestFirst<Row extends Totals>(rows: Map<unknown, Row>): Row[] {
  return [...rows.values()].toSorted((a, b) => b.cost.usd - a.cost.usd || tokensUsed(b) - tokensUsed(a));
}

/** How far back `monthSpendOf` needs the requests. */
export function monthReachOf(now: number): number {
  return dayStart(now, Math.max(RATE_DAYS, new Date(now).getDate()) - 1);
}

export async function monthSpendOf(
  requests: Iterable<AnyRequest>,
  now: number,
  pause: () => Promise<void>,
): Promise<MonthSpend> {
  const date = new Date(now);
  const [start, end] = [0, 1].map((ahead) => new Date(date.getFullYear(), date.getMonth() + ahead).getTime());
  const rateSince = dayStart(now, RATE_DAYS - 1);
  const month = noTotals();
  const recent = { usd: 0, firstAt: now };
  await forEachRequest(requests, pause, (request) => {
    if (request.at >= start!) addRequest(month, request);
    if (request.at < rateSince) return;
    recent.usd += request.costUsd ?? 0;
    recent.firstAt = Math.min(recent.firstAt, request.at);
  });
  // A newcomer's rate is that of the days since the first request, and today counts as a whole one.
  const tomorrow = dayStart(now, -1);
  const usdPerDay = recent.usd / Math.round((tomorrow - dayStart(recent.firstAt)) / DAY_MS);
  return {
    cost: month.cost,
    headingUsd: month.cost.usd + usdPerDay * Math.round((end! - tomorrow) / DAY_MS),
  };
}

/** The days in runs of seven, of which the last ends today. */
export function weeksOf(days: DaySpend[]): DaySpend[] {
  const weeks: DaySpend[] = [];
  for (let end = days.length; end > 0; end -= 7) {
    const run = days.slice(Math.max(0, end - 7), end);
    const week = { date: run[0]!.date, usdBySource: SOURCES.map(() => 0), ...noTotals() };
    for (const day of run) {
      addTotals(week, day);
      for (const [index, usd] of day.usdBySource.entries()) week.usdBySource[index]! += usd;
    }
    weeks.push(week);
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

import type { LedgerRecord, LoggedSessions, RecordOf } from '../types';
import { alertHistoryOf, type PastAlert } from '../monitor/alert-history';
import { compressionStatisticsOf, type CompressionStatistics } from '../monitor/compressions';
import { dayStart } from '../monitor/days';
import { insightsOf, type InsightOptions } from './insights';
import { uncappedAgents } from './insights/agent-context';
import { EVIDENCE_DAYS, type Insight } from './insights/insight';
import { describeProblem, requestsOf } from '../monitor/sources';
import {
  monthReachOf,
  monthSpendOf,
  providerUseOf,
  spendOf,
  type MonthSpend,
  type ProviderUse,
  type Spend,
} from '../monitor/spend';
import { timelineOf, type Timeline } from '../monitor/timeline';

/** The user's choice of what to look at. */
export interface Filter {
  days: 1 | 7 | 30 | 90 | 365;
  alertLevel: RecordOf<'alert'>['level'] | 'all';
  alertChats: 'current' | 'all';
}

/** All that the ledger and Gemini CLI's sessions say, in a size that does not grow with it. */
export interface Report {
  filter: Filter;
  spend: Spend;
  month: MonthSpend;
  /** One sentence for each of Gemini CLI's files that was skipped. */
  skipped: string[];
  /** `spend.chats` holds the dearest of this many. */
  chatCount: number;
  provider: ProviderUse;
  compression: CompressionStatistics;
  timeline: Timeline;
  /** The newest of the `alertCount` that pass the filter. */
  alerts: PastAlert[];
  alertCount: number;
  insights: Insight[];
  /** How many more insights there would be, had they not been dismissed. */
  dismissedCount: number;
  /** Of the chats named above that can be opened here. */
  titles: [id: string, title: string][];
}

const MOST_ROWS = 200;

/** How far back a report needs the ledger: for its period, its insights and the timeline of its chat. */
export function reachOf(now: number, filter: Filter, chatStarted = now): number {
  return Math.min(
    dayStart(now, Math.max(filter.days - 1, EVIDENCE_DAYS)),
    dayStart(chatStarted),
    monthReachOf(now),
  );
}

/** Each section is a pass over the records, which may be a year's, so `pause` is awaited between them. */
export async function reportOf(
  records: readonly LedgerRecord[],
  options: InsightOptions & {
    chat: string;
    filter: Filter;
    dismissed: ReadonlySet<string>;
    logged?: LoggedSessions;
  },
  pause: () => Promise<void>,
): Promise<Report> {
  const { now, chat, filter, dismissed, titles, prices, settings, logged } = options;
  const requestsSince = (start: number) =>
    requestsOf(records, logged?.sessions ?? [], start, settings.prices);
  const afterPause = <T>(pass: () => T) => pause().then(pass);
  const since = dayStart(now, filter.days - 1);
  const spend = await spendOf(requestsSince(since), now, filter.days, pause);
  const chats = spend.chats.slice(0, MOST_ROWS);
  const matching = (await afterPause(() => alertHistoryOf(records))).filter(
    ({ alert }) =>
      alert.at >= since &&
      (filter.alertLevel === 'all' || alert.level === filter.alertLevel) &&
      (filter.alertChats === 'all' || alert.chat === chat),
  );
  const alerts = matching.slice(0, MOST_ROWS);
  const recent = requestsSince(dayStart(now, EVIDENCE_DAYS - 1));
  const found = [
    ...(await afterPause(() => insightsOf(records, options))),
    ...(await afterPause(() => [...uncappedAgents(recent, prices)])),
  ];
  const insights = found.filter(({ id }) => !dismissed.has(id));
  const named = new Set([...chats, ...alerts.map(({ alert }) => alert)].map((row) => row.chat));
  return {
    filter,
    spend: { ...spend, chats, projects: spend.projects.slice(0, MOST_ROWS) },
    month: await monthSpendOf(requestsSince(monthReachOf(now)), now, pause),
    skipped: logged?.problems.slice(0, MOST_ROWS).map(describeProblem) ?? [],
    chatCount: spend.chats.length,
    provider: await afterPause(() => providerUseOf(records, since)),
    compression: await afterPause(() => compressionStatisticsOf(records, since, prices)),
    timeline: await afterPause(() => timelineOf(records, chat)),
    alerts,
    alertCount: matching.length,
    insights,
    dismissedCount: found.length - insights.length,
    titles: [...titles].filter(([id]) => named.has(id)),
  };
}

import * as l10n from '@vscode/l10n';
import { pastPriceOf } from '../models/past-prices';
import { costOf } from '../models/prices';
import {
  LOGGED,
  type LedgerRecord,
  type LoggedSession,
  type LoggedSessions,
  type Price,
  type RecordOf,
  type Usage,
} from '../types';
import { entryOf } from './totals';

export const SOURCES = ['chat', 'cli', 'extensions', 'proxy', 'gemini-cli'] as const;
export type UsageSource = (typeof SOURCES)[number];

/** A request from the ledger, or one that Gemini CLI logged. */
export type AnyRequest = Omit<RecordOf<'request'>, 'source' | 'account' | 'tokens' | 'budget'> & {
  source?: RecordOf<'request'>['source'] | 'gemini-cli';
};

/** Gemini CLI logs a reply as it ends, within moments of the proxy. */
const SAME_REQUEST_MS = 5 * 60_000;

export function sourceOf({ source, purpose }: AnyRequest): UsageSource {
  if (purpose === 'provider') return 'extensions';
  if (purpose === 'proxy') return 'proxy';
  return source === undefined || source === 'editor' ? 'chat' : source;
}

export function describeSource(source: UsageSource): string {
  return {
    chat: l10n.t('Leeway chat'),
    cli: l10n.t('Leeway CLI'),
    extensions: l10n.t('Other extensions'),
    proxy: l10n.t('Protected agents'),
    'gemini-cli': 'Gemini CLI',
  }[source];
}

export function describeProblem({ path, kind }: LoggedSessions['problems'][number]): string {
  return {
    unreadable: l10n.t('{0} could not be read, and was skipped.', path),
    foreign: l10n.t('{0} is not a session in a format that Leeway knows, and was skipped.', path),
    damaged: l10n.t(
      '{0} is torn or damaged, or in a newer format. What could not be read was skipped.',
      path,
    ),
  }[kind];
}

/** The usage in the row of a session that starts at this offset. */
export function usageAt(rows: LoggedSession['rows'], row: number) {
  return {
    input: rows[row + LOGGED.input]!,
    cached: rows[row + LOGGED.cached]!,
    output: rows[row + LOGGED.output]!,
    thinking: rows[row + LOGGED.thinking]!,
  };
}

/** Gemini CLI logs what went through the proxy too, where it is known by its counts and its time. */
export function isSameRequest(record: RecordOf<'request'>, logged: Usage, at: number): boolean {
  const { purpose, usage } = record;
  const hasSameCounts = usage?.input === logged.input && usage.output === logged.output;
  return purpose === 'proxy' && hasSameCounts && Math.abs(record.at - at) < SAME_REQUEST_MS;
}

/**
 * Every request from a time on, once: the ledger's, then Gemini CLI's at list prices. Gemini CLI copies messages
 * between files, so a row is known by its id.
 */
export function* requestsOf(
  records: readonly LedgerRecord[],
  sessions: readonly LoggedSession[],
  since: number,
  prices: Record<string, Price>,
): Generator<AnyRequest> {
  const proxied = new Map<number, RecordOf<'request'>[]>();
  for (const record of records) {
    if (record.kind !== 'request') continue;
    if (record.purpose === 'proxy' && record.usage)
      entryOf(proxied, record.usage.input, () => []).push(record);
    if (record.at >= since) yield record;
  }

  const seen = new Set<number>();
  for (const { id, project, models, rows } of sessions) {
    for (let row = 0; row < rows.length; row += LOGGED.width) {
      const at = rows[row + LOGGED.at]!;
      if (at < since || seen.size === seen.add(rows[row + LOGGED.id]!).size) continue;
      const usage = usageAt(rows, row);
      const alike = proxied.get(usage.input);
      const twin = alike?.findIndex((other) => isSameRequest(other, usage, at)) ?? -1;
      if (twin >= 0) {
        alike!.splice(twin, 1);
        continue;
      }
      const model = models[rows[row + LOGGED.model]!]!;
      const price = pastPriceOf(model, usage.input, at, prices);
      const costUsd = price && costOf(usage, price);
      yield {
        kind: 'request',
        source: 'gemini-cli',
        purpose: 'chat',
        outcome: 'complete',
        assumedPaid: true,
        at,
        chat: id,
        project,
        model,
        usage,
        costUsd,
      };
    }
  }
}

import type { Failure, Quota, Tier } from '../types';
import { findNumber } from './error-report';

type QuotaCause = Omit<Extract<Failure, { kind: 'rateLimit' | 'dailyQuota' | 'noQuota' }>, 'message'>;
type Violation = Partial<Quota>;

/** The longest short-term limit is the cap on ten minutes' spend. A longer delay is treated as a daily quota. */
const LONGEST_WAIT_MS = 15 * 60_000;

const QUOTA_NAME = /quota_?(?:id|limit)["']?\s?[:=]\s?["']?([\w-]{1,200})/i;
const QUOTA_METRIC = /quota_?metric["']?\s?[:=]\s?["']?([\w./-]{1,200})/i;
const METRIC_LINE = /metric: ([\w./-]{1,200}), limit: (\d{1,15})/gi;
const DELAY =
  /(?:retry.?delay|reset.?delay|retry.?after|(?:retry|try again|resets?) (?:in|after))(?:\W|seconds){1,40}((?:\d{1,9}(?:\.\d{1,12})? ?(?:(?:ms|milli|[dhms])[a-z]{0,8} ?)?){1,4})/gi;
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1, milli: 1 };

export function namesQuota(text: string): boolean {
  return QUOTA_NAME.test(text);
}

export function classifyQuota(text: string, message: string): QuotaCause {
  const [worst = {}, ...rest] = violationsIn(text, message).sort(worstFirst);
  const { metric, per, limit } = worst;
  const otherQuotas = distinctFrom(worst, rest);
  const isNone = limit === 0 || /(?:n't|not) have a free quota|no free quota/i.test(message);
  const delay = retryDelay(text);
  const tokens = metric === 'tokens' ? findNumber(message, /requested:? #/) : undefined;
  const tier = tierOf(text);
  const lasts = per === 'day' || (delay.retryAfterMs ?? 0) > LONGEST_WAIT_MS;
  return {
    kind: isNone ? 'noQuota' : lasts ? 'dailyQuota' : 'rateLimit',
    ...(metric && per && { quota: { metric, per, ...(limit !== undefined && { limit }) } }),
    ...(otherQuotas.length > 0 && { otherQuotas }),
    ...delay,
    ...(tokens ? { tokens } : {}),
    ...(tier && { tier }),
  };
}

/** Adds the delay of a `Retry-After` header, which means what the same delay in the body would. */
export function withRetryAfter(failure: Failure, headerMs: number): Failure {
  if (failure.kind !== 'rateLimit' && failure.kind !== 'dailyQuota' && failure.kind !== 'overloaded')
    return failure;
  const retryAfterMs = Math.max(headerMs, failure.retryAfterMs ?? 0);
  if (failure.kind === 'rateLimit' && retryAfterMs > LONGEST_WAIT_MS)
    return { ...failure, kind: 'dailyQuota', retryAfterMs };
  return { ...failure, retryAfterMs };
}

/** The longest delay that is hinted: `RetryInfo` rounds down what the sentence beside it gives exactly. */
export function retryDelay(text: string): { retryAfterMs?: number } {
  const delays = [...text.matchAll(DELAY)].map(([, duration = '']) =>
    [...duration.toLowerCase().matchAll(/(\d+(?:\.\d+)?) ?(ms|milli|[dhms])?/g)].reduce(
      (total, [, amount, unit = 's']) => total + Number(amount) * UNIT_MS[unit]!,
      0,
    ),
  );
  return delays.length > 0 ? { retryAfterMs: Math.round(Math.max(...delays)) } : {};
}

/** Details name the period, and the sentence may hold a limit that the details lack or have lost to a cut. */
function violationsIn(text: string, message: string): Violation[] {
  const lines = [...text.matchAll(METRIC_LINE)].map(([, name = '', limit]) => ({
    name,
    limit: Number(limit),
  }));
  const violations: Violation[] = [];
  for (const block of text.replace(/quota_?dimensions\W{0,4}\{[^{}]*\}/gi, '').split(/[{}]/)) {
    const name = QUOTA_NAME.exec(block)?.[1];
    if (!name) continue;
    const metric = QUOTA_METRIC.exec(block)?.[1] ?? '';
    const index = lines.findIndex((line) => line.name === metric);
    const line = index < 0 ? undefined : lines.splice(index, 1)[0];
    const limit = findNumber(block, /quota_?(?:limit_)?value\W{1,5}#/) ?? line?.limit;
    violations.push({ ...readName(`${name} ${metric}`), limit });
  }
  for (const { name, limit } of lines) {
    const { metric, per } = readName(name);
    // Without details, a token quota is nearly always the minute's. A request quota could be either.
    violations.push({ metric, per: per ?? (metric === 'tokens' ? 'minute' : undefined), limit });
  }
  if (violations.length > 0) return violations;
  const limit = findNumber(message, /\blimit(?: of| is|:)? \(?#/, /#(?: input)? (?:tokens|requests) per/);
  return [{ ...readName(message), limit }];
}

function readName(name: string): Violation {
  const per = /per.?day|daily/i.test(name) ? 'day' : /per.?min/i.test(name) ? 'minute' : undefined;
  // A smaller request does nothing for a quota on output.
  if (/output.?tokens?.?per/i.test(name)) return { per };
  if (/token/i.test(name)) return { metric: 'tokens', per };
  return { metric: /request/i.test(name) ? 'requests' : undefined, per };
}

/** What no wait can cure comes first, then what may call for a smaller request, then the tighter limit. */
function worstFirst(one: Violation, other: Violation): number {
  const rank = ({ metric, per, limit }: Violation) =>
    [limit === 0, per === 'day', metric === 'tokens', per === 'minute', true].indexOf(true);
  return rank(one) - rank(other) || (one.limit ?? Infinity) - (other.limit ?? Infinity) || 0;
}

/** The tightest quota of each other kind. `rest` is worst first. */
function distinctFrom(worst: Violation, rest: Violation[]): Required<Quota>[] {
  const quotas: Required<Quota>[] = [];
  for (const { metric, per, limit } of rest) {
    // The same limit under another period is one quota told twice, once with a period that was guessed.
    const repeats = (known: Violation) =>
      known.metric === metric && (known.per === per || known.limit === limit);
    if (metric && per && limit && ![worst, ...quotas].some(repeats)) quotas.push({ metric, per, limit });
  }
  return quotas;
}

function tierOf(text: string): Tier | undefined {
  if (/free[_-]?tier/i.test(text)) return 'free';
  return /paid[_-]?tier/i.test(text) ? 'paid' : undefined;
}

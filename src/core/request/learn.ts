import type { LearnedLimits, Unavailable } from '../models/learned-limits';
import type { Limits } from '../models/limits';
import type { Failure, KnownQuota } from '../types';
import { nextQuotaReset } from '../usage/quota-day';
import type { Fitted } from './call';

/** How long an unavailable model is skipped. It is kept short, since the user may fix the cause. */
const OUT_OF_QUOTA_MS = 3_600_000;
const MISSING_MS = 10 * 60_000;

/** Learns the limits and quotas that a failure reveals. */
export async function learnFromFailure(
  failure: Failure,
  { model, budget }: Limits,
  learned: LearnedLimits,
  now: number,
): Promise<void> {
  if (failure.kind === 'overflow' && failure.limit && failure.limit < budget.window)
    await learned.learnWindow(model, failure.limit);
  if (failure.kind === 'outputLimit' && failure.limit) await learned.learnOutputLimit(model, failure.limit);
  if ('tier' in failure && failure.tier) await learned.learnTier(failure.tier);
  if ('quota' in failure && failure.quota?.limit)
    await learned.learnQuota(model, { ...failure.quota, limit: failure.quota.limit });
  if ('otherQuotas' in failure)
    for (const quota of failure.otherQuotas ?? []) await learned.learnQuota(model, quota);
  const unavailable = unavailableAfter(failure, now);
  if (unavailable) await learned.update(model, () => ({ unavailable }));
}

/**
 * Compares the server's count with ours, if the request was text. Media and tool steps are counted by other rules,
 * and a ratio learned from them would be wrong for text.
 */
export async function learnFromCount(
  stated: number,
  { request: { contents, tools }, counted, thoughts, isInexact }: Fitted,
  model: string,
  learned: LearnedLimits,
): Promise<void> {
  if (isInexact || contents.some(({ parts }) => parts.some((part) => part.text === undefined))) return;
  // Servers differ in whether they count thoughts and each `Content`, and by up to half on declarations.
  const uncertain = thoughts + contents.length + 1 + (tools ? JSON.stringify(tools).length / 8 : 0);
  await learned.learnCount(model, { server: stated - thoughts, local: counted }, uncertain);
}

/** Forgets what an answer disproves, and notes which model gave it. `quotas` are as they stood before it. */
export async function learnFromAnswer(
  model: string,
  modelVersion: string | undefined,
  quotas: KnownQuota[],
  learned: LearnedLimits,
): Promise<void> {
  if (modelVersion) await learned.learnAlias(model, modelVersion);
  if ((await learned.about(model)).unavailable)
    await learned.update(model, () => ({ unavailable: undefined }));
  // An answer beyond the day's quota shows that the quota has been raised.
  if (quotas.some(({ per, used, limit }) => per === 'day' && used >= limit))
    await learned.update(model, (known) => ({ quotas: known.quotas.filter(({ per }) => per !== 'day') }));
}

function unavailableAfter({ kind }: Failure, now: number): Unavailable | undefined {
  if (kind === 'dailyQuota') return { kind, expiresAt: Math.min(nextQuotaReset(now), now + OUT_OF_QUOTA_MS) };
  return kind === 'noQuota' || kind === 'modelNotFound' ? { kind, expiresAt: now + MISSING_MS } : undefined;
}

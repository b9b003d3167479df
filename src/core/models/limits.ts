import { toLocalTokens, type Budget, type LocalTokens, type ModelInfo, type ServerTokens } from '../types';
import { sharesWindow } from './bundled-models';
import { correctionOf } from './calibration';
import { countingRulesOf, type CountingRules } from './counting';
import type { LearnedModelLimits, Refusal } from './learned-limits';

/** A request that must shrink is fitted to this share of the budget. */
export const FIT_SHARE = 0.8;

/** Recorded counts of text are at most 0.4% above ours. A learned ratio is itself only an average. */
const MARGIN = { exact: 1.005, scaled: 1.01 };

const USUAL_MAX_OUTPUT = 65_536;

/** Leaves room for a full window of text under the 20 MiB that every endpoint accepts. */
const MEDIA_BYTES = 15 * 2 ** 20;

/** All that bears on how large a request to one model may be. */
export interface Limits {
  model: string;
  budget: Budget;
  /** Server tokens for one locally counted token. */
  scale: number;
  calibrated: boolean;
  counting: CountingRules;
  refusals: Refusal[];
  /** In local tokens: set after a rejection, so that the retry is smaller. */
  atMost?: LocalTokens;
  /** The most base64 that a request may carry. */
  mediaBytes: number;
  /** The longest reply, thinking included. */
  maxOutput: ServerTokens;
  /** The same as the model advertises it. A lower one that was learned may be wrong, so costs go by this. */
  advertisedOutput: ServerTokens;
  /** Set after the server rejected the history: signatures are left out, and tool steps go as text. */
  plainHistory?: boolean;
}

/** Limits in locally counted tokens, which is what planning works in. */
export interface Room {
  budget: LocalTokens;
  /** No request is larger. */
  usable: LocalTokens;
  /** What a request that must shrink is brought down to. */
  fitted: LocalTokens;
}

export function budgetOf(
  model: ModelInfo,
  learned: Pick<LearnedModelLimits, 'quotas'> & { enforced?: { limit: number; expiresAt?: number } },
  cap?: number,
): Budget {
  const { window } = model;
  const reserve = sharesWindow(model.id)
    ? Math.min(model.maxOutput ?? USUAL_MAX_OUTPUT, Math.floor(window / 8))
    : 0;
  const quota = learned.quotas.find(({ metric, per }) => metric === 'tokens' && per === 'minute');
  const { enforced } = learned;
  const tighter: Pick<Budget, 'tokens' | 'bound' | 'expiresAt'>[] = [];
  if (cap !== undefined) tighter.push({ tokens: cap, bound: 'cap' });
  if (quota) tighter.push({ tokens: quota.limit, bound: 'quota', expiresAt: quota.expiresAt });
  if (enforced) tighter.push({ tokens: enforced.limit, bound: 'enforced', expiresAt: enforced.expiresAt });

  return tighter.reduce<Budget>(
    (budget, limit) => (limit.tokens < budget.tokens ? { ...limit, window, reserve } : budget),
    { tokens: window - reserve, bound: 'window', window, reserve },
  );
}

export function limitsOf(
  model: ModelInfo,
  learned: LearnedModelLimits,
  cap: number | undefined,
  vertex = false,
): Limits {
  return {
    model: model.id,
    budget: budgetOf(model, learned, cap),
    ...correctionOf(learned.counts),
    counting: countingRulesOf(model.id, vertex),
    refusals: learned.refusals ?? [],
    mediaBytes: MEDIA_BYTES,
    advertisedOutput: model.maxOutput ?? USUAL_MAX_OUTPUT,
    maxOutput: Math.min(model.maxOutput ?? USUAL_MAX_OUTPUT, learned.enforcedOutput?.limit ?? Infinity),
  };
}

/** `least` is the smallest request worth sending, and `atMost` never lowers the room below it. */
export function roomOf(limits: Limits, least = 0): Room {
  const budget = toLocalTokens(limits.budget.tokens, limits);
  const usable = budget / (limits.scale === 1 ? MARGIN.exact : MARGIN.scaled);
  const atMost = limits.atMost === undefined ? Infinity : Math.max(limits.atMost, least);
  return {
    budget: Math.floor(Math.min(budget, atMost / FIT_SHARE)),
    usable: Math.floor(Math.min(usable, atMost)),
    fitted: Math.floor(Math.min(budget * FIT_SHARE, atMost)),
  };
}

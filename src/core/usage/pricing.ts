import { costOf, DEAREST_PRICE, priceOf } from '../models/prices';
import type { Price, ServerTokens, Tier, Usage } from '../types';

/** A reply of this length, thinking included, is what estimates assume. */
export const USUAL_REPLY_TOKENS = 2000;

/** A reply is never bounded below this to save money. With less room than that, the user is asked. */
export const LEAST_REPLY_ROOM = 12_000;

/** The server words tool declarations in its own way, which on a small request outweighs any margin. */
const UNCOUNTED_TOKENS = 200;

/** All that decides what a request costs. */
export interface Pricing {
  /** Missing until the user or a paid quota has settled it. Costs are then those of a paid tier. */
  tier?: Tier;
  /** The user's own prices. */
  prices: Record<string, Price>;
  /** The model that last answered for each alias. */
  aliases?: Record<string, string>;
}

/** Says what a request of this size costs. */
export type Pricer = (model: string, usage: Pick<Usage, 'input' | 'output'> & Partial<Usage>) => number;

/** The size of one request, as far as it is known before it leaves. */
export interface RequestSize {
  model: string;
  /** The input that the server is expected to count. */
  tokens: ServerTokens;
  /** By what factor the server's count may be higher. */
  margin: number;
  /** The longest reply that the request permits, thinking included. */
  maxOutputTokens: number;
  /** False if that length cannot be lowered. */
  canBound: boolean;
}

export interface CostRange {
  /** With the expected input and a usual reply. */
  usualUsd: number;
  /** What must be allowed before the request may leave: all of the input, uncached, and an ordinary reply. */
  neededUsd: number;
  /** The same with the longest reply. */
  mostUsd: number;
}

export function hasPrice({ prices, aliases }: Pricing, model: string): boolean {
  return priceOf(model, 0, prices, aliases) !== undefined;
}

/** A model with no known price is charged as the dearest, so that the limits hold for it too. */
export function costOfUsage(
  { tier, prices, aliases }: Pricing,
  model: string,
  usage: Parameters<Pricer>[1],
): number {
  if (tier === 'free') return 0;
  return costOf(
    { cached: 0, thinking: 0, ...usage },
    priceOf(model, usage.input, prices, aliases) ?? DEAREST_PRICE,
  );
}

/** The most that a request can cost if its reply has this many tokens. */
export function mostCostOf(pricing: Pricing, size: RequestSize, output: number): number {
  return costOfUsage(pricing, size.model, {
    input: Math.ceil(size.tokens * size.margin) + UNCOUNTED_TOKENS,
    output,
  });
}

export function costRangeOf(pricing: Pricing, size: RequestSize): CostRange {
  const { model, tokens, maxOutputTokens, canBound } = size;
  const output = Math.min(USUAL_REPLY_TOKENS, maxOutputTokens);
  const needed = canBound ? Math.min(LEAST_REPLY_ROOM, maxOutputTokens) : maxOutputTokens;
  return {
    usualUsd: costOfUsage(pricing, model, { input: tokens, output }),
    neededUsd: mostCostOf(pricing, size, needed),
    mostUsd: mostCostOf(pricing, size, maxOutputTokens),
  };
}

/** The longest reply that `usd` pays for, or `undefined` if it pays for any. It covers the request's `neededUsd`. */
export function replyBoundOf(pricing: Pricing, size: RequestSize, usd: number): number | undefined {
  const inputUsd = mostCostOf(pricing, size, 0);
  const mostUsd = mostCostOf(pricing, size, size.maxOutputTokens);
  if (usd >= mostUsd) return undefined;
  return Math.max(
    LEAST_REPLY_ROOM,
    Math.floor((size.maxOutputTokens * (usd - inputUsd)) / (mostUsd - inputUsd)),
  );
}

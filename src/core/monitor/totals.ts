import * as l10n from '@vscode/l10n';
import type { Price, RecordOf, Usage } from '../types';
import { formatUsd } from '../util';

/** A sum of costs, with flags so that an unknown price is never shown as zero. */
export interface Cost {
  usd: number;
  /** The part of `usd` that is a list price: it is not known that anyone was charged it. */
  listUsd: number;
  free: boolean;
  unknown: boolean;
  /** The server reported no usage for some request, so Leeway's own count stands in for it. */
  estimated?: boolean;
}

export interface Totals extends Usage {
  requests: number;
  cost: Cost;
}

export type PriceList = (model: string, inputTokens: number) => Price | undefined;

/** What the price of a turn's input depends on. */
export type PricedInput = Pick<RecordOf<'turn'>, 'model' | 'context' | 'usage' | 'costUsd'>;

export const DAY_MS = 86_400_000;

export function noCost(): Cost {
  return { usd: 0, listUsd: 0, free: false, unknown: false };
}

export function addCost(cost: Cost, usd: number | undefined): Cost {
  if (usd === undefined) cost.unknown = true;
  else if (usd === 0) cost.free = true;
  else cost.usd += usd;
  return cost;
}

/** A star marks a figure with list prices in it, and a tilde one with estimated usage. A footnote must explain each. */
export function describeCost({ usd, listUsd, free, unknown, estimated }: Cost): string {
  if (usd === 0 && unknown) return l10n.t('Unknown');
  if (usd === 0 && free) return l10n.t('Free');
  // A tiny negative amount must not be shown as −$0.00.
  const amount =
    (estimated ? '~' : '') +
    (usd <= -0.005 ? `−${formatUsd(-usd)}` : formatUsd(Math.max(0, usd))) +
    (listUsd > 0 ? '*' : '');
  return unknown ? l10n.t('{0} + unknown', amount) : amount;
}

export function noTotals(): Totals {
  return { requests: 0, input: 0, cached: 0, output: 0, thinking: 0, cost: noCost() };
}

/** A rejected request is a request, but has neither tokens nor a price. */
export function addRequest(
  totals: Totals,
  request: Pick<RecordOf<'request'>, 'usage' | 'estimated' | 'costUsd' | 'assumedPaid' | 'assumedPrice'>,
): void {
  const { usage, costUsd } = request;
  totals.requests++;
  if (!usage) return;
  totals.input += usage.input;
  totals.cached += usage.cached;
  totals.output += usage.output;
  totals.thinking += usage.thinking;
  addCost(totals.cost, costUsd);
  if (request.estimated) totals.cost.estimated = true;
  if (request.assumedPaid || request.assumedPrice) totals.cost.listUsd += costUsd ?? 0;
}

export function addTotals(totals: Totals, more: Totals): void {
  for (const key of ['requests', 'input', 'cached', 'output', 'thinking'] as const) totals[key] += more[key];
  totals.cost.usd += more.cost.usd;
  totals.cost.listUsd += more.cost.listUsd;
  if (more.cost.estimated) totals.cost.estimated = true;
  totals.cost.free ||= more.cost.free;
  totals.cost.unknown ||= more.cost.unknown;
}

export function tokensUsed(usage: Usage): number {
  return usage.input + usage.output + usage.thinking;
}

/** What `tokens` cost at the rate that `rateOf` picks from a turn's price: 0 if it was free, missing if unknown. */
export function priceAt(
  turn: PricedInput,
  tokens: number,
  prices: PriceList,
  rateOf: (price: Price) => number,
): number | undefined {
  if (turn.costUsd === 0) return 0;
  const price = prices(turn.model, turn.usage?.input ?? turn.context);
  return price && (tokens * rateOf(price)) / 1e6;
}

/** The cost of `tokens` more input in a turn, at that turn's share of cached input. */
export function inputCost(turn: PricedInput, tokens: number, prices: PriceList): number | undefined {
  const cached = turn.usage?.input ? turn.usage.cached / turn.usage.input : 0;
  return priceAt(turn, tokens, prices, (price) => price.cached * cached + price.input * (1 - cached));
}

/** The value under a key, made on first use. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

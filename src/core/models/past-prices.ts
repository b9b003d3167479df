import type { Price } from '../types';
import { baseModelOf, LONG_PROMPT_TOKENS, priceOf } from './prices';

/** Models that are retired, or whose names are now answered by others: the price, and that of a long prompt. */
const RETIRED = new Map<string, [Price, Price?]>([
  ['gemini-2.0-flash', [{ input: 0.1, cached: 0.025, output: 0.4 }]],
  ['gemini-2.5-flash-lite', [{ input: 0.1, cached: 0.01, output: 0.4 }]],
  ['gemini-2.5-flash', [{ input: 0.3, cached: 0.03, output: 2.5 }]],
  [
    'gemini-2.5-pro',
    [
      { input: 1.25, cached: 0.125, output: 10 },
      { input: 2.5, cached: 0.25, output: 15 },
    ],
  ],
  [
    'gemini-3-pro-preview',
    [
      { input: 2, cached: 0.2, output: 12 },
      { input: 4, cached: 0.4, output: 18 },
    ],
  ],
]);

const INTRODUCTORY = {
  models: new Set(['gemini-3.6-flash', 'gemini-3.7-flash', 'gemini-3.8-flash']),
  until: Date.UTC(2027, 0, 1),
  price: { input: 0.75, cached: 0.075, output: 3.75 },
};

/** The list price that a request had when it was made, for usage that another program logged without a cost. */
export function pastPriceOf(
  model: string,
  inputTokens: number,
  at: number,
  overrides: Record<string, Price>,
): Price | undefined {
  const base = baseModelOf(model);
  if ([model, base].some((id) => Object.hasOwn(overrides, id))) return priceOf(model, inputTokens, overrides);
  if (at < INTRODUCTORY.until && INTRODUCTORY.models.has(base)) return INTRODUCTORY.price;
  const retired = RETIRED.get(base);
  if (retired) return (inputTokens > LONG_PROMPT_TOKENS && retired[1]) || retired[0];
  return priceOf(model, inputTokens, overrides);
}

import type { Price, Usage } from '../types';

/** The day on which the bundled prices were last checked. */
export const PRICES_DATE = '2026-12-31';

function price(input: number, cached: number, output: number): Price {
  return { input, cached, output };
}

const PRICES = new Map([
  ['gemini-helium', price(1.5, 0.075, 7.5)],
  ['gemini-4-hydrogen', price(1.5, 0.075, 7.5)],
  ['gemini-4-neon', price(3, 0.15, 15)],
  ['gemini-4-carbon', price(4, 0.2, 20)],
  ['gemini-4-argon', price(4, 0.2, 20)],
  ['gemini-3.8-flash', price(1.5, 0.15, 7.5)],
  ['gemini-3.7-flash', price(1.5, 0.15, 7.5)],
  ['gemini-3.6-flash', price(1.5, 0.15, 7.5)],
  ['gemini-3.5-flash', price(1.5, 0.15, 9)],
  ['gemini-3.5-flash-lite', price(0.3, 0.03, 2.5)],
  ['gemini-3.1-flash-lite', price(0.25, 0.025, 1.5)],
  ['gemini-3-flash-preview', price(0.5, 0.05, 3)],
  ['gemini-3.1-pro-preview', price(2, 0.2, 12)],
]);

export const LONG_PROMPT_TOKENS = 200_000;
const LONG_PROMPT_PRICES = new Map([['gemini-3.1-pro-preview', price(4, 0.4, 18)]]);

const highest = (rate: keyof Price) =>
  Math.max(...[...PRICES.values(), ...LONG_PROMPT_PRICES.values()].map((each) => each[rate]));

/** The highest rate of each kind that any known model has. */
export const DEAREST_PRICE = price(highest('input'), highest('cached'), highest('output'));

export const PRICED_MODELS = [...PRICES.keys()];

/** The name without a revision such as `-001`, or `-customtools`. Neither changes the price. */
export function baseModelOf(name: string): string {
  return name.replace(/(?:-\d{2,4})+$|-customtools$/, '');
}

/** An alias has the price of the model that last answered for it. */
export function priceOf(
  model: string,
  inputTokens: number,
  overrides: Record<string, Price>,
  aliases: Record<string, string> = {},
): Price | undefined {
  const names = Object.hasOwn(aliases, model) ? [model, aliases[model]!] : [model];
  for (const id of names.flatMap((name) => [name, baseModelOf(name)])) {
    if (Object.hasOwn(overrides, id)) return overrides[id];
    const found = (inputTokens > LONG_PROMPT_TOKENS && LONG_PROMPT_PRICES.get(id)) || PRICES.get(id);
    if (found) return found;
  }
  return undefined;
}

export function costOf(usage: Usage, { input, cached, output }: Price): number {
  const fresh = usage.input - usage.cached;
  return (fresh * input + usage.cached * cached + (usage.output + usage.thinking) * output) / 1e6;
}

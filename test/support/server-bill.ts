import type { Price } from '../../src/core/types';
import { priceOf } from '../../src/core/models/prices';
import type { GeminiServer } from '../gemini-server';

/** What the test server would charge for these requests, from its own counts, whether or not the reply arrived. */
export function billOf(requests: GeminiServer['requests'], prices: Record<string, Price> = {}): number {
  let usd = 0;
  for (const { model, usage } of requests) {
    if (!usage) continue;
    const count = (name: string) => Number(usage[name] ?? 0);
    const [input, cached] = [count('promptTokenCount'), count('cachedContentTokenCount')];
    const price = priceOf(model, input, prices)!;
    const output = count('candidatesTokenCount') + count('thoughtsTokenCount');
    usd += ((input - cached) * price.input + cached * price.cached + output * price.output) / 1e6;
  }
  return usd;
}

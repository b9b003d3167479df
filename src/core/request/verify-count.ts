import type { Limits } from '../models/limits';
import { expectedTokens, type Fitted } from './call';
import type { Sender } from './send-attempt';

/** Below this share of the budget, a request fits even if the model's vocabulary is not quite ours. */
const SAFE_SHARE = 0.85;
const SAMPLE_CHARACTERS = 200_000;

export function needsVerifiedCount(fitted: Fitted, limits: Limits): boolean {
  return !limits.calibrated && expectedTokens(fitted, limits) > limits.budget.tokens * SAFE_SHARE;
}

/**
 * Has the server count a sample of the request's text, which is free, in place of keeping a margin for models that
 * no recording covers. Without an answer, our own count stands.
 */
export async function verifyCount(
  { request }: Fitted,
  { model, counting }: Limits,
  { port, tokenizer, learned }: Sender,
  signal: AbortSignal,
): Promise<void> {
  const texts = request.contents.flatMap(({ parts }) => parts.flatMap((part) => part.text ?? []));
  const text = texts
    .join('\n')
    .slice(-SAMPLE_CHARACTERS)
    .replace(/^[\udc00-\udfff]/, '');
  const [server, [local = 0]] = await Promise.all([
    port.countTokens(model, [{ text }], signal),
    tokenizer.count([text]),
  ]);
  if (server) await learned.learnCount(model, { server, local: local + counting.perContent }, 1);
}

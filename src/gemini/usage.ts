import type { GenerateContentResponseUsageMetadata as Metadata } from '@google/genai';
import type { Usage } from '../core/types';

/** The counts of a stream so far. Each chunk restates them, and a gateway's last one may hold only zeros. */
export type Counts = Partial<Record<keyof Metadata, number>>;

export function countsIn(metadata: Metadata | undefined): Counts {
  const counts = Object.entries(metadata ?? {}).map(([name, value]) => [name, Number(value)] as const);
  return Object.fromEntries(counts.filter(([, count]) => Number.isSafeInteger(count) && count > 0));
}

/**
 * Google's total is prompt, candidates and thoughts together. Other servers count the thoughts among the
 * candidates, name no thoughts, or keep the cached tokens out of the prompt, and the total shows which.
 */
export function usageOf(counts: Counts, hasAnswer: boolean): Usage | undefined {
  const {
    cachedContentTokenCount: cached = 0,
    toolUsePromptTokenCount: toolUse = 0,
    totalTokenCount,
  } = counts;
  let {
    promptTokenCount: input = 0,
    candidatesTokenCount: output = 0,
    thoughtsTokenCount: thinking = 0,
  } = counts;
  const unexplained = totalTokenCount ? totalTokenCount - input - output - thinking - toolUse : 0;
  if (unexplained === -thinking && output >= thinking) output -= thinking;
  else if (unexplained > 0 && output === 0 && hasAnswer) output = unexplained;
  else if (unexplained > 0 && unexplained === cached) input += cached;
  else if (unexplained > 0) thinking += unexplained;
  // Figures that leave out the prompt or the answer would make the context look smaller than it is.
  const lacksAnswer = hasAnswer && output === 0 && !(thinking > 0 && totalTokenCount);
  if (!counts.promptTokenCount || lacksAnswer) return undefined;
  return { input, cached: Math.min(input, cached), output, thinking };
}

import { TokenManager } from '../context/token-manager';
import type { Budget, Meter, Thresholds } from '../types';

/** The meter of another program's conversation, of which only the size is known. */
export function agentMeter(model: string, budget: Budget, tokens: number, thresholds: Thresholds): Meter {
  return {
    model,
    budget,
    tokens,
    stable: tokens,
    measured: tokens,
    level: new TokenManager(budget.tokens, thresholds).getLevel(tokens),
    breakdown: {
      instructions: 0,
      summary: 0,
      pins: 0,
      messages: tokens,
      attachments: 0,
      toolResults: 0,
      draft: 0,
    },
    focusedTokens: 0,
    largest: [],
    compressible: 0,
    costUsd: 0,
    spentUsd: 0,
  };
}

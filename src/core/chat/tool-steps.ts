import type { Plan } from '../context/planner';
import type { Recall } from '../context/recall';
import type { ModelCatalogue } from '../models/catalogue';
import type { FileStore, TokenizerPort } from '../ports';
import { expectedTokens } from '../request/call';
import type { ToolContext } from '../tools/tool';
import type { DailyCap } from '../usage/daily-cap';
import { USUAL_REPLY_TOKENS } from '../usage/pricing';
import type { SendCost } from '../usage/send-cost';
import type { UsageHistory } from '../usage/usage-history';

const MOST_STEPS = { paid: 8, free: 3 };
/** The room for the results of one step's calls, in local tokens. */
const RESULTS = { share: 0.1, least: 250, most: 24_000 };

export function toolContextOf(
  { state, segments }: Plan,
  { library, recall }: { library: TokenizerPort & FileStore; recall: Recall },
  signal: AbortSignal,
): ToolContext {
  const attachments = [...new Set([...state.attached, ...state.focused].map(({ attachment }) => attachment))];
  const room = Math.max(RESULTS.least, Math.min(RESULTS.most, state.room.budget * RESULTS.share));
  return {
    history: state.history,
    attachments,
    segments,
    tokenizer: library,
    files: library,
    recall,
    sources: { files: [], messages: [] },
    room,
    signal,
  };
}

/** Whether a request may call tools, which commits the send to one more request after it. */
export async function mayCallTools(
  plan: Plan,
  steps: number,
  { usd: spentUsd = 0, allowedUsd }: SendCost,
  { catalogue, ledger, dailyCap }: { catalogue: ModelCatalogue; ledger: UsageHistory; dailyCap: DailyCap },
): Promise<boolean> {
  const { model } = plan.state.limits;
  const tokens = expectedTokens(plan, plan.state.limits);
  if (steps >= MOST_STEPS[(await catalogue.tier()) ?? 'paid']) return false;
  for (const { metric, per, limit, used } of await ledger.quotas(model)) {
    const size = metric === 'tokens' ? tokens : 1;
    // A send may take two minutes' quota, and half of what is left of the day's.
    if ((steps + 2) * size > (per === 'minute' ? 2 * limit : (limit - used) / 2 + steps * size)) return false;
  }
  const price = await catalogue.pricer();
  // Each step after the first repeats the one before it, so it is served from the cache.
  const step = (cached: number) => price(model, { input: tokens, cached, output: USUAL_REPLY_TOKENS }) ?? 0;
  const ahead = step(steps > 0 ? tokens : 0) + step(tokens);
  return ahead === 0 || (spentUsd + ahead <= allowedUsd && ahead <= (await dailyCap.leftToday()));
}

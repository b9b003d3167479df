import type { Plan } from '../context/planner';
import type { ModelCatalogue } from '../models/catalogue';
import { billableSizeOf, expectedTokens } from '../request/call';
import type { ToolContext } from '../tools/tool';
import { toServerTokens, type ServerTokens } from '../types';
import type { Allowance } from '../usage/allowance';
import { USUAL_REPLY_TOKENS } from '../usage/pricing';
import type { UsageLedger } from '../usage/usage-ledger';
import type { ChatParts } from './chat-parts';

const MOST_STEPS = { paid: 8, free: 3 };
/** The room for the results of one step's calls, in local tokens. */
const RESULTS = { share: 0.1, least: 250, most: 24_000 };

function resultRoomOf({ room }: Plan['state']): number {
  return Math.max(RESULTS.least, Math.min(RESULTS.most, room.budget * RESULTS.share));
}

/** The size of the request that would follow a tool step, in server tokens, with the step's calls and thoughts. */
export function tokensAfterStep(tokens: ServerTokens, state: Plan['state']): ServerTokens {
  return Math.min(
    state.limits.budget.tokens,
    tokens + toServerTokens(resultRoomOf(state), state.limits) + USUAL_REPLY_TOKENS,
  );
}

export async function toolContextOf(
  { state, segments }: Plan,
  { worker, recall, project, host }: Pick<ChatParts, 'worker' | 'recall' | 'project' | 'host'>,
  signal: AbortSignal,
): Promise<ToolContext> {
  const attachments = [...new Set([...state.attached, ...state.focused].map(({ attachment }) => attachment))];
  return {
    history: state.history,
    attachments: [...attachments, ...(await project.reach(state.project, attachments, signal))],
    segments,
    tokenizer: worker,
    files: worker,
    recall,
    findSymbol: host.findSymbol,
    sources: { files: [], messages: [] },
    room: resultRoomOf(state),
    signal,
  };
}

/** Whether a request may call tools, which commits the send to one more request after it. */
export async function mayCallTools(
  plan: Plan,
  steps: number,
  allowance: Allowance,
  { catalogue, ledger }: { catalogue: ModelCatalogue; ledger: UsageLedger },
): Promise<boolean> {
  const { model } = plan.state.limits;
  const tokens = expectedTokens(plan, plan.state.limits);
  if (steps >= MOST_STEPS[(await catalogue.tier()) ?? 'paid']) return false;
  for (const { metric, per, limit, used } of await ledger.quotas(model)) {
    const size = metric === 'tokens' ? tokens : 1;
    // A send may take two minutes' quota, and half of what is left of the day's.
    if ((steps + 2) * size > (per === 'minute' ? 2 * limit : (limit - used) / 2 + steps * size)) return false;
  }
  return allowance.coversToolStep(
    billableSizeOf(tokens, plan.state.limits),
    tokensAfterStep(tokens, plan.state),
    steps > 0,
  );
}

import { shownIn, type Desk, type Plan } from '../../context/planner';
import { runTool } from '../../context/tools';
import { USUAL_REPLY_TOKENS } from '../measuring';
import type { Limits } from '../../models/limits';
import type { Sent } from '../../request/call';
import type { Services } from '../../services';
import type { Part } from '../../types';

const MOST_STEPS = { paid: 8, free: 3 };
/** More calls than this in one step would leave each too little room to be of use. */
const MOST_CALLS = 8;
/** The room for the results of one step's calls, in local tokens. */
const RESULTS = { share: 0.1, least: 250, most: 8000 };

/** What one send has used so far. */
export interface Spending {
  steps: number;
  /** Missing once a request's price was unknown. */
  costUsd?: number;
  /** What the user has accepted for this send. */
  allowedUsd: number;
}

/** The results of a reply's calls, in their order. */
export async function runCalls(
  { fitted: { survey, slots }, reply }: Sent<Plan>,
  desk: Desk,
  signal: AbortSignal,
): Promise<Part[]> {
  const calls = reply.parts.flatMap(({ functionCall }) => functionCall ?? []);
  const attachments = new Set([...survey.placed, ...survey.focused].map(({ attachment }) => attachment));
  const reach = {
    ...desk,
    history: survey.subject.history,
    attachments: [...attachments],
    shown: shownIn(slots),
  };
  const total = Math.max(
    RESULTS.least,
    Math.min(RESULTS.most, survey.essentials.room.budget * RESULTS.share),
  );
  const room = total / Math.min(calls.length, MOST_CALLS);
  const results: Part[] = [];
  for (const [index, call] of calls.entries()) {
    results.push(await runTool(call, reach, index < MOST_CALLS ? room : 0, signal));
  }
  return results;
}

/** Whether a request may call tools, which commits the send to one more request after it. */
export async function mayCallTools(
  { accountant }: Services,
  { model }: Limits,
  tokens: number,
  spending: Spending,
): Promise<boolean> {
  const { steps, costUsd: spentUsd = 0, allowedUsd } = spending;
  if (steps >= MOST_STEPS[(await accountant.tier()) ?? 'paid']) return false;
  for (const { metric, per, limit, used } of await accountant.quotas(model)) {
    const size = metric === 'tokens' ? tokens : 1;
    // A send may take two minutes' quota, and half of what is left of the day's.
    if ((steps + 2) * size > (per === 'minute' ? 2 * limit : (limit - used) / 2 + steps * size)) return false;
  }
  const price = await accountant.pricer();
  // Each step after the first repeats the one before it, so it is served from the cache.
  const step = (cached: number) => price(model, { input: tokens, cached, output: USUAL_REPLY_TOKENS }) ?? 0;
  const ahead = step(steps > 0 ? tokens : 0) + step(tokens);
  return ahead === 0 || (spentUsd + ahead <= allowedUsd && ahead <= (await accountant.leftToday()));
}

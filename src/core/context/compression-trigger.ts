import { tokensOf } from '../util';
import { planCompression, type CompressionGoal, type CompressionPlan } from './compression';
import type { ContextState } from './context-state';
import { countContext } from './count-context';
import { LEAST_FOCUS_SHARE } from './read-modes';
import { wantedFocus } from './readings';

/** A compression that is not forced must free this share of the budget, or it would lose the cache for nothing. */
const LEAST_GAIN_SHARE = 0.1;

/** Whether the limit or the size will soon be different, so that it is worth neither a checkpoint nor a summary. */
export function isTemporary({ limits, steps, owner, isSmallerFallback = false }: ContextState): boolean {
  const inToolLoop = steps.latest !== steps.question;
  const afterRejection = limits.atMost !== undefined || limits.budget.bound === 'enforced';
  return afterRejection || isSmallerFallback || inToolLoop || !owner.storesHistory;
}

export function automaticGoal(state: ContextState): CompressionGoal {
  return { strategy: state.settings.compression.strategy, depth: isTemporary(state) ? 'shallow' : 'deep' };
}

/** The compression that sending would set off, if any. */
export function dueCompression(state: ContextState): CompressionPlan | undefined {
  const { room, stable, history, segments, question } = state;
  const { status, shouldCompress } = countContext(state);
  const leastFocus = Math.min(wantedFocus(state), (room.budget * LEAST_FOCUS_SHARE) / 3);
  if (stable + leastFocus > room.usable || status === 'LIMIT_EXCEEDED')
    return planCompression(state, automaticGoal(state));
  if (isTemporary(state) || history.undone || !shouldCompress) return undefined;

  const least = room.budget * LEAST_GAIN_SHARE;
  const said = tokensOf(segments.filter(({ message }) => message)) - question.tokens;
  const planned = planCompression(state, automaticGoal(state));
  return said >= least && stable - planned.stable >= least ? planned : undefined;
}

/** Where Compress Context aims by default, in local tokens. */
export function defaultTarget({ room, stable }: ContextState): number {
  return Math.floor(Math.min(room.budget * 0.4, stable / 2));
}

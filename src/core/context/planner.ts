import type { Clock, FileStore } from '../ports';
import type { Fitted } from '../request/call';
import type { LocalTokens, Summary } from '../types';
import type { Allowance } from '../usage/allowance';
import { sum, tokensOf } from '../util';
import { yieldToEventLoop } from '../util/yield';
import { CannotFit } from './cannot-fit';
import { finishCompression, type Compression, type SummaryNeed, type SummaryResult } from './compression';
import { dueCompression, isTemporary } from './compression-trigger';
import type { ContextState } from './context-state';
import { layOut } from './layout';
import { nameOfMedia } from './media-names';
import { fillLimit, readAttachments, type AttachedText } from './readings';
import type { Recall } from './recall';
import { recallPassages } from './recalled-passages';
import { contentsOf, type RequestSegment } from './segments';
import type { TokenCounter } from './token-counter';

/** How far planning goes. */
export interface PlanPolicy {
  /** Nothing is compressed, new attachments are counted but not read, and the request is not for sending. */
  estimates?: boolean;
  /** With this to pay for it, a summary that is not stored yet may be asked of the model. */
  summaryAllowance?: Allowance;
  /** The passages that an earlier step of this turn carried, which later steps keep while they fit. */
  recalled?: RequestSegment;
}

/** A conversation that Leeway does not store has neither `recall` nor `summaries`. */
export interface PlanSources {
  counter: TokenCounter;
  files: FileStore;
  clock: Clock;
  recall?: Recall;
  summaries?: {
    stored(need: SummaryNeed): Summary | undefined;
    obtain(need: SummaryNeed, allowance: Allowance, signal: AbortSignal): Promise<SummaryResult>;
  };
}

/** A request that fits, with the compression and the readings that made it fit. */
export interface Plan extends Fitted, Pick<AttachedText, 'newReadings' | 'unread' | 'unfocused'> {
  /** How things stood before any compression, and after. */
  before: ContextState;
  state: ContextState;
  segments: RequestSegment[];
  /** The size once all is read and compressed, in local tokens. */
  plannedTokens: LocalTokens;
  /** `lasting` is set unless a temporary limit forced it. */
  compression?: Compression & { lasting: boolean };
  /** A summary that the policy did not allow asking for. */
  missingSummary?: SummaryNeed;
  /** Of a summary that was made for this plan. */
  summaryCostUsd?: number;
  recalled?: RequestSegment;
}

/**
 * Plans a request that fits the limits, from the state that `inspectContext` found. It may ask a model for a summary,
 * but does without one if that fails. It rejects if what must be sent cannot fit.
 */
export async function planRequest(
  before: ContextState,
  policy: PlanPolicy,
  { counter, files, clock, recall, summaries }: PlanSources,
  signal: AbortSignal,
): Promise<Plan> {
  const { estimates } = policy;
  if (before.obstacle && !estimates) throw new CannotFit(before.obstacle);

  // 1. Compress the history, if that is due.
  const started = clock.now();
  await yieldToEventLoop();
  const due = dueCompression(before);
  await yieldToEventLoop();
  const stored = due?.need && summaries?.stored(due.need);
  const need = isTemporary(before) ? undefined : due?.need;
  const obtained =
    need && policy.summaryAllowance
      ? await summaries?.obtain(need, policy.summaryAllowance, signal)
      : undefined;
  const made =
    due && !estimates
      ? await finishCompression(due, obtained ?? { summary: stored }, clock.now() - started, counter)
      : undefined;
  const lasting = !isTemporary(before) && before.limits.budget.bound !== 'quota';
  const compression = made && made.state.stable < before.stable ? { ...made, lasting } : undefined;
  const state = compression?.state ?? before;

  // 2. Add what the model lacks of the attachments.
  const { readings, newReadings, stable, unread, unfocused, followsUp } = await readAttachments(
    state,
    files,
    { estimates, losesPrefix: due !== undefined, compressedTo: estimates ? due?.stable : undefined },
    signal,
  );
  const unchanged = newReadings.length === 0 && !followsUp;
  let { segments } = unchanged ? state : await layOut(state, readings, undefined, counter);

  // 3. Fill what is left with old passages that bear on the question.
  const { usable } = state.room;
  const used = stable + unfocused + tokensOf(segments.filter(({ flexible }) => flexible));
  let recalled =
    policy.recalled && !compression && used + policy.recalled.tokens <= usable ? policy.recalled : undefined;
  if (recall && !(estimates && due))
    recalled ??= await recallPassages(
      state,
      (followsUp ? usable : fillLimit(state, stable)) - used,
      recall,
      counter,
    );
  if (recalled) ({ segments } = await layOut(state, readings, recalled, counter));

  const { instructions, offersTools, owner, settings } = state;
  return {
    request: {
      system: instructions.text || undefined,
      contents: estimates ? [] : contentsOf(segments),
      tools: offersTools ? owner.tools : undefined,
      thinking: settings.thinkingLevel,
    },
    counted: instructions.tokens + (offersTools ? state.toolTokens : 0) + tokensOf(segments),
    thoughts: sum(segments, ({ thoughts }) => thoughts),
    // Another program's signatures bring back thoughts of an unknown size.
    isInexact:
      owner.trustsSignatures && segments.some(({ parts }) => parts.some((part) => part.thoughtSignature)),
    nameOf: (media) => nameOfMedia(media, segments, state.history),
    before,
    state,
    segments,
    plannedTokens: Math.min(used + (recalled?.tokens ?? 0), usable),
    compression,
    missingSummary: stored || obtained ? undefined : need,
    summaryCostUsd: stored ? undefined : obtained?.costUsd,
    newReadings,
    unread,
    unfocused,
    recalled,
  };
}

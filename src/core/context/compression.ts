import type { History } from '../transcript/history';
import {
  toServerTokens,
  type CompressionReport,
  type HistorySelection,
  type LocalTokens,
  type StrategyName,
  type Summary,
} from '../types';
import { phrase, type Wording } from '../util';
import { carriedReadings, readingTokens } from './carried-readings';
import { ContextCompressor, type Candidates } from './compressor';
import { applyChoices, type ContextState } from './context-state';
import type { CountedText } from './plan-input';
import { projectReadings } from './project-readings';
import { wholeTokens, type ContextAttachment } from './read-modes';
import { wantedFocus } from './readings';
import type { Step } from './steps';
import { STRATEGY } from './strategies';
import type { TokenCounter } from './token-counter';
import { withUserText } from './user-text';

/** Shares of the budget. */
const SHARE = {
  /** A checkpoint goes this far down, so that compression is rare and the cache keeps hitting in between. */
  checkpoint: 0.4,
  /** What earlier whole attachments may keep of that. */
  attachments: 0.25,
  /** What the history keeps when a large question or attachment has taken the rest. */
  history: 0.15,
  /** What the history may fill, however much a focus and recalled passages would like. */
  leastFill: 0.06,
  /** What the user's own lines in the summary may take. */
  userText: 0.25,
};

/** A target is crowded when what cannot go takes more than this share of it. */
const CROWDED = 0.75;

export interface CompressionGoal {
  strategy: StrategyName;
  /** `deep` makes room for many turns. `shallow` keeps all that it can, for a limit that will soon be gone. */
  depth: 'deep' | 'shallow';
  /** In local tokens, in place of the usual share. */
  targetTokens?: LocalTokens;
  focus?: string;
  favoured?: ReadonlySet<string>;
}

/** What a summary must cover and may take. */
export interface SummaryNeed {
  /** The history that the steps are of. */
  history: History;
  steps: readonly Step[];
  /** The position of the last message that must be covered. */
  through: number;
  /** The summary that is sent now, which the later span is merged into. */
  base?: Summary;
  room: number;
  method: 'rolling' | 'chunked';
  focus?: string;
}

export interface SummaryResult {
  summary?: Summary;
  costUsd?: number;
  /** Why the need was not met, as a sentence for the user. */
  problem?: Wording;
}

/** A compression worked out as far as it can be without a model. */
export interface CompressionPlan {
  state: ContextState;
  goal: CompressionGoal;
  compressor: ContextCompressor;
  candidates: Candidates;
  attached: ContextAttachment[];
  need?: SummaryNeed;
  /** The stable part afterwards, at most, in local tokens. */
  stable: LocalTokens;
}

export interface Compression {
  state: ContextState;
  selection: HistorySelection;
  report: CompressionReport;
  dropped: Step[];
  /** The labels of attachments that move from Whole to Focus. */
  moved: string[];
  summaryProblem?: Wording;
}

/** Moves earlier whole attachments to Focus, largest first, until the rest take at most `most`. */
function moveToFocus(attached: ContextAttachment[], most: number, focusTokens: number): ContextAttachment[] {
  const movable = attached
    .filter(
      (item) => item.mode === 'whole' && !item.isNew && !item.pinned && item.attachment.mode !== 'whole',
    )
    .sort((a, b) => b.scan.wholeTokens - a.scan.wholeTokens);
  let tokens = wholeTokens(movable);
  const moved = new Set<ContextAttachment>();
  for (const item of movable) {
    // A focus on less than it has room for would send all of it anyway.
    if (tokens <= most || item.scan.wholeTokens <= focusTokens) break;
    moved.add(item);
    tokens -= item.scan.wholeTokens;
  }
  return attached.map((item) => (moved.has(item) ? { ...item, mode: 'focus' } : item));
}

/** What the messages and the summary may take, beside what is `fixed` and the `focus` that is wanted. */
function roomForHistory(
  { room }: ContextState,
  goal: CompressionGoal,
  { target, fixed, focus }: Record<'target' | 'fixed' | 'focus', number>,
): { maxTokens: number; fillTokens: number } {
  const leastFill = room.budget * SHARE.leastFill;
  const free = room.fitted - fixed;
  if (free <= 0) {
    // What cannot go is above the fitted size already, so the history gets only a little of the rest.
    const rest = Math.max(0, Math.min(room.usable - fixed - focus, leastFill));
    return { maxTokens: Math.floor(rest), fillTokens: leastFill };
  }

  const recall = STRATEGY[goal.strategy].recallRoom(room.budget);
  // A deep compression leaves room for recalled passages by itself. Neither they nor a focus claim over half.
  const claimed = Math.min(focus, free / 2) + (goal.depth === 'shallow' ? Math.min(recall, free / 2) : 0);
  const crowded = goal.targetTokens === undefined && fixed > target * CROWDED;
  const wanted = Math.max(target - fixed, crowded ? room.budget * SHARE.history : 0);
  return {
    maxTokens: Math.floor(Math.min(wanted, free - claimed)),
    fillTokens: Math.max(free - focus - recall, leastFill),
  };
}

export function planCompression(state: ContextState, goal: CompressionGoal): CompressionPlan {
  const { settings, room, steps, caps } = state;
  const deep = goal.depth === 'deep';
  const target = goal.targetTokens ?? (deep ? room.budget * SHARE.checkpoint : room.fitted);
  const { focusTokens } = settings;
  const smallest = Math.min(focusTokens, room.budget * SHARE.attachments);
  const attached = deep
    ? moveToFocus(state.attached, target * (SHARE.attachments / SHARE.checkpoint), smallest)
    : state.attached;

  const [choices, through] = [{ ...state, attached }, steps.earlier.at(-1)?.end ?? -1];
  const carried = [...carriedReadings(choices, through), ...projectReadings(choices, through).all];
  const fixed =
    state.requiredTokens + wholeTokens(attached) + readingTokens(carried) + (userTextOf(state)?.tokens ?? 0);
  const focus = wholeTokens(attached) < wholeTokens(state.attached) ? focusTokens : wantedFocus(state);
  const { preserveRecent, summaryRatio } = settings.compression;
  const { favoured } = goal;
  const compressor = new ContextCompressor(goal.strategy, {
    ...roomForHistory(state, goal, { target, fixed, focus }),
    preserveRecent,
    summaryRatio,
    favoured,
  });
  const candidates = {
    steps: steps.earlier,
    caps,
    isRequired: (step: Step) => step.pinned || step === steps.question,
  };
  const { tokens, summary } = compressor.estimate(candidates);
  const method = STRATEGY[goal.strategy].summary;
  const base = state.selection?.summary;
  const need = summary &&
    method && { ...summary, history: state.history, steps: steps.earlier, base, method, focus: goal.focus };
  return {
    state,
    goal,
    compressor,
    candidates,
    attached,
    need,
    stable: fixed + tokens + (summary?.room ?? 0),
  };
}

/** What the user wrote in the summary is kept, unless it would take much of the budget. */
function userTextOf({ selection, room }: ContextState): CountedText | undefined {
  const userText = selection?.summary?.userText;
  return userText && userText.tokens <= room.budget * SHARE.userText ? userText : undefined;
}

function sizeOf({ segments, stable, limits }: ContextState): CompressionReport['before'] {
  const messages = segments.filter(({ message }) => message).length;
  return { messages, tokens: toServerTokens(stable, limits) };
}

/** Completes a plan with whatever summary could be had. Undefined when there is no history to select from. */
export async function finishCompression(
  { state, goal, compressor, candidates, attached, need }: CompressionPlan,
  summarised: SummaryResult,
  durationMs: number,
  counter: TokenCounter,
): Promise<Compression | undefined> {
  const last = candidates.steps.at(-1);
  if (!last) return undefined;
  // An older summary is better than none, although it does not reach as far.
  const written = [summarised.summary, need?.base].find(
    (candidate) => candidate && need && candidate.tokens <= need.room,
  );
  const { kept, dropped } = compressor.finish(candidates, written);
  const userText = userTextOf(state);
  const summary = userText
    ? await withUserText(written, userText, state.history.messages[0]!.id, counter)
    : written;
  const focused = attached.flatMap(({ mode, attachment }) => (mode === 'focus' ? [attachment.id] : []));
  const selection = { through: (last.results ?? last.message).id, kept, summary, focused };
  const after = await applyChoices({ ...state, selection, attached }, counter);
  const sizes = { before: sizeOf(state), after: sizeOf(after) };
  return {
    state: after,
    selection,
    report: {
      strategy: goal.strategy,
      ...sizes,
      ratio: sizes.after.tokens / Math.max(1, sizes.before.tokens),
      durationMs,
      costUsd: 'costUsd' in summarised ? summarised.costUsd : 0,
    },
    dropped,
    moved: attached.flatMap((item, index) => (item === state.attached[index] ? [] : [item.attachment.label])),
    summaryProblem:
      state.selection?.summary?.userText && !userText
        ? phrase('What you wrote in the summary is too long for this budget. It stays in the chat.')
        : summarised.problem,
  };
}

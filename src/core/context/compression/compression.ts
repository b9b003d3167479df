import { wholeTokens, type Placed } from '../modes';
import { wantedFocus } from '../readings';
import type { Ruler } from '../ruler';
import type { Step } from '../steps';
import { arrange, readingTokens, unreadableReadings, type Survey } from '../survey';
import type { CompressionReport, KeptHistory, StrategyName, Summary } from '../../types';
import { ContextCompressor, type Pool } from './compressor';
import { STRATEGY } from './strategies';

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
};

/** A target is crowded when what cannot go takes more than this share of it. */
const CROWDED = 0.75;

export interface Goal {
  strategy: StrategyName;
  /** `deep` makes room for many turns. `shallow` keeps all that it can, for a limit that will soon be gone. */
  depth: 'deep' | 'shallow';
  /** In local tokens, in place of the usual share. */
  targetTokens?: number;
  focus?: string;
  favoured?: ReadonlySet<string>;
}

/** What a summary must cover and may take. */
export interface SummaryNeed {
  steps: readonly Step[];
  /** The place of the last message that must be covered. */
  through: number;
  /** The summary that the view has now, which the later span is merged into. */
  base?: Summary;
  room: number;
  method: 'rolling' | 'chunked';
  focus?: string;
}

export interface Summarised {
  summary?: Summary;
  costUsd?: number;
  /** Why the need was not met, as a sentence for the user. */
  problem?: string;
}

/** A compression worked out as far as it can be without a model. */
export interface Sketch {
  survey: Survey;
  goal: Goal;
  compressor: ContextCompressor;
  pool: Pool;
  placed: Placed[];
  need?: SummaryNeed;
  /** The stable part afterwards, at most, in local tokens. */
  stable: number;
}

export interface Compression {
  survey: Survey;
  selection: KeptHistory;
  report: CompressionReport;
  dropped: Step[];
  /** The labels of attachments that move from Whole to Focus. */
  moved: string[];
  summaryProblem?: string;
}

/** Moves earlier whole attachments to Focus, largest first, until the rest take at most `most`. */
function moveToFocus(placed: Placed[], most: number, focusTokens: number): Placed[] {
  const movable = placed
    .filter(
      (item) => item.mode === 'whole' && !item.isNew && !item.pinned && item.attachment.mode !== 'whole',
    )
    .sort((a, b) => b.scan.wholeTokens - a.scan.wholeTokens);
  let tokens = wholeTokens(movable);
  const moved = new Set<Placed>();
  for (const item of movable) {
    // A focus on less than it has room for would send all of it anyway.
    if (tokens <= most || item.scan.wholeTokens <= focusTokens) break;
    moved.add(item);
    tokens -= item.scan.wholeTokens;
  }
  return placed.map((item) => (moved.has(item) ? { ...item, mode: 'focus' } : item));
}

/** What the messages and the summary may take, beside what is `fixed` and the `focus` that is wanted. */
function roomForHistory(
  { essentials: { room }, subject }: Survey,
  goal: Goal,
  { target, fixed, focus }: Record<'target' | 'fixed' | 'focus', number>,
): { maxTokens: number; fillTokens: number } {
  const leastFill = room.budget * SHARE.leastFill;
  const free = room.fitted - fixed;
  if (free <= 0) {
    // What cannot go is above the fitted size already, so the history gets a sliver of the rest.
    const sliver = Math.max(0, Math.min(room.usable - fixed - focus, leastFill));
    return { maxTokens: Math.floor(sliver), fillTokens: leastFill };
  }

  const recall = subject.foreign ? 0 : STRATEGY[goal.strategy].recallRoom(room.budget);
  // A deep compression leaves room for recalled passages by itself. Neither they nor a focus claim over half.
  const claimed = Math.min(focus, free / 2) + (goal.depth === 'shallow' ? Math.min(recall, free / 2) : 0);
  const crowded = goal.targetTokens === undefined && fixed > target * CROWDED;
  const wanted = Math.max(target - fixed, crowded ? room.budget * SHARE.history : 0);
  return {
    maxTokens: Math.floor(Math.min(wanted, free - claimed)),
    fillTokens: Math.max(free - focus - recall, leastFill),
  };
}

export function sketchCompression(survey: Survey, goal: Goal): Sketch {
  const { subject, essentials } = survey;
  const { room, steps, rooms } = essentials;
  const deep = goal.depth === 'deep';
  const target = goal.targetTokens ?? (deep ? room.budget * SHARE.checkpoint : room.fitted);
  const { focusTokens } = subject.settings;
  const smallest = Math.min(focusTokens, room.budget * SHARE.attachments);
  const placed = deep
    ? moveToFocus(survey.placed, target * (SHARE.attachments / SHARE.checkpoint), smallest)
    : survey.placed;

  const unreadable = unreadableReadings({ ...survey, placed }, steps.earlier.at(-1)?.end ?? -1);
  const fixed = essentials.tokens + wholeTokens(placed) + readingTokens(unreadable);
  const focus = wholeTokens(placed) < wholeTokens(survey.placed) ? focusTokens : wantedFocus(survey);
  const { preserveRecent, summaryRatio } = subject.settings.compression;
  const { favoured } = goal;
  const compressor = new ContextCompressor(goal.strategy, {
    ...roomForHistory(survey, goal, { target, fixed, focus }),
    preserveRecent,
    summaryRatio,
    favoured,
  });
  const pool = {
    steps: steps.earlier,
    caps: rooms,
    granted: (step: Step) => step.pinned || step === steps.question,
  };
  const { tokens, summary } = compressor.choose(pool);
  const method = STRATEGY[goal.strategy].summary;
  const base = survey.selection?.summary;
  const need = summary && method && { ...summary, steps: steps.earlier, base, method, focus: goal.focus };
  return { survey, goal, compressor, pool, placed, need, stable: fixed + tokens + (summary?.room ?? 0) };
}

function sizeOf({ view, stable, limits }: Survey): CompressionReport['before'] {
  const messages = view.slots.filter(({ message }) => message).length;
  return { messages, tokens: Math.round(stable * limits.scale) };
}

/** Completes a sketch with whatever summary could be had. Undefined when there is no history to select from. */
export async function finishCompression(
  { survey, goal, compressor, pool, placed, need }: Sketch,
  summarised: Summarised,
  durationMs: number,
  ruler: Ruler,
): Promise<Compression | undefined> {
  const last = pool.steps.at(-1);
  if (!last) return undefined;
  // An older summary is better than none, although it does not reach as far.
  const summary = [summarised.summary, need?.base].find(
    (candidate) => candidate && need && candidate.tokens <= need.room,
  );
  const { kept, dropped } = compressor.settle(pool, summary);
  const focused = placed.flatMap(({ mode, attachment }) => (mode === 'focus' ? [attachment.id] : []));
  const selection = { through: (last.results ?? last.message).id, kept, summary, focused };
  const after = await arrange({ ...survey, selection, placed }, ruler);
  const sizes = { before: sizeOf(survey), after: sizeOf(after) };
  return {
    survey: after,
    selection,
    report: {
      strategy: goal.strategy,
      ...sizes,
      ratio: sizes.after.tokens / Math.max(1, sizes.before.tokens),
      durationMs,
      costUsd: 'costUsd' in summarised ? summarised.costUsd : 0,
    },
    dropped,
    moved: placed.flatMap((item, index) => (item === survey.placed[index] ? [] : [item.attachment.label])),
    summaryProblem: summarised.problem,
  };
}

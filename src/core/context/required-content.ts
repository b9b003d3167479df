import { declarationsText } from '../models/counting';
import { roomOf, type Limits, type Room } from '../models/limits';
import { toLocalTokens, type LocalTokens, type Message, type RawNotice } from '../types';
import { sum } from '../util';
import { describeObstacle } from './cannot-fit';
import { pasteId, type PlanInput } from './plan-input';
import { FILLER, FINDINGS_HEADING, GAP_NOTE } from './prompts';
import { isPinnedWhole } from './read-modes';
import { stepsOf, stubbedTokens, stubTokens, thoughtsIn, type Step, type Steps } from './steps';
import type { TokenCounter } from './token-counter';

/** In a smaller budget, tool results would have no room. */
const LEAST_BUDGET_FOR_TOOLS = 3000;
/** A question of this size is never cut, and a longer one keeps at least this much. */
const LEAST_QUESTION = 100;
const ABRIDGED_QUESTION = { tokens: 4000, share: 0.2 };
/** What the results of the last tool step may take of the room that is left, when they must be cut. */
const CUT_RESULTS_SHARE = 0.6;
/** An earlier message that was once too long goes whole again only if it takes less than this of the budget. */
const RETURNING_PASTE_SHARE = 0.4;

/** What every request must carry, however much is compressed, and the room that it has to fit in. */
export interface RequiredContent {
  room: Room;
  steps: Steps;
  question: Message;
  /** Of the tool declarations; 0 if none can be offered. */
  toolTokens: LocalTokens;
  /** Instructions, tools, notes, findings, pinned messages, the question and the last tool step. */
  requiredTokens: LocalTokens;
  /** The sizes that some messages are cut to, whatever else is kept. */
  caps: Map<string, number>;
  /** Messages that keep only their start and end, and whose bulk is treated as an attachment. */
  pastes: Message[];
  /** The last tool step goes without its signature, as there is no room for the thoughts that it would bring back. */
  dropsLastSignature: boolean;
  /** Why even this does not fit. */
  obstacle?: RawNotice;
}

export async function findRequiredContent(
  input: PlanInput,
  limits: Limits,
  counter: TokenCounter,
): Promise<RequiredContent> {
  const { history, instructions, scans, owner, findings } = input;
  const steps = stepsOf(history);
  const { question, latest } = steps;
  const hasTools =
    owner.tools.length > 0 && (owner.alwaysOffersTools || limits.budget.tokens >= LEAST_BUDGET_FOR_TOOLS);
  const toolTokens = hasTools ? await counter.count(declarationsText(owner.tools)) : 0;
  const notes =
    (await counter.count(GAP_NOTE)) + 2 * (await counter.count(FILLER)) + (input.changedFiles?.tokens ?? 0);
  const found = findings ? findings.tokens + (await counter.count(FINDINGS_HEADING)) : 0;
  const pins = sum(steps.earlier, (step) => (step.pinned && step !== question ? step.tokens : 0));
  const pinnedFiles = sum(scans, ([id, scan]) =>
    isPinnedWhole(id, history, question.message.id) ? scan.wholeTokens : 0,
  );
  const fixed = instructions.tokens + toolTokens + notes + found + pins + pinnedFiles;
  const leastStep = latest === question ? 0 : smallestSize(latest);
  const least = fixed + leastStep + Math.min(question.tokens, LEAST_QUESTION);
  const room = roomOf(limits, least);

  const share = (room.fitted - fixed - leastStep) * ABRIDGED_QUESTION.share;
  const abridgedRoom = Math.max(LEAST_QUESTION, Math.floor(Math.min(ABRIDGED_QUESTION.tokens, share)));
  const wasTooLong = (step: Step) =>
    step.tokens > room.budget * RETURNING_PASTE_SHARE &&
    step !== question &&
    !step.pinned &&
    history.everFocused.has(pasteId(step.message));
  const tooLong = steps.earlier.filter(wasTooLong);
  if (fixed + leastStep + question.tokens > room.usable) tooLong.push(question);
  const pastes = tooLong.flatMap(({ tokens, message }) => (tokens > abridgedRoom ? message : []));
  const caps = new Map(pastes.map(({ id }) => [id, abridgedRoom]));

  let tokens = fixed + (caps.get(question.message.id) ?? question.tokens);
  if (latest !== question) {
    const cut = Math.max(leastStep, Math.floor((room.fitted - tokens) * CUT_RESULTS_SHARE));
    const size = tokens + latest.tokens <= room.usable ? latest.tokens : Math.min(latest.tokens, cut);
    const results = latest.results ?? latest.message;
    if (size < latest.tokens) caps.set(results.id, size - (latest.tokens - results.tokens));
    tokens += size;
  }
  const thoughts = Math.ceil(toLocalTokens(thoughtsIn(latest.message, limits, true), limits));
  const dropsLastSignature = thoughts > 0 && tokens + thoughts > room.usable;
  if (!dropsLastSignature) tokens += thoughts;

  const sizes = { least, pins: pins + pinnedFiles, call: leastStep, given: instructions.tokens + toolTokens };
  return {
    room,
    steps,
    question: question.message,
    toolTokens,
    requiredTokens: tokens - pinnedFiles,
    caps,
    pastes,
    dropsLastSignature,
    obstacle: least > room.usable ? describeObstacle(input, limits, sizes) : undefined,
  };
}

/** Of a tool step, or of results that have no call. */
function smallestSize(step: Step): number {
  return step.results ? stubbedTokens(step) : Math.min(step.tokens, stubTokens(step.message));
}

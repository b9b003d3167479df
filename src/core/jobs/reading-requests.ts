import { CannotFit } from '../context/cannot-fit';
import { questionText, type ContextState } from '../context/context-state';
import type { ContextAttachment } from '../context/read-modes';
import { plainTextOf } from '../context/token-counter';
import { roomOf, type Limits } from '../models/limits';
import type { TokenizerPort } from '../ports';
import type { Fitted } from '../request/call';
import { textOf, type Part } from '../types';
import { formatCount, phrase, sum } from '../util';
import { hashOf } from '../util/hash';

/** What the question, and the exchange before it, may take of each request. */
const QUESTION_SHARE = 0.4;
const CONTEXT = { share: 0.012, most: 2000 };
/** What the instructions add to each request, at most. */
const FRAME_TOKENS = 200;
const PART = { share: 1 / 16, least: 200_000 };

/** A question for which attachments are read in full. */
export interface ReadingTask {
  /** Names the question at its position in the chat. No budget bears on it, so a paused reading is always found. */
  id: string;
  question: string;
  /** The exchange before the question, to make sense of it. */
  context: string;
  attachments: ContextAttachment[];
  /** The shown paths of files that earlier parts may have read, and that are hidden now. */
  hidden: ReadonlySet<string>;
}

export function readingTaskOf(state: ContextState): ReadingTask | undefined {
  const attachments = state.attached.filter(({ mode }) => mode === 'everything');
  if (attachments.length === 0) return undefined;
  const { earlier, question } = state.steps;
  const { withheld } = state.history;
  const before = earlier.filter((step) => step.end < question.end && !step.results).slice(-2);
  return {
    id: hashOf(
      textOf(question.message.parts),
      ...before.map(({ message: { id } }) => withheld?.changed.get(id) ?? id),
    ),
    question: questionText(state),
    context: before.map(({ message }) => `${message.role}: ${plainTextOf(message)}\n`).join(''),
    attachments,
    hidden: withheld?.files ?? new Set(),
  };
}

/**
 * The most that one part of an input may hold. The part under way when a reading is cut off is paid for
 * twice, so a large input goes in enough parts to keep that to a few percent.
 */
export function largestPart(total: number, room: number): number {
  return total <= room ? room : Math.min(room, Math.max(PART.least, Math.ceil(total * PART.share)));
}

/** How many requests it takes to read `tokens` of a `total`, and how much of the question each repeats. */
export function partsNeeded(
  tokens: number,
  question: number,
  limits: Limits,
  total = tokens,
): { parts: number; repeated: number } {
  const { fitted } = roomOf(limits);
  const repeated = Math.min(question, fitted * QUESTION_SHARE);
  const part = largestPart(total, Math.max(1, fitted - repeated - FRAME_TOKENS));
  return { parts: Math.max(1, Math.ceil(tokens / part)), repeated };
}

/** A request that ends with the task's question, and the room that it leaves for material. */
export async function frameQuestion(
  task: ReadingTask,
  system: string,
  limits: Limits,
  tokenizer: TokenizerPort,
) {
  const { fitted } = roomOf(limits);
  const question = await tokenizer.abridge(task.question, Math.floor(fitted * QUESTION_SHARE));
  const context = await tokenizer.abridge(
    task.context,
    Math.min(CONTEXT.most, Math.ceil(fitted * CONTEXT.share)),
  );
  const closing = `[The question]\n${question.text}${context.text && `\n\n[It follows this exchange]\n${context.text}`}`;
  const framing = sum(await tokenizer.count([system, closing]), (count) => count);
  if (fitted - framing < FRAME_TOKENS) throw tooLittleRoom(limits);
  return {
    room: fitted - framing,
    cutsQuestion: question.text !== task.question,
    fill: (parts: Part[], tokens: number): Fitted => ({
      request: { system, contents: [{ role: 'user', parts: [...parts, { text: closing }] }] },
      counted: framing + tokens,
      thoughts: 0,
    }),
  };
}

export function tooLittleRoom({ budget }: Limits): CannotFit {
  const text = phrase(
    'The budget of {0} tokens leaves too little room for this step of the reading.',
    formatCount(budget.tokens),
  );
  return new CannotFit({ level: 'error', text, actions: [{ kind: 'retry' }] });
}

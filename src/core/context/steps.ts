import { TOOL_PART_TOKENS } from '../models/counting';
import type { Limits } from '../models/limits';
import { hasCalls, isExcluded, isQuestion, type History } from '../transcript/history';
import type { LocalTokens, Message, Part } from '../types';
import { sum } from '../util';

const STUB_TOKENS = 20 + TOOL_PART_TOKENS;

/** What stays or goes as one: a message, or a tool call with its results. */
export interface Step {
  message: Message;
  results?: Message;
  /** The position of its last message in the history. */
  end: number;
  tokens: LocalTokens;
  pinned: boolean;
}

/** The steps that a request may draw on, and the two that it cannot do without. */
export interface Steps {
  /** All but `latest`. When tool steps have followed the question, it is among these. */
  earlier: Step[];
  question: Step;
  /** The question, or the last tool step after it. */
  latest: Step;
}

function keysOf(parts: Part[], kind: 'functionCall' | 'functionResponse'): string {
  return JSON.stringify(parts.flatMap((part) => (part[kind] ? [[part[kind].name, part[kind].id]] : [])));
}

function answers(results: Message, calls: Message): boolean {
  if (calls.role !== 'model' || results.role !== 'user' || !hasCalls(calls)) return false;
  return keysOf(calls.parts, 'functionCall') === keysOf(results.parts, 'functionResponse');
}

/** The history must hold a question. Unfinished replies after the last one are being replaced, and are no step. */
export function stepsOf(history: History): Steps {
  const { messages, marks } = history;
  const asked = messages.findLast(isQuestion);
  const steps: Step[] = [];
  let question: Step | undefined;
  for (let position = 0; position < messages.length; position++) {
    const message = messages[position] as Message;
    const next = messages[position + 1];
    const results = next && answers(next, message) ? next : undefined;
    if (results) position++;
    if (message !== asked && isExcluded(history, message.id)) continue;
    const tokens = message.tokens + (results?.tokens ?? 0);
    steps.push({ message, results, end: position, tokens, pinned: marks.get(message.id) === 'pinned' });
    if (message === asked) question = steps.at(-1);
  }
  if (!question) throw new Error('A request needs a question.');
  let latest = steps.pop() ?? question;
  while (latest !== question && !latest.results && latest.message.role === 'model') {
    latest = steps.pop() ?? question;
  }
  return { earlier: steps, question, latest };
}

export function messagesIn(steps: readonly Step[]): Message[] {
  return steps.flatMap(({ message, results }) => (results ? [message, results] : message));
}

/** The thoughts that come back with a message's signatures, in server tokens. `inTurn`: it follows the last question. */
export function thoughtsIn({ reply, parts }: Message, { model, counting }: Limits, inTurn: boolean): number {
  const counts = counting.thoughts === 'all' || (counting.thoughts === 'turn' && inTurn);
  const replayed = counts && reply?.model === model && parts.some((part) => part.thoughtSignature);
  return replayed ? (reply.usage?.thinking ?? 0) : 0;
}

/** The most that a message of tool results takes with stubs in their place. */
export function stubTokens({ parts }: Message): number {
  return sum(parts, (part) => STUB_TOKENS + (part.functionResponse?.name.length ?? 0));
}

/** What a tool step takes with its results stubbed out. */
export function stubbedTokens({ message, results, tokens }: Step): number {
  return results ? Math.min(tokens, message.tokens + stubTokens(results)) : tokens;
}

import type { Limits } from '../models/limits';
import { hasCalls, hasResults } from '../transcript/history';
import { mediaBytesOf, type HistorySelection, type Message, type Part, type Reading } from '../types';
import { sum } from '../util';
import { forEachWithPauses, yieldToEventLoop } from '../util/yield';
import type { PlanInput } from './plan-input';
import { FILLER, FINDINGS_HEADING, GAP_NOTE, SUMMARY_HEADING } from './prompts';
import type { RequiredContent } from './required-content';
import {
  excerptBytes,
  headedSegment,
  noteSegment,
  partsIn,
  readingSegment,
  type PartForm,
  type RequestSegment,
} from './segments';
import { thoughtsIn, type Step } from './steps';
import type { TokenCounter } from './token-counter';

export interface LayoutInput extends PlanInput, RequiredContent {
  limits: Limits;
  /** What a compression kept of the older messages. */
  selection?: HistorySelection;
  /** A note on the text that is no longer as its files are. */
  outdated?: string;
}

export interface Layout {
  segments: RequestSegment[];
  /** Some earlier message is missing or cut. */
  hasGap: boolean;
}

/**
 * Puts messages, attached text and notes in the order in which they are sent. The result is valid for Gemini: it
 * starts and ends with the user, and calls stay with their results.
 */
export async function layOut(
  input: LayoutInput,
  readings: readonly Reading[],
  recalled: RequestSegment | undefined,
  counter: TokenCounter,
): Promise<Layout> {
  const { history, limits, steps, selection, findings } = input;
  await yieldToEventLoop();
  const through = history.positions.indexOf(selection?.through);
  const attachedBytes = sum(readings, ({ excerpts }) => excerptBytes(excerpts));
  const { shown, rooms, hasGap } = chooseSteps(
    input,
    through,
    Math.max(0, limits.mediaBytes - attachedBytes),
  );
  await yieldToEventLoop();
  const fillerTokens = await counter.count(FILLER);
  const cuts = new Map(
    await Promise.all(
      [...rooms].map(async ([message, room]) => [message, await counter.shorten(message, room)] as const),
    ),
  );
  const positionOf = ({ reading }: RequestSegment) => history.positions.indexOf(reading?.question);
  const attachedText = await Promise.all(
    readings.filter(({ excerpts }) => excerpts.length > 0).map((reading) => readingSegment(reading, counter)),
  );
  attachedText.sort((a, b) => positionOf(a) - positionOf(b)).reverse();
  const found = findings && (await headedSegment(FINDINGS_HEADING, findings, 'attachments', counter));
  const warning = input.outdated
    ? noteSegment(input.outdated, await counter.count(input.outdated), 'attachments')
    : undefined;
  let preamble = hasGap ? await preambleOf(selection, counter) : [];

  const segments: RequestSegment[] = [];
  // A segment that opens a `Content` carries the token for it, and the first one that of the instruction too.
  const push = (segment: RequestSegment) => {
    const last = segments.at(-1);
    const opened = last ? Number(last.role !== segment.role) : input.instructions.text ? 2 : 1;
    segments.push({ ...segment, tokens: segment.tokens + opened * limits.counting.perContent });
  };
  const add = (segment: RequestSegment | undefined) => {
    if (!segment?.parts.length) return;
    const last = segments.at(-1);
    // Nothing may follow results in their turn, and no request may open with the model.
    if (last ? segment.role === 'user' && hasResults(last) : segment.role === 'model')
      push(noteSegment(FILLER, fillerTokens, 'messages', last ? 'model' : 'user'));
    push(segment);
  };
  const addMessage = (message: Message, step: Step) => {
    const form = formOf(step, input, through);
    const cut = cuts.get(message);
    const parts = partsIn(form, (cut ?? message).parts);
    add({
      role: message.role,
      parts: message === step.results ? resultsLast(parts) : parts,
      tokens: (cut ?? message).tokens,
      thoughts: form === 'signed' && !cut ? thoughtsIn(message, limits, step.end > steps.question.end) : 0,
      category: step.results ? 'toolResults' : step.pinned ? 'pins' : 'messages',
      message,
      abridged: cut !== undefined,
    });
  };

  await forEachWithPauses(shown, (step) => {
    if (segments.length > 0 || step === steps.question) {
      preamble.forEach(add);
      preamble = [];
    }
    while (attachedText.length > 0 && positionOf(attachedText.at(-1) as RequestSegment) <= step.end)
      add(attachedText.pop());
    if (step === steps.question) [found, recalled, warning].forEach(add);
    addMessage(step.message, step);
    if (step.results) addMessage(step.results, step);
  });
  await yieldToEventLoop();
  return { segments, hasGap };
}

/** The steps that are sent, and the room of each message that is cut. The newest messages' media gets `mediaBytes` first. */
function chooseSteps({ steps, selection, caps }: LayoutInput, through: number, mediaBytes: number) {
  const kept = new Map(selection?.kept.map(({ id, room }) => [id, room]));
  const shown = steps.earlier.filter(
    (step) => step.end > through || step.pinned || step === steps.question || kept.has(step.message.id),
  );
  const missing = shown.length < steps.earlier.length;
  shown.push(steps.latest);

  const rooms = new Map<Message, number>();
  let mediaLeft = mediaBytes;
  for (const step of shown.toReversed()) {
    const message = step.results ?? step.message;
    const selected = step.pinned || step === steps.question ? undefined : kept.get(step.message.id);
    const room = Math.min(selected ?? Infinity, caps.get(message.id) ?? Infinity);
    const bytes = mediaBytesOf(message.parts);
    if (room < message.tokens) rooms.set(message, room);
    else if (bytes > mediaLeft) rooms.set(message, message.tokens);
    else mediaLeft -= bytes;
  }
  const cut = shown.some((step) => step !== steps.latest && rooms.has(step.results ?? step.message));
  return { shown, rooms, hasGap: missing || cut };
}

function formOf(step: Step, input: LayoutInput, through: number): PartForm {
  const { history, limits, owner, steps, dropsLastSignature } = input;
  if (limits.plainHistory || step.end < history.repairedBefore) return 'plain';
  // A call with no results, or results with no call, would have the whole request rejected.
  if (!step.results && (hasCalls(step.message) || hasResults(step.message))) return 'plain';
  const own = step.message.reply ? step.message.reply.model === limits.model : owner.trustsSignatures;
  return own && step.end > through && !(dropsLastSignature && step === steps.latest) ? 'signed' : 'unsigned';
}

/** Gemini takes no text after the results in their turn. */
function resultsLast(parts: Part[]): Part[] {
  return parts.toSorted((a, b) => Number('functionResponse' in a) - Number('functionResponse' in b));
}

/** Follows the opening request: the note of what is missing, and the summary. */
async function preambleOf(
  selection: HistorySelection | undefined,
  counter: TokenCounter,
): Promise<RequestSegment[]> {
  const note = noteSegment(GAP_NOTE, await counter.count(GAP_NOTE), 'messages');
  const summary = selection?.summary;
  return summary?.text ? [note, await headedSegment(SUMMARY_HEADING, summary, 'summary', counter)] : [note];
}

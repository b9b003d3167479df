import { hasCalls, hasResults } from '../transcript/history';
import { mediaBytesOf, type KeptHistory, type Message, type Part, type Reading } from '../types';
import { tokensOf } from '../util';
import { breathe } from './breathe';
import { FILLER, FOCUS_HEADING, GAP_NOTE, SUMMARY_HEADING } from './prompts';
import type { Ruler } from './ruler';
import { noteSlot, partsIn, type PartForm, type Slot } from './slots';
import { thoughtsIn, type Step, type Steps } from './steps';
import type { Subject } from './subject';

/** The choices that make one view of a history. */
interface Arrangement {
  model: string;
  steps: Steps;
  selection?: KeptHistory;
  /** Messages that must be cut to a size whatever the selection says. */
  rooms: ReadonlyMap<string, number>;
  unsignedTail: boolean;
  readings: readonly Reading[];
  /** What goes just before the question, and with no later one. */
  extras: readonly Slot[];
  /** What the messages' own media may take, newest first. */
  mediaBytes: number;
}

export interface View {
  slots: Slot[];
  /** Some earlier message is missing or cut. */
  hasGap: boolean;
}

const readingParts = new WeakMap<Reading, Part[]>();

/** Joins the excerpts into as few parts as their media allows. */
function partsOfReading(reading: Reading): Part[] {
  const parts: Part[] = [];
  let text = reading.mode === 'focus' ? FOCUS_HEADING : '';
  for (const excerpt of reading.excerpts) {
    text += excerpt.text;
    if (!excerpt.media) continue;
    parts.push({ text }, { inlineData: excerpt.media });
    text = '';
  }
  return text ? [...parts, { text }] : parts;
}

async function readingSlot(reading: Reading, ruler: Ruler): Promise<Slot> {
  const parts = readingParts.get(reading) ?? partsOfReading(reading);
  readingParts.set(reading, parts);
  const flexible = reading.mode === 'focus';
  const tokens = tokensOf(reading.excerpts) + (flexible ? await ruler.count(FOCUS_HEADING) : 0);
  return { role: 'user', parts, tokens, thoughts: 0, category: 'attachments', flexible, reading };
}

/** The steps that a view carries, and the room of each message that it cuts. */
function choose(subject: Subject, { steps, selection, rooms: forced, mediaBytes }: Arrangement) {
  const through = selection ? (subject.history.places.get(selection.through) ?? -1) : -1;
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
    const room = Math.min(selected ?? Infinity, forced.get(message.id) ?? Infinity);
    const bytes = mediaBytesOf(message.parts);
    if (room < message.tokens) rooms.set(message, room);
    else if (bytes > mediaLeft) rooms.set(message, message.tokens);
    else mediaLeft -= bytes;
  }
  const cut = shown.some((step) => step !== steps.latest && rooms.has(step.results ?? step.message));
  return { shown, rooms, through, hasGap: missing || cut };
}

function formOf(step: Step, { history, foreign }: Subject, model: string, maySign: boolean): PartForm {
  if (step.end < history.repairedBefore) return 'plain';
  const own = step.message.reply ? step.message.reply.model === model : foreign !== undefined;
  // A call with no results, or results with no call, would have the whole request rejected.
  if (!step.results && (hasCalls(step.message) || hasResults(step.message))) return 'plain';
  return own && maySign ? 'signed' : 'unsigned';
}

/** Gemini takes no text after the results in their turn. */
function resultsLast(parts: Part[]): Part[] {
  return parts.toSorted((a, b) => Number('functionResponse' in a) - Number('functionResponse' in b));
}

/** Lays out a view that is valid for Gemini: it starts and ends with the user, and calls stay with their results. */
export async function layOut(subject: Subject, arrangement: Arrangement, ruler: Ruler): Promise<View> {
  const { model, steps, selection, extras, unsignedTail } = arrangement;
  const { shown, rooms, through, hasGap } = choose(subject, arrangement);
  await breathe(subject.history);
  const fillerTokens = await ruler.count(FILLER);
  const cuts = new Map(
    await Promise.all(
      [...rooms].map(async ([message, room]) => [message, await ruler.shorten(message, room)] as const),
    ),
  );
  const placeOf = ({ reading }: Slot) => subject.history.places.get(reading?.question ?? '') ?? 0;
  const readings = await Promise.all(
    arrangement.readings
      .filter(({ excerpts }) => excerpts.length > 0)
      .map((reading) => readingSlot(reading, ruler)),
  );
  readings.sort((a, b) => placeOf(a) - placeOf(b)).reverse();
  let preamble = hasGap ? await preambleOf(selection, ruler) : [];

  const slots: Slot[] = [];
  const add = (slot: Slot) => {
    if (slot.parts.length === 0) return;
    const last = slots.at(-1);
    // Nothing may follow results in their turn, and no request may open with the model.
    if (
      last ? slot.role === 'user' && last.parts.some((part) => part.functionResponse) : slot.role === 'model'
    ) {
      slots.push(noteSlot(FILLER, fillerTokens, 'messages', last ? 'model' : 'user'));
    }
    slots.push(slot);
  };
  const addMessage = (message: Message, step: Step) => {
    const form = formOf(step, subject, model, step.end > through && !(unsignedTail && step === steps.latest));
    const cut = cuts.get(message);
    const parts = partsIn(form, (cut ?? message).parts);
    add({
      role: message.role,
      parts: message === step.results ? resultsLast(parts) : parts,
      tokens: (cut ?? message).tokens,
      thoughts: form === 'signed' && !cut ? thoughtsIn(message, model) : 0,
      category: step.results ? 'toolResults' : step.pinned ? 'pins' : 'messages',
      message,
      abridged: cut !== undefined,
    });
  };

  for (const step of shown) {
    if (slots.length > 0 || step === steps.question) {
      preamble.forEach(add);
      preamble = [];
    }
    for (let next = readings.at(-1); next && placeOf(next) <= step.end; next = readings.at(-1)) {
      add(next);
      readings.pop();
    }
    if (step === steps.question) extras.forEach(add);
    addMessage(step.message, step);
    if (step.results) addMessage(step.results, step);
  }
  return { slots, hasGap };
}

/** Follows the opening request: the note of what is missing, and the summary. */
async function preambleOf(selection: KeptHistory | undefined, ruler: Ruler): Promise<Slot[]> {
  const note = noteSlot(GAP_NOTE, await ruler.count(GAP_NOTE), 'messages');
  const summary = selection?.summary;
  if (!summary?.text) return [note];
  const tokens = summary.tokens + (await ruler.count(SUMMARY_HEADING));
  return [note, noteSlot(SUMMARY_HEADING + summary.text, tokens, 'summary')];
}

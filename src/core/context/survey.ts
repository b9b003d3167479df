import type { Limits } from '../models/limits';
import {
  mediaBytesOf,
  textOf,
  type Attachment,
  type KeptHistory,
  type Message,
  type Reading,
} from '../types';
import { sum, tokensOf } from '../util';
import { breathe } from './breathe';
import { essentialsOf, type Essentials } from './essentials';
import { layOut, type View } from './layout';
import { placeAttachments, wholeTokens, type Placed } from './modes';
import { FINDINGS_HEADING } from './prompts';
import type { Ruler } from './ruler';
import { noteSlot, type Slot } from './slots';
import { pasteId, type Subject } from './subject';

/** How a subject stands against its limits, before anything new is read or compressed. */
export interface Survey {
  subject: Subject;
  limits: Limits;
  essentials: Essentials;
  selection?: KeptHistory;
  placed: Placed[];
  /** What goes in focus: attachments, and the bulk of messages that are too long. */
  focused: { attachment: Attachment; tokens: number }[];
  /** The stored readings that the view keeps, apart from any focus. */
  readings: Reading[];
  view: View;
  /** What whole attachments have yet to add to the view. */
  unread: number;
  /** The view, instructions, tools and whole attachments, in local tokens. */
  stable: number;
  offersTools: boolean;
}

export function readingTokens(readings: readonly Reading[]): number {
  return sum(readings, ({ excerpts }) => tokensOf(excerpts));
}

/** A view's size in local tokens, replayed thoughts included. */
function weightOf(slots: readonly Slot[], { scale }: Limits): number {
  return Math.ceil(sum(slots, ({ tokens, thoughts }) => tokens + thoughts / scale));
}

export async function surveyOf(subject: Subject, limits: Limits, ruler: Ruler): Promise<Survey> {
  const essentials = await essentialsOf(subject, limits, ruler);
  const selection = subject.held ?? subject.history.checkpoints.at(-1)?.selection;
  const bare = await arrange({ subject, limits, essentials, selection, placed: [] }, ruler);
  const placed = placeAttachments(subject, essentials.steps.question.message.id, selection, {
    room: essentials.room,
    essential: essentials.tokens,
    standing: bare.stable + (bare.offersTools ? 0 : essentials.toolTokens),
    mediaBytes: limits.mediaBytes,
  });
  return placed.length === 0 ? bare : arrange({ ...bare, placed }, ruler);
}

/** Works out the view that follows from a selection and the attachments' modes. */
export async function arrange(
  choices: Pick<Survey, 'subject' | 'limits' | 'essentials' | 'selection' | 'placed'>,
  ruler: Ruler,
): Promise<Survey> {
  const { subject, limits, essentials, selection, placed } = choices;
  const wholes = placed.filter(({ mode }) => mode === 'whole');
  const chainOf = ({ attachment }: Placed) => subject.history.whole.get(attachment.id) ?? [];
  const through = selection ? (subject.history.places.get(selection.through) ?? -1) : -1;
  const readings = [...wholes.flatMap(chainOf), ...unreadableReadings(choices, through)];
  await breathe(subject.history);
  const view = await viewOf(choices, readings, [], ruler);
  await breathe(subject.history);

  const focused = [
    ...placed
      .filter(({ mode }) => mode === 'focus')
      .map(({ attachment, scan }) => ({ attachment, tokens: scan.wholeTokens })),
    ...essentials.pastes
      .filter((paste) => view.slots.findLast(({ message }) => message === paste))
      .map((message) => ({ attachment: pasteOf(message, subject), tokens: message.tokens })),
  ];
  const leavesOut = view.hasGap || focused.length > 0 || subject.findings !== undefined;
  const offersTools = essentials.toolTokens > 0 && (leavesOut || subject.foreign !== undefined);
  const unread = sum(wholes, (item) => Math.max(0, item.scan.wholeTokens - readingTokens(chainOf(item))));
  const stable =
    subject.instructions.tokens +
    (offersTools ? essentials.toolTokens : 0) +
    weightOf(view.slots, limits) +
    unread;
  return {
    subject,
    limits,
    essentials,
    selection,
    placed,
    focused,
    readings,
    view,
    unread,
    stable,
    offersTools,
  };
}

export async function viewOf(
  { subject, limits, essentials, selection }: Pick<Survey, 'subject' | 'limits' | 'essentials' | 'selection'>,
  readings: Reading[],
  extras: Slot[],
  ruler: Ruler,
): Promise<View> {
  const { findings } = subject;
  const found = findings
    ? [
        noteSlot(
          FINDINGS_HEADING + findings.text,
          findings.tokens + (await ruler.count(FINDINGS_HEADING)),
          'attachments',
        ),
      ]
    : [];
  const attachedBytes = sum(readings, ({ excerpts }) =>
    mediaBytesOf(excerpts.map(({ media }) => ({ inlineData: media }))),
  );
  const { steps, rooms, unsignedTail } = essentials;
  const mediaBytes = Math.max(0, limits.mediaBytes - attachedBytes);
  return layOut(
    subject,
    {
      model: limits.model,
      steps,
      selection,
      rooms,
      unsignedTail,
      readings,
      extras: [...found, ...extras],
      mediaBytes,
    },
    ruler,
  );
}

/**
 * What was sent of attachments that can no longer be read. It stays as it was while there is room, unless it is
 * unpinned and a compression has passed over it, up to the place `through`.
 */
export function unreadableReadings(
  { subject: { history, scans }, essentials, placed }: Pick<Survey, 'subject' | 'essentials' | 'placed'>,
  through: number,
): Reading[] {
  let left = essentials.room.usable - essentials.tokens - wholeTokens(placed);
  return [...history.whole].flatMap(([id, chain]) => {
    const mark = history.marks.get(id);
    if (scans.has(id) || mark === 'leftOut') return [];
    const staying = chain.filter(
      ({ question }) => mark === 'pinned' || (history.places.get(question) ?? 0) > through,
    );
    if (readingTokens(staying) > left) return [];
    left -= readingTokens(staying);
    return staying;
  });
}

function pasteOf(message: Message, { history }: Subject): Attachment {
  const name = `message-${(history.places.get(message.id) ?? 0) + 1}`;
  return { id: pasteId(message), label: name, source: { kind: 'text', name, text: textOf(message.parts) } };
}

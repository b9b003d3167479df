import type { Room } from '../models/limits';
import type { History } from '../transcript/history';
import type { Attachment, KeptHistory, ReadMode, Scan } from '../types';
import { sum } from '../util';
import type { Subject } from './subject';

/** However full the view is, a focus is given this share of the budget. */
export const LEAST_FOCUS_SHARE = 0.15;

/** What a whole attachment must leave to the history when the request has to shrink. */
const LEAST_HISTORY_SHARE = 0.1;

/** A readable attachment that is in the context, and how this request reads it. */
export interface Placed {
  attachment: Attachment;
  scan: Scan;
  mode: ReadMode;
  pinned: boolean;
  /** It came with the question being answered. */
  isNew: boolean;
}

interface Space {
  room: Room;
  /** What no view can do without. */
  essential: number;
  /** The view as it stands, without attachments. */
  standing: number;
  mediaBytes: number;
}

/** How the user wants an attachment read now. Reading everything answers one question, and no later one. */
function chosenMode({ mode }: Attachment, isNew: boolean): ReadMode {
  return mode === undefined || (mode === 'everything' && !isNew) ? 'whole' : mode;
}

/** A pin holds an attachment that has gone whole to its word, even if nothing can then be sent. */
export function isHeldWhole(id: string, { marks, whole, attachments }: History, question: string): boolean {
  const known = attachments.get(id);
  if (!known || marks.get(id) !== 'pinned' || !whole.has(id)) return false;
  return chosenMode(known.attachment, known.question === question) === 'whole';
}

export function wholeTokens(placed: readonly Placed[]): number {
  return sum(placed, ({ mode, scan }) => (mode === 'whole' ? scan.wholeTokens : 0));
}

/** Whole where it fits, and Focus where it does not. Pins go first, then the user's choices, then what is new and small. */
export function placeAttachments(
  subject: Subject,
  question: string,
  selection: KeptHistory | undefined,
  space: Space,
): Placed[] {
  const { history } = subject;
  const placeOf = (id: string) => history.places.get(id) ?? 0;
  const wished = [...history.attachments.values()].flatMap(({ attachment, question: cameWith }): Placed[] => {
    const scan = subject.scans.get(attachment.id);
    const mark = history.marks.get(attachment.id);
    if (!scan || mark === 'leftOut') return [];
    const isNew = cameWith === question;
    const pinned = mark === 'pinned';
    const moved =
      selection?.focused.includes(attachment.id) && placeOf(cameWith) <= placeOf(selection.through);
    return [
      { attachment, scan, pinned, isNew, mode: moved && !pinned ? 'focus' : chosenMode(attachment, isNew) },
    ];
  });

  const placed = demote(wished, history, question, space, 0);
  if (placed.every(({ mode }) => mode !== 'focus')) return placed;
  const focusRoom = Math.min(subject.settings.focusTokens, space.room.budget * LEAST_FOCUS_SHARE);
  return demote(wished, history, question, space, focusRoom);
}

function demote(
  wished: Placed[],
  history: History,
  question: string,
  space: Space,
  focusRoom: number,
): Placed[] {
  const { room, essential, standing } = space;
  const insisted = ({ attachment }: Placed) => attachment.mode === 'whole';
  const held = ({ attachment }: Placed) => isHeldWhole(attachment.id, history, question);
  const rank = (item: Placed) => [held(item), item.pinned, insisted(item), item.isNew, true].indexOf(true);
  const afterShrinking = room.fitted - essential - room.budget * LEAST_HISTORY_SHARE;
  const demoted = new Set<Placed>();
  let tokens = focusRoom;
  let bytes = 0;

  for (const item of wished.toSorted(
    (a, b) => rank(a) - rank(b) || a.scan.wholeTokens - b.scan.wholeTokens,
  )) {
    if (item.mode !== 'whole') continue;
    const { id } = item.attachment;
    // One that has only ever been in focus needs a clear margin, or it would flip as the estimate wavers.
    const settled = history.everFocused.has(id) && !history.whole.has(id);
    const asItStands = settled ? 0 : room.usable - standing;
    const most =
      insisted(item) || item.pinned ? room.usable - essential : Math.max(afterShrinking, asItStands);
    const fits = tokens + item.scan.wholeTokens <= most && bytes + item.scan.mediaBytes <= space.mediaBytes;
    if (fits || held(item)) {
      tokens += item.scan.wholeTokens;
      bytes += item.scan.mediaBytes;
    } else demoted.add(item);
  }
  return wished.map((item) => (demoted.has(item) ? { ...item, mode: 'focus' } : item));
}

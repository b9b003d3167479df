import type { Room } from '../models/limits';
import type { History } from '../transcript/history';
import type { Attachment, HistorySelection, ReadMode, Scan } from '../types';
import { sum } from '../util';
import type { PlanInput } from './plan-input';

/** However full the request is, a Focus is given this share of the budget. */
export const LEAST_FOCUS_SHARE = 0.15;

/** What a whole attachment must leave to the history when the request has to shrink. */
const LEAST_HISTORY_SHARE = 0.1;

/** A readable attachment that is in the context, and how this request reads it. */
export interface ContextAttachment {
  attachment: Attachment;
  scan: Scan;
  mode: ReadMode;
  pinned: boolean;
  /** It came with the question being answered. */
  isNew: boolean;
}

interface Space {
  room: Room;
  /** What no request can do without. */
  required: number;
  /** The request as it stands, without attachments. */
  present: number;
  mediaBytes: number;
}

/** How the user wants an attachment read now. Reading everything answers one question, and no later one. */
function chosenMode({ mode }: Attachment, isNew: boolean): ReadMode {
  return mode === undefined || (mode === 'everything' && !isNew) ? 'whole' : mode;
}

/** A pinned attachment that was sent whole is always sent whole, even if the request then cannot fit. */
export function isPinnedWhole(id: string, { marks, whole, attachments }: History, question: string): boolean {
  const known = attachments.get(id);
  if (!known || marks.get(id) !== 'pinned' || !whole.has(id)) return false;
  return chosenMode(known.attachment, known.question === question) === 'whole';
}

export function wholeTokens(attached: readonly ContextAttachment[]): number {
  return sum(attached, ({ mode, scan }) => (mode === 'whole' ? scan.wholeTokens : 0));
}

/** Whole where it fits, and Focus where it does not. Pins go first, then the user's choices, then what is new and small. */
export function chooseReadModes(
  { history, scans, settings }: PlanInput,
  question: string,
  selection: HistorySelection | undefined,
  space: Space,
): ContextAttachment[] {
  const positionOf = (id: string) => history.positions.indexOf(id);
  const wanted = [...history.attachments.values()].flatMap(
    ({ attachment, question: cameWith }): ContextAttachment[] => {
      const scan = scans.get(attachment.id);
      const mark = history.marks.get(attachment.id);
      if (!scan || mark === 'leftOut') return [];
      const isNew = cameWith === question;
      const pinned = mark === 'pinned';
      const moved =
        selection?.focused.includes(attachment.id) && positionOf(cameWith) <= positionOf(selection.through);
      return [
        { attachment, scan, pinned, isNew, mode: moved && !pinned ? 'focus' : chosenMode(attachment, isNew) },
      ];
    },
  );

  const attached = moveWhatCannotFit(wanted, history, question, space, 0);
  if (attached.every(({ mode }) => mode !== 'focus')) return attached;
  const focusRoom = Math.min(settings.focusTokens, space.room.budget * LEAST_FOCUS_SHARE);
  return moveWhatCannotFit(wanted, history, question, space, focusRoom);
}

function moveWhatCannotFit(
  wanted: ContextAttachment[],
  history: History,
  question: string,
  space: Space,
  focusRoom: number,
): ContextAttachment[] {
  const { room, required, present } = space;
  const chosenWhole = ({ attachment }: ContextAttachment) => attachment.mode === 'whole';
  const staysWhole = ({ attachment }: ContextAttachment) => isPinnedWhole(attachment.id, history, question);
  const rank = (item: ContextAttachment) =>
    [staysWhole(item), item.pinned, chosenWhole(item), item.isNew, true].indexOf(true);
  const afterShrinking = room.fitted - required - room.budget * LEAST_HISTORY_SHARE;
  const moved = new Set<ContextAttachment>();
  let tokens = focusRoom;
  let bytes = 0;

  for (const item of wanted.toSorted(
    (a, b) => rank(a) - rank(b) || a.scan.wholeTokens - b.scan.wholeTokens,
  )) {
    if (item.mode !== 'whole') continue;
    const { id } = item.attachment;
    // One that has only ever been in focus needs a clear margin, or its mode would change with each estimate.
    const onlyFocused = history.everFocused.has(id) && !history.whole.has(id);
    const asItStands = onlyFocused ? 0 : room.usable - present;
    const most =
      chosenWhole(item) || item.pinned ? room.usable - required : Math.max(afterShrinking, asItStands);
    const fits = tokens + item.scan.wholeTokens <= most && bytes + item.scan.mediaBytes <= space.mediaBytes;
    if (fits || staysWhole(item)) {
      tokens += item.scan.wholeTokens;
      bytes += item.scan.mediaBytes;
    } else moved.add(item);
  }
  return wanted.map((item) => (moved.has(item) ? { ...item, mode: 'focus' } : item));
}

import * as l10n from '@vscode/l10n';
import type { Entry, LinkedEntry, Mark, Message } from '../types';
import { LeewayError } from '../util';
import { hasResults, isKnown, isQuestion, readHistory, type History } from './history';
import { unstored, type Transcript } from './transcript';

export function missingMessage(): LeewayError {
  return new LeewayError(l10n.t('That is no longer in this chat.'));
}

/** The question that a message is, or answers. */
export function questionAt({ messages, positions }: History, messageId: string): Message {
  const position = positions.indexOf(messageId);
  const question = messages.findLast((message, index) => index <= position && isQuestion(message));
  if (!question) throw missingMessage();
  return question;
}

/** Marks a question together with its attachments. */
export function marksOf({ id, attachments = [] }: Message, mark: Mark): LinkedEntry[] {
  return [{ id }, ...attachments].map(({ id: target }) => ({ kind: 'mark', ...unstored(), target, mark }));
}

/**
 * What the user has decided in `later` entries about things that a new branch keeps: marks, unticked parts,
 * edits of a summary and Undo. Without them, regenerating would send the very message that had just been left out.
 */
function decisionsAbout(kept: History, later: readonly LinkedEntry[]): LinkedEntry[] {
  const checkpoints = new Set([...kept.checkpoints, ...kept.redoable].map(({ id }) => id));
  const applies = (entry: LinkedEntry) =>
    entry.kind === 'mark' || entry.kind === 'untick'
      ? isKnown(kept, entry.target)
      : entry.kind === 'revision'
        ? checkpoints.has(entry.checkpoint) && kept.positions.has(entry.summary.through)
        : (entry.kind === 'undo' || entry.kind === 'redo') && checkpoints.has(entry.checkpoint);
  return later.filter(applies).map((entry) => ({ ...entry, ...unstored() }));
}

/** A branch up to a message, followed by what has been decided about it since. */
export function forkOf(entries: readonly Entry[], messageId: string, at: number): LinkedEntry[] {
  const lineage = entries.filter((entry) => 'parent' in entry);
  let end = lineage.findIndex(({ id }) => id === messageId) + 1;
  if (end === 0) throw missingMessage();
  // A reply keeps the results of its edits, and its proposal.
  const belongs = (entry?: LinkedEntry) =>
    entry?.kind === 'proposal' || (entry?.kind === 'message' && hasResults(entry));
  while (belongs(lineage[end])) end++;
  const fork = lineage.slice(0, end);
  for (const decision of decisionsAbout(readHistory(fork), lineage.slice(end))) {
    fork.push({ ...decision, at, parent: fork.at(-1)?.id ?? null });
  }
  return fork;
}

export interface Replacement {
  original: Message;
  /** What the user attached to the new version by hand. */
  attachedAgain: readonly { id: string }[];
}

/**
 * The entries that begin a branch with a new version of a question, and the history that they give. A question
 * that was left out, as a blocked one is, comes back with its attachments. Of an attachment that is gone, the text
 * that was sent goes again.
 */
export function branchWith(
  version: Message,
  { original, attachedAgain }: Replacement,
  transcript: Transcript,
  isGone: (attachment: string) => boolean,
): { history: History; entries: LinkedEntry[] } {
  const {
    lineage,
    history: { marks },
  } = transcript;
  const start = lineage.indexOf(original);
  const kept = readHistory([...lineage.slice(0, start), version]);
  const mark = marks.get(original.id);
  const back = new Set(
    (mark === 'leftOut' ? (version.attachments ?? []) : attachedAgain).map(({ id }) => id),
  );
  const staysOut = (id: string) => marks.get(id) === 'leftOut' && !back.has(id);
  const decisions = decisionsAbout(kept, lineage.slice(start)).filter(
    (entry) => entry.kind !== 'mark' || entry.mark !== 'leftOut' || staysOut(entry.target),
  );
  if (mark === 'pinned') decisions.push({ kind: 'mark', ...unstored(), target: version.id, mark });
  const sent = lineage.flatMap((entry) =>
    entry.kind === 'reading' &&
    (entry.mode === 'whole' || entry.mode === 'focus') &&
    entry.question === original.id &&
    entry.attachments.every(isGone)
      ? { ...entry, ...unstored(), question: version.id }
      : [],
  );
  return { history: readHistory([...sent, ...decisions], kept), entries: [version, ...sent, ...decisions] };
}

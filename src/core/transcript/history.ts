import type {
  Attachment,
  Checkpoint,
  Content,
  Detached,
  LinkedEntry,
  Mark,
  Message,
  Proposal,
  Reading,
  Summary,
} from '../types';
import type { Wording } from '../util';
import { MessagePositions } from './message-positions';

/** One branch of a transcript, as the plain data that planning works on. */
export interface History {
  /** Every message. Its number, for the model's tools, is its position here plus one. */
  messages: Message[];
  positions: MessagePositions;
  /** Unfinished replies that a later attempt replaced, and blocked ones. No request carries them. */
  discarded: Set<string>;
  /** The latest form of each attachment, with the question that it came with. */
  attachments: Map<string, { attachment: Attachment; question: string }>;
  /** For each attachment, its latest fresh whole reading and those that add to it. */
  whole: Map<string, Reading[]>;
  /** The latest fresh focus and the readings that add to it. */
  focus: Reading[];
  /** What Read everything found, by the id of its question. */
  findings: Map<string, Reading>;
  /** Every reading, including those that later ones replaced. A reply may quote any of them. */
  readings: Reading[];
  /** The latest fresh reading of the workspace and those that add to it. */
  project: Reading[];
  /** Every attachment that a focus has covered. */
  everFocused: Set<string>;
  marks: Map<string, Mark>;
  /** The attachments that an import took off the chat, and that have not been attached again. */
  detached: Map<string, Detached & { question: string }>;
  /** The checkpoints in force, oldest first, with their revisions applied. The last decides what is sent. */
  checkpoints: Checkpoint[];
  /** The last thing done to a checkpoint was an Undo. */
  undone: boolean;
  /** The checkpoints undone since the last was made. The last of them is the next to be redone. */
  redoable: Checkpoint[];
  /** The messages before this position go in the plainest form that Gemini takes. */
  repairedBefore: number;
  /** The last reply, whose reported usage the meter starts from. Unset if what is sent has changed since. */
  anchor?: Message;
  proposals: Proposal[];
  /** The causes that the user has been told of. */
  causes: Set<string>;
  /** Set by the privacy filter. */
  withheld?: Withheld;
}

/** What the privacy filter took out of a history. */
export interface Withheld {
  /** Changes whenever any of this does. */
  version: string;
  /** The messages that lost a quote of something hidden, each with a fingerprint of what is left. */
  changed: Map<string, string>;
  /** The shown paths of files that were read once and are hidden now. */
  files: Set<string>;
  /** The attachments that a rule has come to hide, with the reasons. */
  attachments: Map<string, Wording>;
  /** The summary in force, if it was made from any of this. */
  summary?: Summary;
  /** How many credentials were masked in the last question. */
  maskedInQuestion: number;
}

/** What a summary up to this message must be made without. */
export function withheldThrough({ marks, positions, withheld }: History, through: string): string[] {
  const end = positions.indexOf(through);
  const isCovered = (id: string) => positions.has(id) && positions.indexOf(id) <= end;
  return [
    ...[...marks].flatMap(([id, mark]) => (mark === 'leftOut' && isCovered(id) ? id : [])),
    ...[...(withheld?.changed ?? [])].flatMap(([id, fingerprint]) => (isCovered(id) ? fingerprint : [])),
  ];
}

/** Whether a summary was made without all that is withheld now. */
export function isSummaryCurrent(history: History, summary: Pick<Summary, 'through' | 'without'>): boolean {
  const without = new Set(summary.without);
  return withheldThrough(history, summary.through).every((item) => without.has(item));
}

export function hasCalls(message: Content): boolean {
  return message.parts.some((part) => part.functionCall);
}

export function hasResults(message: Content): boolean {
  return message.parts.some((part) => part.functionResponse);
}

export function isQuestion(message: Content): boolean {
  return message.role === 'user' && !hasResults(message);
}

/** Whether no request may carry a message: the user left it out, or it is a discarded reply. */
export function isExcluded({ marks, discarded }: History, id: string): boolean {
  return marks.get(id) === 'leftOut' || discarded.has(id);
}

/** Whether a branch has a message or an attachment with this id. */
export function isKnown({ positions, attachments, detached }: History, id: string): boolean {
  return positions.has(id) || attachments.has(id) || detached.has(id);
}

/** The attachments that the user has not left out. */
export function attachmentsIn({ attachments, marks }: History): Attachment[] {
  return [...attachments.values()].flatMap(({ attachment }) =>
    marks.get(attachment.id) === 'leftOut' ? [] : [attachment],
  );
}

export function isUnfinished({ reply }: Message): boolean {
  return reply !== undefined && reply.finish !== 'complete';
}

const EMPTY: History = {
  messages: [],
  positions: new MessagePositions(),
  discarded: new Set(),
  attachments: new Map(),
  whole: new Map(),
  focus: [],
  project: [],
  findings: new Map(),
  readings: [],
  everFocused: new Set(),
  marks: new Map(),
  detached: new Map(),
  checkpoints: [],
  undone: false,
  redoable: [],
  repairedBefore: 0,
  proposals: [],
  causes: new Set(),
};

/** The history after these entries. `before` is left as it was, since plans under way still hold it. */
export function readHistory(entries: readonly LinkedEntry[], before = EMPTY): History {
  const messages = before.messages.slice();
  const history: History = {
    ...before,
    messages,
    positions: before.positions.of(messages),
    discarded: new Set(before.discarded),
    attachments: new Map(before.attachments),
    whole: new Map(before.whole),
    findings: new Map(before.findings),
    readings: before.readings.slice(),
    everFocused: new Set(before.everFocused),
    marks: new Map(before.marks),
    detached: new Map(before.detached),
    checkpoints: [...before.checkpoints],
    causes: new Set(before.causes),
  };
  for (const entry of entries) apply(history, entry);
  return history;
}

function apply(history: History, entry: LinkedEntry): void {
  switch (entry.kind) {
    case 'message':
      return addMessage(history, entry);
    case 'reading':
      return addReading(history, entry);
    case 'notice':
      if (entry.cause) history.causes.add(entry.cause);
      return;
    case 'proposal':
      history.proposals = [...history.proposals, entry];
      return;
    case 'switch':
      return;
    case 'checkpoint':
      // A checkpoint is void without the message that it ends at, which a damaged line may have taken.
      if (history.positions.has(entry.selection.through)) history.checkpoints.push(entry);
      history.undone = false;
      history.redoable = [];
      break;
    case 'redo':
      history.checkpoints.push(...history.redoable.filter(({ id }) => id === entry.checkpoint));
      history.redoable = history.redoable.filter(({ id }) => id !== entry.checkpoint);
      history.undone = false;
      break;
    case 'undo':
      history.redoable = [
        ...history.redoable,
        ...history.checkpoints.filter(({ id }) => id === entry.checkpoint),
      ];
      history.checkpoints = history.checkpoints.filter(({ id }) => id !== entry.checkpoint);
      history.undone = true;
      break;
    case 'revision':
      history.checkpoints = history.checkpoints.map((checkpoint) =>
        checkpoint.id === entry.checkpoint
          ? { ...checkpoint, selection: { ...checkpoint.selection, summary: entry.summary } }
          : checkpoint,
      );
      break;
    case 'mark':
      addMark(history, entry.target, entry.mark);
      break;
    case 'untick':
      untick(history, entry.target, entry.paths);
      break;
    case 'repair':
      history.repairedBefore = history.messages.length;
      break;
  }
  history.anchor = undefined;
}

/** What came with a question, such as a pasted log, is left out with it and comes back with it. */
function addMark({ marks, attachments, detached }: History, target: string, mark: Mark): void {
  const wasLeftOut = marks.get(target) === 'leftOut';
  marks.set(target, mark);
  if (wasLeftOut === (mark === 'leftOut')) return;
  for (const [id, { question }] of [...attachments, ...detached]) {
    if (question === target && wasLeftOut === (marks.get(id) === 'leftOut'))
      marks.set(id, wasLeftOut ? 'none' : mark);
  }
}

function untick({ attachments, detached }: History, id: string, leftOut: string[]): void {
  const imported = detached.get(id);
  if (imported) detached.set(id, { ...imported, leftOut });
  const known = attachments.get(id);
  if (known?.attachment.source.kind !== 'path') return;
  const source = { ...known.attachment.source, leftOut };
  attachments.set(id, { ...known, attachment: { ...known.attachment, source } });
}

function addMessage(history: History, message: Message): void {
  const previous = history.messages.at(-1);
  if (previous && isUnfinished(previous) && message.role === 'model') history.discarded.add(previous.id);
  if (message.reply?.finish === 'blocked') history.discarded.add(message.id);
  history.positions.indexLast();
  history.messages.push(message);
  if (message.role === 'model') history.anchor = message;
  for (const each of message.detached ?? []) history.detached.set(each.id, { ...each, question: message.id });
  for (const attachment of message.attachments ?? []) {
    history.detached.delete(attachment.id);
    history.attachments.set(attachment.id, { attachment, question: message.id });
    // Attaching again what was left out brings it back.
    if (history.marks.get(attachment.id) === 'leftOut') history.marks.delete(attachment.id);
  }
}

function addReading(history: History, reading: Reading): void {
  if (!history.positions.has(reading.question)) return;
  history.readings.push(reading);
  if (reading.mode === 'findings') return void history.findings.set(reading.question, reading);
  if (reading.mode === 'project') {
    history.project = reading.fresh ? [reading] : [...history.project, reading];
    return;
  }
  if (reading.mode === 'focus') {
    history.focus = reading.fresh ? [reading] : [...history.focus, reading];
    for (const id of reading.attachments) history.everFocused.add(id);
    return;
  }
  for (const id of reading.attachments) {
    const earlier = reading.fresh ? [] : withoutFiles(history.whole.get(id) ?? [], reading.replaces);
    history.whole.set(id, [...earlier, reading]);
  }
}

export function withoutFiles(readings: readonly Reading[], paths: string[] = []): readonly Reading[] {
  if (paths.length === 0) return readings;
  const gone = new Set(paths);
  return readings.map((reading) => {
    const excerpts = reading.excerpts.filter(({ path }) => !gone.has(path));
    return excerpts.length < reading.excerpts.length ? { ...reading, excerpts } : reading;
  });
}

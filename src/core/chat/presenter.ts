import { isPaste, pasteId } from '../context/plan-input';
import { describeCalls } from '../tools/registry';
import { hasCalls, isQuestion, type History } from '../transcript/history';
import type { Transcript } from '../transcript/transcript';
import {
  textOf,
  thinkingOf,
  type AnswerItem,
  type ChatItem,
  type Checkpoint,
  type CheckpointItem,
  type HistorySelection,
  type Mark,
  type Message,
  type QuestionItem,
  type Standing,
} from '../types';
import type { AttachmentScans } from './attachment-scans';

/** Turns the current branch into what people read. An item keeps its identity until something about it changes. */
export class Presenter {
  private known = new Map<string, { state: string; item: ChatItem }>();

  constructor(
    private readonly transcript: Transcript,
    private readonly scans: AttachmentScans,
  ) {}

  items(selection: HistorySelection | undefined): ChatItem[] {
    const { history, lineage } = this.transcript;
    const through = history.positions.indexOf(selection?.through);
    const kept = new Map(selection?.kept.map(({ id, room }) => [id, room]));
    const pastes = new Set(history.focus[0]?.attachments.filter((id) => isPaste({ id })));
    const standingOf = (message: Message): Standing => {
      if (history.marks.get(message.id) === 'pinned') return 'kept';
      if (history.positions.indexOf(message.id) <= through && !kept.has(message.id)) return 'compressed';
      return kept.get(message.id) !== undefined || (pastes.size > 0 && pastes.has(pasteId(message)))
        ? 'abridged'
        : 'kept';
    };

    const known = new Map<string, { state: string; item: ChatItem }>();
    const add = (id: string, state: string, build: () => ChatItem) => {
      const before = this.known.get(id);
      known.set(id, before?.state === state ? before : { state, item: build() });
    };
    const inForce = new Map(history.checkpoints.map((checkpoint) => [checkpoint.id, checkpoint]));
    const revised = new Map<string, string>();
    for (const entry of lineage)
      if (entry.kind === 'revision') revised.set(entry.checkpoint, entry.summary.text);
    for (const entry of lineage) {
      if (entry.kind === 'message') this.present(entry, standingOf(entry), add);
      else if (entry.kind === 'notice')
        add(entry.id, '', () => ({ kind: 'notice', id: entry.id, notice: entry.notice }));
      else if (entry.kind === 'proposal') {
        const { id, missing } = entry;
        const files = entry.files.map(({ edits, location, ...file }) => ({
          ...file,
          state: this.transcript.decisions.stateOf(id, file.path),
        }));
        add(id, files.map(({ state }) => state).join(), () => ({ kind: 'proposal', id, files, missing }));
      } else if (entry.kind === 'checkpoint') {
        const item = checkpointItem(entry, inForce.get(entry.id), history);
        // An undone checkpoint is no longer in the history, but what the user wrote in it stays readable.
        item.summary = revised.get(entry.id) ?? item.summary;
        add(entry.id, `${item.state} ${item.canRedo} ${item.summary}`, () => item);
      }
    }
    this.known = known;
    return Array.from(known.values(), ({ item }) => item);
  }

  private present(
    entry: Message,
    standing: Standing,
    add: (id: string, state: string, build: () => ChatItem) => void,
  ): void {
    const { id } = entry;
    const { marks, messages, positions } = this.transcript.history;
    const { tokens } = entry;
    const mark = marks.get(id) ?? 'none';
    const state = mark + standing;
    if (isQuestion(entry)) {
      const { attachments, versions } = this.questionExtras(entry);
      const changeable = versions || attachments.length > 0 ? JSON.stringify([attachments, versions]) : '';
      return add(id, state + changeable, () => ({
        kind: 'question',
        id,
        tokens,
        mark,
        standing,
        text: textOf(entry.parts),
        attachments,
        versions,
      }));
    }
    if (entry.role !== 'model') return;
    // The proposal stands for the calls of a reply that ends with its edits.
    const calls = hasCalls(entry) && !entry.reply?.endsTurn;
    if (!calls || entry.parts.some(({ text }) => text)) add(id, state, () => answerOf(entry, mark, standing));
    if (!calls) return;
    const results = messages[positions.indexOf(id) + 1];
    add(`${id}:tools`, results?.id ?? '', () => ({
      kind: 'tool',
      id: `${id}:tools`,
      steps: describeCalls(entry.parts, results?.parts ?? []),
      tokens: results?.tokens ?? 0,
    }));
  }

  private questionExtras(question: Message): Pick<QuestionItem, 'attachments' | 'versions'> {
    const { marks } = this.transcript.history;
    const ids = this.transcript.versionsOf(question);
    return {
      attachments: (question.attachments ?? []).map(({ id, label }) => ({
        id,
        label,
        mark: marks.get(id) ?? 'none',
        tokens: this.scans.tokensOf(id),
      })),
      versions: ids.length > 1 ? { ids: [...ids], index: ids.indexOf(question.id) } : undefined,
    };
  }
}

function checkpointItem(
  stored: Checkpoint,
  inForce: Checkpoint | undefined,
  { checkpoints, redoable }: History,
): CheckpointItem {
  const { id, report, automatic, selection } = inForce ?? stored;
  const state = !inForce ? 'undone' : inForce === checkpoints.at(-1) ? 'active' : 'superseded';
  return {
    kind: 'checkpoint',
    id,
    report,
    automatic,
    summary: selection.summary?.text,
    state,
    canRedo: redoable.at(-1)?.id === id,
  };
}

function answerOf({ id, tokens, parts, reply }: Message, mark: Mark, standing: Standing): AnswerItem {
  const { model, finish, usage, used, costUsd } = reply ?? {};
  const coverage = reply?.coverage && {
    total: reply.coverage.total,
    whole: reply.coverage.whole,
    partial: reply.coverage.partial,
    outline: reply.coverage.outline,
  };
  return {
    kind: 'answer',
    id,
    tokens,
    mark,
    standing,
    text: textOf(parts),
    thinking: thinkingOf(parts),
    model,
    finish,
    usage,
    used,
    costUsd,
    coverage,
  };
}

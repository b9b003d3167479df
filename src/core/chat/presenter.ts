import { isPaste, pasteId } from '../context/plan-input';
import { STRATEGY } from '../context/strategies';
import { describeCalls } from '../tools/registry';
import { hasCalls, isQuestion, type History } from '../transcript/history';
import type { Transcript } from '../transcript/transcript';
import {
  textOf,
  thinkingOf,
  translateNotice,
  type AnswerItem,
  type ChatItem,
  type Checkpoint,
  type CheckpointItem,
  type HistorySelection,
  type LinkedEntry,
  type Mark,
  type Message,
  type QuestionItem,
  type Standing,
} from '../types';
import { forEachWithPauses, yieldToEventLoop } from '../util/yield';
import { translate } from '../util';
import type { AttachmentScans } from './attachment-scans';

/** Turns the current branch into what people read. An item keeps its identity until something about it changes. */
export class Presenter {
  private readonly known = new Map<string, { state: string; item: ChatItem }>();

  constructor(
    private readonly transcript: Transcript,
    private readonly scans: AttachmentScans,
  ) {}

  items(selection: HistorySelection | undefined): ChatItem[] {
    const items: ChatItem[] = [];
    this.transcript.lineage.forEach(this.presenting(selection, (item) => items.push(item)));
    return items;
  }

  /** Makes the items of a chat that was just loaded, which for a long one would hold up the first call of `items`. */
  async prepare(): Promise<void> {
    // Finding the branch and reading its history each pass the whole chat.
    await yieldToEventLoop();
    const { lineage } = this.transcript;
    await yieldToEventLoop();
    const present = this.presenting(this.transcript.history.checkpoints.at(-1)?.selection, () => {});
    await yieldToEventLoop();
    await forEachWithPauses(lineage, present);
    await yieldToEventLoop();
  }

  /** A function that gives `take` the items of an entry. It must be called for each of the lineage in turn. */
  private presenting(
    selection: HistorySelection | undefined,
    take: (item: ChatItem) => void,
  ): (entry: LinkedEntry) => void {
    const { history, lineage } = this.transcript;
    const through = history.positions.indexOf(selection?.through);
    const kept = new Map(selection?.kept.map(({ id, room }) => [id, room]));
    const pastes = new Set(history.focus[0]?.attachments.filter((id) => isPaste({ id })));
    const standingOf = (message: Message, position: number): Standing => {
      if (history.marks.get(message.id) === 'pinned') return 'kept';
      if (position <= through && !kept.has(message.id)) return 'compressed';
      return kept.get(message.id) !== undefined || (pastes.size > 0 && pastes.has(pasteId(message)))
        ? 'abridged'
        : 'kept';
    };

    const add = (id: string, state: string, build: () => ChatItem) => {
      let known = this.known.get(id);
      if (known?.state !== state) this.known.set(id, (known = { state, item: build() }));
      take(known.item);
    };
    const inForce = new Map(history.checkpoints.map((checkpoint) => [checkpoint.id, checkpoint]));
    const revised = new Map<string, string>();
    for (const entry of lineage)
      if (entry.kind === 'revision') revised.set(entry.checkpoint, entry.summary.text);
    let position = 0;
    return (entry) => {
      if (entry.kind === 'message') this.present(entry, standingOf(entry, position++), add);
      else if (entry.kind === 'notice')
        add(entry.id, '', () => ({ kind: 'notice', id: entry.id, notice: translateNotice(entry.notice) }));
      else if (entry.kind === 'proposal') {
        const { id } = entry;
        const missing = entry.missing.map(translate);
        const files = this.transcript.decisions.filesOf(entry);
        add(id, JSON.stringify(files), () => ({ kind: 'proposal', id, files, missing }));
      } else if (entry.kind === 'checkpoint') {
        const item = checkpointItem(entry, inForce.get(entry.id), history);
        // An undone checkpoint is no longer in the history, but what the user wrote in it stays readable.
        item.summary = revised.get(entry.id) ?? item.summary;
        add(entry.id, `${item.state} ${item.canRedo} ${item.summary}`, () => item);
      }
    };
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
    // Nearly every message has no mark, and a string that is not joined anew is compared at once.
    const state = mark === 'none' ? standing : mark + standing;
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
      attachments: [...(question.attachments ?? []), ...(question.detached ?? [])].map(({ id, label }) => ({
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
    recalls: STRATEGY[report.strategy].recallRoom(0) > 0,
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

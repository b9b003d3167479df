import * as l10n from '@vscode/l10n';
import { filesIn } from '../context/coverage';
import { isPaste } from '../context/plan-input';
import type { Host } from '../ports';
import { attachmentOf } from '../transcript/attachment-names';
import { missingMessage } from '../transcript/branching';
import { attachmentsIn, isKnown, isQuestion, type History } from '../transcript/history';
import { withMovedAttachments } from '../transcript/moved-attachments';
import { labelOf, titleOf } from '../transcript/title';
import type { Transcript } from '../transcript/transcript';
import {
  textOf,
  translateNotice,
  type Activity,
  type Attachment,
  type ChatEvent,
  type ChatItem,
  type CompressionPreview,
  type CompressOptions,
  type CoveredFile,
  type Draft,
  type Entry,
  type Mark,
  type Measurement,
  type NextRequest,
  type RawNotice,
  type SendResult,
  type Source,
} from '../types';
import { LeewayError } from '../util';
import { noticeOfError } from './chat-notices';
import { createChatParts, type ChatParts, type SharedServices } from './chat-parts';
import { previewRequest } from './next-request';
import {
  outgoingAsTyped,
  outgoingContinuation,
  outgoingDraft,
  outgoingRetry,
  outgoingVersion,
  type Outgoing,
} from './outgoing';
import { Presenter } from './presenter';
import type { ChatProposals } from './proposals';
import { loadReadingAhead } from './read-ahead';
import { sendQuestion } from './send';

/** One chat, as the editor and the CLI use it. It does one thing at a time, and Stop ends that thing. */
export class ChatSession {
  private readonly parts: ChatParts;
  private readonly transcript: Transcript;
  private readonly presenter: Presenter;
  private job?: { abort: AbortController; done: Promise<unknown> };

  constructor(
    readonly id: string,
    host: Host,
    private readonly shared: SharedServices,
  ) {
    this.parts = createChatParts(id, host, shared);
    this.transcript = this.parts.transcript;
    this.presenter = new Presenter(this.transcript, this.parts.scans);
  }

  /** Reads the chat's log. A chat that is made from another's entries is given them here. */
  async load(entries: readonly Entry[] = [], { readsAhead = false } = {}): Promise<this> {
    const { lock, load } = this.parts;
    if (entries.length > 0) await lock.run(() => this.transcript.appendCopies(entries));
    else await (readsAhead ? loadReadingAhead(this.parts) : load());
    await this.presenter.prepare();
    return this;
  }

  get title(): string {
    const opening = this.history.messages.find(isQuestion);
    return this.transcript.title ?? (titleOf(textOf(opening?.parts ?? [])) || l10n.t('New chat'));
  }

  get activity(): Activity {
    return this.parts.events.activity;
  }

  get streaming(): { text: string; thinking: string } | undefined {
    return this.parts.events.streaming;
  }

  get proposals(): ChatProposals {
    return this.parts.proposals;
  }

  subscribe(listener: (event: ChatEvent) => void): () => void {
    return this.parts.events.subscribe(listener);
  }

  items(): ChatItem[] {
    const { planner, notices } = this.parts;
    return this.presenter.items(planner.selectionIn(this.history)).concat(notices.unsaved);
  }

  entries(): readonly Entry[] {
    return this.transcript.entries;
  }

  lineage(): readonly Entry[] {
    return this.transcript.lineage;
  }

  /** What the messages of this branch have attached. */
  attachments(): Attachment[] {
    return Array.from(
      withMovedAttachments(this.history, this.parts.host).attachments.values(),
      ({ attachment }) => attachment,
    );
  }

  attachment(source: Source, draft: Attachment[]): Attachment {
    const attachment = attachmentOf(source, [...this.attachments(), ...draft]);
    const { leftOut } = this.history.detached.get(attachment.id) ?? {};
    return leftOut && attachment.source.kind === 'path'
      ? { ...attachment, source: { leftOut, ...attachment.source } }
      : attachment;
  }

  async measure(draft: Draft): Promise<Measurement> {
    const { planner, scans, meter, project } = this.parts;
    const history = await planner.withDraft(draft);
    if (!this.job)
      await scans.keepOnly({ has: (id) => history.attachments.has(id) || project.hasFolder(id, history) });
    return meter.measure(await planner.readInput(history, () => false));
  }

  /** Files were saved, created or deleted, so the next measurement reads the attachments again. */
  filesChanged(): void {
    this.parts.scans.expire();
  }

  nextRequest(draft: Draft): Promise<NextRequest> {
    return previewRequest(draft, this.parts, this.shared.ports.model);
  }

  /** With `replace`, the draft is a new version of that question, on a branch of its own. */
  send(draft: Draft, { replace }: { replace?: string } = {}): Promise<SendResult> {
    return this.runSend((history) =>
      replace === undefined ? outgoingDraft(history, draft) : outgoingVersion(history, replace, draft),
    );
  }

  retry(): Promise<SendResult> {
    return this.runSend(outgoingRetry);
  }

  continueReply(): Promise<SendResult> {
    return this.runSend(outgoingContinuation);
  }

  regenerate(answerId: string): Promise<SendResult> {
    return this.runSend((history) => outgoingVersion(history, answerId));
  }

  /** Asks a question again, on a branch of its own, without masking the credentials in it. */
  sendAsTyped(questionId: string): Promise<SendResult> {
    return this.runSend((history) => outgoingAsTyped(history, questionId));
  }

  stop(): void {
    this.job?.abort.abort();
  }

  switchTo(questionId: string): Promise<void> {
    return this.exclusively(async () => {
      if (!this.transcript.entry(questionId)) throw missingMessage();
      await this.transcript.append([{ kind: 'switch' }], this.transcript.tipOf(questionId));
    });
  }

  mark(target: string, mark: Mark): Promise<void> {
    return this.exclusively(async () => {
      if (!isKnown(this.history, target)) throw missingMessage();
      await this.transcript.append([{ kind: 'mark', target, mark }]);
    });
  }

  /** Sets which files and folders are left out of a folder that this branch has attached. */
  untick(target: string, paths: string[]): Promise<void> {
    return this.exclusively(async () => {
      if (!this.history.attachments.has(target)) throw missingMessage();
      await this.transcript.append([{ kind: 'untick', target, paths }]);
    });
  }

  previewCompression(options: CompressOptions): Promise<CompressionPreview | undefined> {
    const preview = (signal: AbortSignal) =>
      this.parts.compressions.preview(options, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return undefined;
      });
    return this.exclusively(preview, l10n.t('Working out the compression'));
  }

  applyCompression(preview: CompressionPreview): Promise<void> {
    return this.exclusively(() => this.parts.compressions.apply(preview));
  }

  undoCompression(): Promise<boolean> {
    return this.exclusively(() => this.parts.compressions.undo());
  }

  redoCompression(): Promise<boolean> {
    return this.exclusively(() => this.parts.compressions.redo());
  }

  editSummary(checkpointId: string, text: string): Promise<void> {
    return this.exclusively(() => this.parts.compressions.editSummary(checkpointId, text));
  }

  coverage(answerId: string): CoveredFile[] {
    const answer = this.transcript.entry(answerId);
    const coverage = answer?.kind === 'message' ? answer.reply?.coverage : undefined;
    const [ids, without] = [new Set(coverage?.readings), new Set(coverage?.without)];
    return filesIn(
      this.transcript.entries.flatMap((entry) =>
        ids.has(entry.id) && (entry.kind === 'reading' || entry.kind === 'digest') ? [entry] : [],
      ),
    ).filter(({ path }) => !without.has(path));
  }

  /** The absolute path of an attached file or, with `inWorkspace`, of any that the model may see. */
  async locate(path: string, { inWorkspace = false } = {}): Promise<string | undefined> {
    const { project, worker } = this.parts;
    const attachments = attachmentsIn(withMovedAttachments(this.history, this.parts.host));
    const { scans } = await this.parts.scans.scan(attachments, () => false);
    const folders = inWorkspace ? await project.reach(await project.read(this.history), attachments) : [];
    return worker.locate([...attachments.filter(({ id }) => scans.has(id)), ...folders], path);
  }

  async rename(title: string): Promise<void> {
    if (!labelOf(title)) throw new LeewayError(l10n.t('A title cannot be empty.'));
    await this.transcript.append([{ kind: 'title', title: labelOf(title) }]);
  }

  note(notice: RawNotice): Promise<void> {
    return this.parts.notices.tell(notice);
  }

  /** Stops all work on the chat, keeping any partial reply, and frees what was read for it. */
  async dispose(): Promise<void> {
    this.stop();
    await this.job?.done;
    await this.parts.summaries.close();
    await this.parts.scans.close();
    const pastes = [...this.history.everFocused].filter((id) => isPaste({ id }));
    if (this.history.messages.length > 0) await this.parts.worker.release([this.id, ...pastes]);
  }

  private get history(): History {
    return this.transcript.history;
  }

  /** `choose` gets the history once the chat is locked, and so with other windows' messages in it. */
  private async runSend(choose: (history: History) => Outgoing): Promise<SendResult> {
    const abort = new AbortController();
    const send = async () => {
      await this.parts.notices.startSend();
      return sendQuestion(choose(this.history), this.parts, abort.signal);
    };
    try {
      const result = await this.exclusively(send, l10n.t('Preparing the request'), abort);
      return 'notice' in result ? { ...result, notice: translateNotice(result.notice) } : result;
    } catch (error) {
      return abort.signal.aborted
        ? { kind: 'stopped' }
        : { kind: 'refused', notice: translateNotice(noticeOfError(error, this.parts.log)) };
    }
  }

  private async exclusively<T>(
    job: (signal: AbortSignal) => Promise<T>,
    label?: string,
    abort = new AbortController(),
  ): Promise<T> {
    if (this.job) throw new LeewayError(l10n.t('The chat is busy. Wait for it, or stop it first.'));
    const { lock, events } = this.parts;
    const result = lock
      .run(() => job(abort.signal), abort.signal)
      .finally(() => {
        this.job = undefined;
        if (label) events.show({ kind: 'idle' });
      });
    this.job = { abort, done: result.catch(() => undefined) };
    if (label) events.show({ kind: 'working', label });
    return result;
  }
}

import * as l10n from '@vscode/l10n';
import type { Compression } from '../context/compression/compression';
import { filesIn } from '../context/coverage';
import { labelOf } from '../context/gauge';
import { isPaste } from '../context/subject';
import type { Services } from '../services';
import { attachmentOf } from '../transcript/attachment-names';
import { missingMessage } from '../transcript/branching';
import { isQuestion, type History } from '../transcript/history';
import { titleOf } from '../transcript/title';
import type { Transcript } from '../transcript/transcript';
import {
  textOf,
  type Activity,
  type Attachment,
  type ChatEvent,
  type ChatItem,
  type CompressionPreview,
  type CompressOptions,
  type CoveredFile,
  type Draft,
  type Entry,
  type Host,
  type Mark,
  type Measurement,
  type NextRequest,
  type Notice,
  type SendResult,
  type Source,
} from '../types';
import { LeewayError } from '../util';
import { editSummary, previewCompression, storeCheckpoint, undoCompression } from './compressing';
import { measure } from './measuring';
import { nextRequest } from './next-request';
import { Presenter } from './presenter';
import { answerAgain, continueReply, noticeOf, openQuestion, resend, sendDraft } from './turn/sending';
import { attachmentsIn, Workroom } from './workroom';

/** One chat, as the editor and the CLI use it. It does one thing at a time, and Stop ends that thing. */
export class ChatSession {
  private readonly workroom: Workroom;
  private readonly transcript: Transcript;
  private readonly presenter: Presenter;
  private readonly previews = new WeakMap<CompressionPreview, { compression: Compression; after?: Entry }>();
  private job?: { abort: AbortController; done: Promise<unknown> };

  constructor(
    readonly id: string,
    host: Host,
    private readonly services: Services,
  ) {
    this.workroom = new Workroom(id, host, services);
    this.transcript = this.workroom.journal.transcript;
    this.presenter = new Presenter(this.workroom);
  }

  /** Reads the chat's log. A chat that is made from another's entries is given them here. */
  async load(entries: readonly Entry[] = []): Promise<this> {
    const { journal } = this.workroom;
    await (entries.length > 0 ? journal.locked(() => this.transcript.adopt(entries)) : journal.load());
    return this;
  }

  get title(): string {
    const opening = this.history.messages.find(isQuestion);
    return this.transcript.title ?? (titleOf(textOf(opening?.parts ?? [])) || l10n.t('New chat'));
  }

  get activity(): Activity {
    return this.workroom.journal.activity;
  }

  get streaming(): { text: string; thinking: string } | undefined {
    return this.workroom.journal.streaming;
  }

  subscribe(listener: (event: ChatEvent) => void): () => void {
    return this.workroom.journal.subscribe(listener);
  }

  items(): ChatItem[] {
    return this.presenter.items();
  }

  entries(): readonly Entry[] {
    return this.transcript.entries;
  }

  lineage(): readonly Entry[] {
    return this.transcript.lineage;
  }

  /** What the messages of this branch have attached. */
  attachments(): Attachment[] {
    return Array.from(this.history.attachments.values(), ({ attachment }) => attachment);
  }

  attachment(source: Source, draft: Attachment[]): Attachment {
    return attachmentOf(source, [...this.attachments(), ...draft]);
  }

  async measure(draft: Draft): Promise<Measurement> {
    const { workroom } = this;
    const history = await workroom.withDraft(draft);
    if (!this.job) await workroom.shelf.keepOnly(history.attachments);
    const matter = await workroom.matterOf(history, () => false);
    return measure(workroom, matter, await workroom.surveyOf(matter));
  }

  nextRequest(draft: Draft): Promise<NextRequest> {
    return nextRequest(this.workroom, draft);
  }

  /** With `replace`, the draft is a new version of that question, on a branch of its own. */
  send(draft: Draft, { replace }: { replace?: string } = {}): Promise<SendResult> {
    return this.sending((signal) =>
      replace === undefined
        ? sendDraft(this.workroom, draft, signal)
        : resend(this.workroom, replace, draft, signal),
    );
  }

  retry(): Promise<SendResult> {
    return this.sending((signal) => {
      const question = openQuestion(this.history);
      if (!question) throw new LeewayError(l10n.t('There is no unanswered question to retry.'));
      return answerAgain(this.workroom, question, signal);
    });
  }

  continueReply(): Promise<SendResult> {
    return this.sending((signal) => continueReply(this.workroom, signal));
  }

  regenerate(answerId: string): Promise<SendResult> {
    return this.sending((signal) => resend(this.workroom, answerId, undefined, signal));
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
      if (!this.history.places.has(target) && !this.history.attachments.has(target)) throw missingMessage();
      await this.transcript.append([{ kind: 'mark', target, mark }]);
    });
  }

  previewCompression(options: CompressOptions): Promise<CompressionPreview | undefined> {
    return this.exclusively(async (signal) => {
      const worked = await previewCompression(this.workroom, options, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
      if (worked)
        this.previews.set(worked.preview, { compression: worked.compression, after: this.lastChange });
      return worked?.preview;
    }, l10n.t('Working out the compression'));
  }

  applyCompression(preview: CompressionPreview): Promise<void> {
    return this.exclusively(async () => {
      const worked = this.previews.get(preview);
      this.previews.delete(preview);
      if (!worked || worked.after !== this.lastChange) {
        throw new LeewayError(
          l10n.t('The chat has changed since this preview. Preview the compression again.'),
        );
      }
      await storeCheckpoint(this.workroom, worked.compression, false);
    });
  }

  undoCompression(): Promise<boolean> {
    return this.exclusively(() => undoCompression(this.workroom));
  }

  editSummary(checkpointId: string, text: string): Promise<void> {
    return this.exclusively(() => editSummary(this.workroom, checkpointId, text));
  }

  coverage(answerId: string): CoveredFile[] {
    const answer = this.transcript.entry(answerId);
    const ids = new Set(answer?.kind === 'message' ? answer.reply?.coverage?.readings : []);
    return filesIn(
      this.transcript.entries.flatMap((entry) =>
        ids.has(entry.id) && (entry.kind === 'reading' || entry.kind === 'digest') ? [entry] : [],
      ),
    );
  }

  async locate(path: string): Promise<string | undefined> {
    const attachments = attachmentsIn(this.history);
    const { scans } = await this.workroom.shelf.scan(attachments, () => false);
    return this.services.library.locate(
      attachments.filter(({ id }) => scans.has(id)),
      path,
    );
  }

  async rename(title: string): Promise<void> {
    if (!labelOf(title)) throw new LeewayError(l10n.t('A title cannot be empty.'));
    await this.transcript.append([{ kind: 'title', title: labelOf(title) }]);
  }

  note(notice: Notice): Promise<void> {
    return this.workroom.journal.tell(notice);
  }

  /** Stops all work on the chat, keeping any partial reply, and frees what was read for it. */
  async dispose(): Promise<void> {
    this.stop();
    await this.job?.done;
    await this.workroom.summaries.close();
    await this.workroom.shelf.close();
    const pastes = [...this.history.everFocused].filter((id) => isPaste({ id }));
    if (this.history.messages.length > 0) await this.services.library.release([this.id, ...pastes]);
  }

  private get history(): History {
    return this.transcript.history;
  }

  private get lastChange(): Entry | undefined {
    return this.transcript.lineage.findLast(({ kind }) => kind !== 'notice');
  }

  private async sending(job: (signal: AbortSignal) => Promise<SendResult>): Promise<SendResult> {
    const abort = new AbortController();
    const settled = () => this.workroom.journal.settle().then(() => job(abort.signal));
    try {
      return await this.exclusively(settled, l10n.t('Preparing the request'), abort);
    } catch (error) {
      return abort.signal.aborted
        ? { kind: 'stopped' }
        : { kind: 'refused', notice: noticeOf(error, this.workroom) };
    }
  }

  private async exclusively<T>(
    job: (signal: AbortSignal) => Promise<T>,
    label?: string,
    abort = new AbortController(),
  ): Promise<T> {
    if (this.job) throw new LeewayError(l10n.t('The chat is busy. Wait for it, or stop it first.'));
    const { journal } = this.workroom;
    const result = journal
      .locked(() => job(abort.signal), abort.signal)
      .finally(() => {
        this.job = undefined;
        if (label) journal.show({ kind: 'idle' });
      });
    this.job = { abort, done: result.catch(() => undefined) };
    if (label) journal.show({ kind: 'working', label });
    return result;
  }
}

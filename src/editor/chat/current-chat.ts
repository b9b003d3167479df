import * as vscode from 'vscode';
import type { Source } from '../../core/attachments/attachment';
import type { Meter } from '../../core/budget/meter';
import type { ChatEvent, Confirmation, Consent, Draft, Host, SendResult } from '../../core/chat/api';
import type { AttachmentQuote } from '../../core/chat/items';
import type { Notice } from '../../core/chat/notice';
import type { ChatSession } from '../../core/chat/session';
import { messageOf } from '../../core/errors';
import type { Leeway } from '../../core/leeway';
import { Queue } from '../../core/queue';
import { type Reading, readingOf } from '../../core/monitor/describe';
import type { ImportedChat } from '../../core/transfer/import';
import { SavedDraft } from './saved-draft';
import { SerialTask } from '../serial-task';

const LAST_CHAT_KEY = 'leeway.lastChat';
const MEASURE_DELAY_MS = 150;

export interface Measured {
  meter: Meter;
  moment: 'draft' | 'send' | 'stream' | 'reply';
}

/** The chat that this window shows, with its draft and its meter. Every display takes its figures from here. */
export class CurrentChat implements vscode.Disposable {
  private readonly sessionChanged = new vscode.EventEmitter<ChatSession>();
  private readonly measured = new vscode.EventEmitter<Measured>();
  private readonly chatEvent = new vscode.EventEmitter<ChatEvent>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly revealed = new vscode.EventEmitter<string | undefined>();
  readonly onDidChangeSession = this.sessionChanged.event;
  readonly onDidMeasure = this.measured.event;
  readonly onChatEvent = this.chatEvent.event;
  /** The draft, the quotes, the confirmation or the problem has changed. */
  readonly onDidChange = this.changed.event;
  readonly onDidReveal = this.revealed.event;

  /** The last chat is reopened. */
  readonly opened: Promise<void>;
  /** It is also measured, which takes seconds when it has large attachments. */
  readonly ready: Promise<void>;
  readonly composing: SavedDraft;
  /** A question that holds up a send until the user answers it. */
  confirmation: { question: Confirmation; answer(consent: Consent): void } | undefined;
  /** Why the last thing that the user asked for did not happen. It is not part of the chat. */
  problem: Notice | undefined;

  private readonly host: Host;
  private readonly measuring = new SerialTask(() => this.measure(), MEASURE_DELAY_MS);
  private chat: ChatSession;
  private unsubscribe: () => void;
  private latest: Measured | undefined;
  private readonly queue = new Queue();
  private sending = false;
  private quoted: AttachmentQuote[] = [];

  constructor(
    private readonly leeway: Leeway,
    private readonly state: vscode.Memento,
    workspace: Pick<Host, 'readOptions' | 'instructions'>,
  ) {
    this.host = {
      readOptions: () => workspace.readOptions(),
      instructions: () => workspace.instructions(),
      confirm: (question, signal) => this.confirm(question, signal),
      background: true,
    };
    this.composing = new SavedDraft(state, leeway.memory, {
      onChange: () => {
        this.changed.fire();
        this.refresh();
      },
      onError: (error) => this.fail(error),
    });
    this.chat = leeway.newChat(this.host);
    this.unsubscribe = this.chat.subscribe((event) => this.relay(event));
    const last = state.get<string>(LAST_CHAT_KEY);
    if (last === undefined) void state.update(LAST_CHAT_KEY, this.chat.id);
    const loading = this.queue.run(() => this.composing.load());
    this.opened = Promise.all([loading, last === undefined || this.open(last)]).then(
      () => undefined,
      (error) => this.fail(error),
    );
    this.ready = this.opened.then(() => this.measuring.run());
  }

  get session(): ChatSession {
    return this.chat;
  }

  get draft(): Draft {
    return this.composing.value;
  }

  get meter(): Meter | undefined {
    return this.latest?.meter;
  }

  /** Quotes are for the next question, so a complete reading that is under way has to be put back in. */
  get quotes(): AttachmentQuote[] {
    const { kind } = this.chat.activity;
    if (kind === 'idle' || kind === 'streaming') return this.quoted;
    const last = this.chat.lineage().findLast((entry) => entry.kind === 'message');
    const isRead = (quote: AttachmentQuote) =>
      last?.attachments?.some(({ id, mode }) => id === quote.id && mode === 'everything');
    return this.quoted.map((quote) => (isRead(quote) ? { ...quote, mode: 'everything' } : quote));
  }

  get reading(): Reading | undefined {
    return readingOf(this.quotes);
  }

  /** Measures again, after a change of settings, sign-in or files. */
  refresh(): void {
    this.measuring.schedule();
  }

  newChat(): Promise<void> {
    return this.switchTo(() => this.leeway.newChat(this.host));
  }

  open(id: string): Promise<void> {
    return this.switchTo(() => (id === this.chat.id ? this.chat : this.leeway.openChat(id, this.host)));
  }

  importChat(chat: ImportedChat): Promise<void> {
    return this.switchTo(() => this.leeway.importChat(chat, this.host));
  }

  fork(messageId: string): Promise<void> {
    return this.switchTo(() => this.leeway.forkChat(this.chat, messageId, this.host));
  }

  async rename(id: string, title: string): Promise<void> {
    if (id === this.chat.id) return this.chat.rename(title);
    const other = await this.leeway.openChat(id, this.host);
    await other.rename(title).finally(() => other.dispose());
  }

  /** Sources that take time to gather come as a function, and a send that follows waits for them. */
  attach(sources: Source[] | (() => Promise<Source[]>)): Promise<void> {
    return this.queue.run(async () => {
      this.composing.attach(Array.isArray(sources) ? sources : await sources(), this.chat);
    });
  }

  /** Sends the draft. It stays as it is until the chat has saved it, and `onAccepted` then hears of it. */
  async send(onAccepted: (sent: Draft) => void): Promise<void> {
    await this.queue.idle;
    if (this.sending) return;
    this.sending = true;
    const { chat, draft } = this;
    const unsubscribe = chat.subscribe((event) => {
      if (event.kind !== 'accepted') return;
      unsubscribe();
      this.composing.remove(draft);
      onAccepted(draft);
    });
    try {
      await this.attempt(chat.send(draft));
    } finally {
      unsubscribe();
      this.sending = false;
    }
  }

  /** Shows a refusal, the one outcome of a send that leaves no trace in the chat. */
  async attempt(sending: Promise<SendResult>): Promise<void> {
    this.report(undefined);
    const result = await sending;
    if (result.kind === 'refused') this.report(result.notice);
  }

  report(problem: Notice | undefined): void {
    this.problem = problem;
    this.changed.fire();
  }

  fail(error: unknown): void {
    this.report({ level: 'error', text: messageOf(error) });
  }

  /** Shows the chat, and scrolls to the item or puts the cursor in the message box. */
  async reveal(itemId?: string): Promise<void> {
    await vscode.commands.executeCommand('leeway.chat.focus');
    this.revealed.fire(itemId);
  }

  dispose(): void {
    this.measuring.dispose();
    this.composing.dispose();
    void this.leave();
    for (const emitter of [this.sessionChanged, this.measured, this.chatEvent, this.changed, this.revealed])
      emitter.dispose();
  }

  /** Switches take turns, so the last one asked for wins. One that fails leaves the present chat in place. */
  private switchTo(next: () => ChatSession | Promise<ChatSession>): Promise<void> {
    return this.queue.run(async () => {
      const session = await next();
      if (session === this.chat) return;
      const stopped = this.chat.activity.kind === 'idle' ? undefined : this.chat.title;
      await this.leave();
      this.chat = session;
      this.unsubscribe = session.subscribe((event) => this.relay(event));
      this.latest = undefined;
      this.quoted = [];
      this.problem = stopped
        ? {
            level: 'info',
            text: vscode.l10n.t('Leaving "{0}" stopped its reply. Open that chat to go on.', stopped),
          }
        : undefined;
      void this.state.update(LAST_CHAT_KEY, session.id);
      this.composing.moveTo(session);
      this.sessionChanged.fire(session);
      void this.measuring.run();
    });
  }

  private leave(): Promise<void> {
    this.unsubscribe();
    this.chat.stop();
    return this.chat.dispose();
  }

  private relay(event: ChatEvent): void {
    if (event.kind === 'meter') this.publish(event);
    if (event.kind === 'changed' || (event.kind === 'activity' && event.activity.kind === 'idle'))
      this.refresh();
    this.chatEvent.fire(event);
  }

  private async measure(): Promise<void> {
    const { chat, latest } = this;
    try {
      const { meter, attachments } = await chat.measure(this.draft);
      if (chat !== this.chat) return;
      this.quoted = attachments;
      // A send reports its own meter, which is newer than any measurement that it overtook.
      const isReporting = latest && latest.moment !== 'draft' && chat.activity.kind !== 'idle';
      if (this.latest === latest && !isReporting) this.publish({ meter, moment: 'draft' });
      this.changed.fire();
    } catch (error) {
      if (chat === this.chat) this.fail(error);
    }
  }

  private publish({ meter, moment }: Measured): void {
    this.latest = { meter, moment };
    this.measured.fire(this.latest);
  }

  private confirm(question: Confirmation, signal: AbortSignal): Promise<Consent> {
    if (signal.aborted) return Promise.resolve('no');
    return new Promise((resolve) => {
      const decline = () => answer('no');
      const answer = (consent: Consent) => {
        signal.removeEventListener('abort', decline);
        this.confirmation = undefined;
        this.changed.fire();
        resolve(consent);
      };
      this.confirmation?.answer('no');
      signal.addEventListener('abort', decline);
      this.confirmation = { question, answer };
      this.changed.fire();
      void vscode.commands.executeCommand('leeway.chat.focus', { preserveFocus: true });
    });
  }
}

import * as vscode from 'vscode';
import type { ChatSession, ImportedChat, Leeway } from '../../core';
import {
  messageOf,
  Queue,
  snapshotOf,
  type AttachmentEstimate,
  type ChatEvent,
  type Draft,
  type Host,
  type Meter,
  type MeterSnapshot,
  type Notice,
  type SendResult,
  type Source,
} from '../../core/common';
import { workspaceId } from '../workspace';
import { ChatHost, type OpenChat, type Workspace } from './chat-host';
import { LeftChats } from './left-chats';
import { ProjectSwitch } from './project-switch';
import { SavedDraft } from './saved-draft';
import { SerialTask } from '../common/serial-task';

const LAST_CHAT_KEY = 'leeway.lastChat';
const MEASURE_DELAY_MS = 150;

export interface Measured {
  meter: Meter;
  moment: 'draft' | 'send' | 'stream' | 'reply';
}

/** The chat that this window shows, with its draft and its meter. Every display takes its figures from here. */
export class CurrentChat {
  private readonly sessionChanged = new vscode.EventEmitter<ChatSession>();
  private readonly measured = new vscode.EventEmitter<Measured>();
  private readonly chatEvent = new vscode.EventEmitter<ChatEvent>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly revealed = new vscode.EventEmitter<string | undefined>();
  readonly onDidChangeSession = this.sessionChanged.event;
  readonly onDidMeasure = this.measured.event;
  readonly onChatEvent = this.chatEvent.event;
  /** The draft, the estimates, the confirmation or the problem has changed. */
  readonly onDidChange = this.changed.event;
  readonly onDidReveal = this.revealed.event;

  /** The last chat is reopened. */
  readonly opened: Promise<void>;
  readonly composing: SavedDraft;
  readonly project: ProjectSwitch;
  readonly left = new LeftChats(() => this.changed.fire());
  /** Why the last thing that the user asked for did not happen. It is not part of the chat. */
  problem: Notice | undefined;

  private readonly measuring = new SerialTask(() => this.measure(), MEASURE_DELAY_MS);
  private chat: OpenChat;
  private unsubscribe: () => void;
  private latest: Measured | undefined;
  private readonly queue = new Queue();
  /** The draft is on its way, and not yet saved as a question. */
  private sending = false;
  /** The messages entered during a reply, which stand one after another at the start of the draft. */
  private waiting: { texts: string[]; onAccepted: (sent: Draft) => void } | undefined;
  /** For each question that is being edited, what the draft had attached before. */
  private readonly editing = new Map<string, Draft['attachments']>();
  private estimated: AttachmentEstimate[] = [];

  constructor(
    private readonly leeway: Leeway,
    private readonly state: vscode.Memento,
    private readonly workspace: Workspace,
  ) {
    this.project = new ProjectSwitch(state);
    this.project.onDidChange(() => {
      this.changed.fire();
      this.refresh();
    });
    this.composing = new SavedDraft(state, leeway.memory, {
      onChange: () => {
        if (this.waiting && !this.draft.text.startsWith(this.waiting.texts.join('')))
          this.waiting = undefined;
        this.changed.fire();
        this.refresh();
      },
      onError: (error) => this.fail(error),
    });
    const host = this.newHost();
    this.chat = { host, session: leeway.newChat(host) };
    this.unsubscribe = this.session.subscribe((event) => this.relay(event));
    const loading = this.queue.run(() => this.composing.load());
    this.opened = Promise.all([loading, this.reopen()]).then(
      () => undefined,
      (error) => this.fail(error),
    );
    void this.opened.then(() => this.measuring.run());
  }

  get session(): ChatSession {
    return this.chat.session;
  }

  get confirmation(): ChatHost['confirmation'] {
    return this.chat.host.confirmation;
  }

  /** The start of the draft goes when the reply under way is in. Changing that start calls it off. */
  get isDraftWaiting(): boolean {
    return this.waiting !== undefined;
  }

  get draft(): Draft {
    return this.composing.value;
  }

  get meter(): Meter | undefined {
    return this.latest?.meter;
  }

  /** Estimates are for the next question, so Read everything has to be put back in while it is under way. */
  get estimates(): AttachmentEstimate[] {
    const { kind } = this.session.activity;
    if (kind === 'idle' || kind === 'streaming') return this.estimated;
    const last = this.session.lineage().findLast((entry) => entry.kind === 'message');
    const isRead = (estimate: AttachmentEstimate) =>
      last?.attachments?.some(({ id, mode }) => id === estimate.id && mode === 'everything');
    return this.estimated.map((estimate) =>
      isRead(estimate) ? { ...estimate, mode: 'everything' } : estimate,
    );
  }

  get reading(): MeterSnapshot | undefined {
    return snapshotOf(this.estimates);
  }

  /** Measures again, after a change of settings, sign-in or files. */
  refresh(): void {
    this.measuring.schedule();
  }

  newChat(): Promise<void> {
    return this.switchTo((host) => this.leeway.newChat(host));
  }

  open(id: string): Promise<void> {
    return this.queue.run(async () => {
      if (id === this.session.id) return;
      await this.show(
        this.left.take(id) ??
          (await this.make((host) => this.leeway.openChat(id, host, { readsAhead: true }))),
      );
    });
  }

  importChat(chat: ImportedChat): Promise<void> {
    return this.switchTo((host) => this.leeway.importChat(chat, host));
  }

  fork(messageId: string): Promise<void> {
    return this.switchTo((host) => this.leeway.forkChat(this.session, messageId, host));
  }

  async rename(id: string, title: string): Promise<void> {
    const open = id === this.session.id ? this.chat : this.left.find(id);
    if (open) return open.session.rename(title);
    const other = await this.leeway.openChat(id, this.newHost());
    await other.rename(title).finally(() => other.dispose());
  }

  async delete(id: string): Promise<void> {
    if (id === this.session.id) await this.newChat();
    await this.left.close(id);
    await this.leeway.chats.delete(id);
  }

  /** Sources that take time to gather come as a function, and a send that follows waits for them. */
  attach(sources: Source[] | (() => Promise<Source[]>)): Promise<void> {
    return this.queue.run(async () => {
      this.composing.attach(Array.isArray(sources) ? sources : await sources(), this.session);
      this.report(undefined);
    });
  }

  /** Sends the draft. It stays as it is until the chat has saved it, and `onAccepted` then hears of it. */
  async send(onAccepted: (sent: Draft) => void, [only, ...later]: string[] = []): Promise<void> {
    const entered = this.draft.text;
    await this.queue.idle;
    if (this.sending) return;
    const { session } = this;
    // Keys that were typed after Enter may have arrived meanwhile.
    const text = entered && this.draft.text.startsWith(entered) ? entered : this.draft.text;
    const draft = { ...this.draft, text: only ?? text };
    if (this.chat.turn) {
      const texts = this.waiting?.texts ?? [];
      const added = text.slice(texts.join('').length);
      if (added.trim()) this.waiting = { texts: [...texts, added], onAccepted };
      return this.changed.fire();
    }
    this.sending = true;
    const unsubscribe = session.subscribe((event) => {
      if (event.kind !== 'accepted') return;
      this.sending = false;
      this.composing.remove(draft);
      if (later.length > 0 && this.draft.text.startsWith(later.join('')))
        this.waiting = { texts: later, onAccepted };
      onAccepted(draft);
    });
    await this.attempt(() => session.send(draft).finally(unsubscribe));
  }

  startEdit(id: string): void {
    this.editing.set(id, this.draft.attachments);
  }

  /** Sends a new version of a question, with whatever was attached while it was being edited. */
  async resend(id: string, text: string): Promise<void> {
    await this.queue.idle;
    const before = new Set((this.editing.get(id) ?? this.draft.attachments).map((each) => each.id));
    const attachments = this.draft.attachments.filter((each) => !before.has(each.id));
    await this.attempt((session) => {
      const unsubscribe = session.subscribe((event) => {
        if (event.kind === 'accepted') this.composing.remove({ text: '', attachments });
      });
      return session.send({ text, attachments }, { replace: id }).finally(unsubscribe);
    });
  }

  holdDraft(): void {
    this.waiting = undefined;
    this.changed.fire();
  }

  /** Runs a send, and shows a refusal, the one outcome that leaves no trace in the chat. */
  async attempt(send: (session: ChatSession) => Promise<SendResult>): Promise<void> {
    const { chat } = this;
    // The buttons that send are disabled during a reply, so this is the second click of two.
    if (chat.turn) return;
    this.report(undefined);
    const result = await (chat.turn = send(chat.session));
    chat.turn = undefined;
    if (chat !== this.chat) return;
    if (result.kind === 'refused') this.report(result.notice);
    this.sending = false;
    const next = this.waiting;
    this.holdDraft();
    // A switch of chats may be under way, and the draft was meant for this one.
    await this.queue.idle;
    if (next && result.kind === 'answered' && chat === this.chat)
      await this.send(next.onAccepted, next.texts);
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

  /** Stops every chat, and resolves once their partial replies are saved. */
  async close(): Promise<void> {
    this.measuring.dispose();
    this.project.dispose();
    this.unsubscribe();
    for (const emitter of [this.sessionChanged, this.measured, this.chatEvent, this.changed, this.revealed])
      emitter.dispose();
    await Promise.all([this.composing.close(), this.session.dispose(), this.left.closeAll()]);
  }

  /** A window with no chat of its own yet, as after a folder is added, takes the workspace's latest. */
  private async reopen(): Promise<void> {
    const latest = async () => workspaceId(this.state) && (await this.leeway.chats.list())[0]?.id;
    const last = this.state.get<string>(LAST_CHAT_KEY) ?? (await latest());
    if (last !== undefined) await this.open(last);
  }

  private newHost(): ChatHost {
    const host: ChatHost = new ChatHost(this.workspace, this.project, () => {
      this.changed.fire();
      if (host.confirmation)
        void vscode.commands.executeCommand('leeway.chat.focus', { preserveFocus: true });
    });
    return host;
  }

  private async make(start: (host: Host) => ChatSession | Promise<ChatSession>): Promise<OpenChat> {
    const host = this.newHost();
    return { host, session: await start(host) };
  }

  /** Switches take turns, so the last one asked for wins. One that fails leaves the present chat in place. */
  private switchTo(start: (host: Host) => ChatSession | Promise<ChatSession>): Promise<void> {
    return this.queue.run(async () => this.show(await this.make(start)));
  }

  private async show(chat: OpenChat): Promise<void> {
    this.unsubscribe();
    // The draft follows the user, so a send that has not yet saved it cannot go on behind.
    await (this.sending ? this.session.dispose() : this.left.leave(this.chat));
    const unsent =
      this.waiting &&
      vscode.l10n.t(
        'Your waiting message was not sent to "{0}". It is still in the box.',
        this.session.title,
      );
    const { session } = (this.chat = chat);
    this.unsubscribe = session.subscribe((event) => this.relay(event));
    this.latest = this.waiting = undefined;
    this.problem = unsent ? { level: 'info', text: unsent } : undefined;
    this.sending = false;
    this.estimated = [];
    this.remember();
    this.composing.moveTo(session);
    this.sessionChanged.fire(session);
    void this.measuring.run();
  }

  private remember(): void {
    void this.state.update(LAST_CHAT_KEY, this.session.id);
  }

  private relay(event: ChatEvent): void {
    if (event.kind === 'meter') this.publish(event);
    if (event.kind === 'accepted') this.remember();
    if (event.kind === 'changed' || (event.kind === 'activity' && event.activity.kind === 'idle'))
      this.refresh();
    this.chatEvent.fire(event);
  }

  private async measure(): Promise<void> {
    const { session: chat, latest } = this;
    try {
      const { meter, attachments } = await chat.measure(this.draft);
      if (chat !== this.session) return;
      this.estimated = attachments;
      // A send reports its own meter, which is newer than any measurement that it overtook.
      const isReporting = latest && latest.moment !== 'draft' && chat.activity.kind !== 'idle';
      if (this.latest === latest && !isReporting) this.publish({ meter, moment: 'draft' });
      this.changed.fire();
    } catch (error) {
      if (chat === this.session) this.fail(error);
    }
  }

  private publish({ meter, moment }: Measured): void {
    this.latest = { meter, moment };
    this.measured.fire(this.latest);
  }
}

import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import type { Chip, Panel, Update } from '../../protocol/chat';
import { mountPage } from '../common/webview-page';
import type { WorkspaceHost } from '../workspace';
import type { ProposalReview } from './apply/proposal-review';
import { Compression } from './compression';
import type { CurrentChat } from './current-chat';
import { FileFinder } from './file-finder';
import { handleIntent } from './intents';
import { PageFeed } from './page-feed';
import { activeName } from './sources';
import { SerialTask } from '../common/serial-task';

/** Changes reach the page at most this often, however fast a reply streams. */
const FRAME_MS = 33;

/** The host's side of the chat panel. */
export class ChatView implements vscode.WebviewViewProvider, vscode.Disposable {
  private readonly flushing = new SerialTask(() => this.flush(), FRAME_MS);
  readonly files = new FileFinder();
  readonly compression: Compression;
  private readonly subscriptions: vscode.Disposable[];
  private view: vscode.WebviewView | undefined;
  /** Missing until the page says that it is ready. */
  private feed: PageFeed | undefined;
  private toReveal: { id?: string } | undefined;
  private signedIn = true;
  /** Its schemas are built with the first message, not at start-up. One promise keeps the messages in order. */
  private protocol?: Promise<typeof import('../../protocol/chat')>;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly leeway: Leeway,
    readonly current: CurrentChat,
    readonly review: ProposalReview,
    readonly workspace: WorkspaceHost,
  ) {
    this.compression = new Compression(current, () => this.flushing.schedule());
    this.subscriptions = [
      this.flushing,
      this.review,
      review.handEdits.onDidChange((proposal) => {
        this.feed?.sendAgain(proposal);
        this.flushing.schedule();
      }),
      current.onDidChange(() => this.flushing.schedule()),
      // The pickers must not wait for the meter, which takes seconds when a large folder is attached.
      vscode.workspace.onDidChangeConfiguration(() => this.flushing.schedule()),
      vscode.window.onDidChangeActiveTextEditor(() => this.flushing.schedule()),
      vscode.window.onDidChangeTextEditorSelection(() => this.view?.visible && this.flushing.schedule()),
      current.onDidMeasure(({ moment }) => {
        if (moment === 'draft') void this.checkSignIn();
        this.flushing.schedule();
      }),
      current.onChatEvent((event) => {
        this.feed?.hear(event);
        this.compression.hear(event);
        if (event.kind === 'activity' && event.activity.kind === 'idle') this.flag();
        this.flushing.schedule();
      }),
      current.onDidChangeSession(() => {
        this.compression.close();
        if (this.feed) this.startFeed();
      }),
      current.onDidReveal((id) => {
        this.toReveal = { id };
        this.flush();
      }),
    ];
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const listening = view.webview.onDidReceiveMessage((message) => void this.receive(message));
    view.onDidChangeVisibility(() => {
      if (view.visible) view.badge = { value: 0, tooltip: '' };
      this.flushing.schedule();
    });
    view.onDidDispose(() => {
      listening.dispose();
      this.view = this.feed = undefined;
    });
    mountPage(view.webview, this.extensionUri, 'chat', vscode.l10n.t('Leeway Chat'));
  }

  post(update: Update): void {
    void this.view?.webview.postMessage(update);
  }

  async greet(): Promise<void> {
    await Promise.all([this.current.opened, this.checkSignIn()]);
    this.startFeed();
  }

  turnPage(toward: 'earlier' | 'later' | 'latest'): void {
    this.feed?.move(toward);
    this.flush();
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async receive(message: unknown): Promise<void> {
    try {
      const { parseIntent } = await (this.protocol ??= import('../../protocol/chat'));
      const intent = parseIntent(message);
      if (intent) await handleIntent(intent, this);
      else this.current.fail(vscode.l10n.t('The chat panel sent a request that Leeway does not understand.'));
    } catch (error) {
      this.current.fail(error);
    }
  }

  private async checkSignIn(): Promise<void> {
    this.signedIn = await this.leeway.account().then(Boolean, () => false);
    this.flushing.schedule();
  }

  private startFeed(): void {
    const { session, draft } = this.current;
    this.post({ kind: 'snapshot', chat: session.id, draft: draft.text, panel: this.panel(this.chips()) });
    this.feed = new PageFeed(
      session,
      (proposal) => this.review.handEdits.filesOf(proposal),
      (update) => this.post(update),
    );
    this.flush();
  }

  private flush(): void {
    const { view, feed, toReveal } = this;
    if (!view || !feed) return;
    if (toReveal?.id) feed.include(toReveal.id);
    const chips = this.chips();
    feed.flush(this.panel(chips), chips);
    if (toReveal) this.post({ kind: 'reveal', ...toReveal });
    this.toReveal = undefined;
    // The header of a container with one view shows its title, but no description.
    const { session } = this.current;
    const title = session.entries().length > 0 ? session.title : vscode.l10n.t('Chat');
    if (view.title !== title) view.title = title;
  }

  private panel(chips: Chip[]): Panel {
    const { session, meter, reading, confirmation, problem, left, isDraftWaiting } = this.current;
    const settings = this.leeway.settings();
    const active = activeName();
    return {
      activity: session.activity,
      meter,
      reading,
      signedIn: this.signedIn,
      model: settings.model,
      thinking: settings.thinkingLevel,
      strategy: settings.compression.strategy,
      confirmation: confirmation?.question,
      problem,
      compressor: this.compression.state,
      left: left.all,
      isDraftWaiting,
      project: this.current.project.chip,
      offered: chips.some(({ label }) => label === active) ? undefined : active,
    };
  }

  /** A reply that ends out of sight leaves a mark on the activity bar. */
  private flag(): void {
    if (this.view?.visible === false)
      this.view.badge = { value: 1, tooltip: vscode.l10n.t('A reply has ended') };
  }

  /** The list comes from the chat and the draft, since the quotes follow a send only once it is measured. */
  private chips(): Chip[] {
    const { session, draft, estimates } = this.current;
    const estimated = new Map(estimates.map((estimate) => [estimate.id, estimate]));
    const drafted = new Set(draft.attachments.map(({ id }) => id));
    const sent = session.attachments().filter(({ id }) => !drafted.has(id));
    return [...sent, ...draft.attachments].map(({ id, label }) => ({
      id,
      label,
      inDraft: drafted.has(id),
      estimate: estimated.get(id),
    }));
  }
}

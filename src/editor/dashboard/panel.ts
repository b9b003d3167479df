import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import { messageOf } from '../../core/common';
import { fromDashboardSchema, type FromDashboard, type ToDashboard } from '../../protocol/dashboard';
import { runAction } from '../chat/actions';
import type { CurrentChat } from '../chat/current-chat';
import { mountPage } from '../common/webview-page';
import type { WorkspaceHost } from '../workspace';
import { exportUsage } from './export-usage';
import { Feed } from './feed';
import { FolderTree, type TreeSubject } from './folder-tree';
import { followInsight } from './follow-insight';
import { Preferences } from './preferences';

/** One open dashboard: it feeds the page while that is visible, and carries out what the page asks for. */
export class DashboardPanel {
  private readonly preferences: Preferences;
  private feed: Feed | undefined;
  private folder: { tree: FolderTree; isLoaded: boolean } | undefined;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    context: vscode.ExtensionContext,
    private readonly leeway: Leeway,
    private readonly current: CurrentChat,
    private readonly workspace: WorkspaceHost,
  ) {
    this.preferences = new Preferences(context.globalState);
    panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
    panel.webview.onDidReceiveMessage((data) => {
      const { data: message } = fromDashboardSchema.safeParse(data);
      if (message)
        this.handle(message).catch((error) => this.post({ kind: 'problem', text: messageOf(error) }));
    });
    panel.onDidChangeViewState(() => {
      if (!panel.visible) this.stopFeed();
      // A page that was hidden for only a moment is not loaded again, and does not say that it is ready.
      else if (!this.feed) this.startFeed();
    });
    const following = vscode.Disposable.from(
      current.onDidChangeSession(() => this.closeFolder()),
      // Removing the chip from the draft takes its ticks with it.
      current.onDidMeasure(({ moment }) => moment !== 'stream' && this.folder && this.sendFolder()),
    );
    panel.onDidDispose(() => {
      following.dispose();
      this.stopFeed();
    });
    mountPage(panel.webview, context.extensionUri, 'dashboard', panel.title);
  }

  async showFolder(subject: TreeSubject): Promise<void> {
    const count = async (path: string) =>
      (await this.leeway.worker.countFiles([path], this.workspace.readOptions())).files;
    const folder = (this.folder = {
      tree: new FolderTree(subject, this.current, count),
      isLoaded: false as boolean,
    });
    this.sendFolder();
    try {
      await folder.tree.load();
      folder.isLoaded = true;
    } finally {
      if (this.folder === folder && !folder.isLoaded) this.closeFolder();
    }
    this.sendFolder();
  }

  private closeFolder(): void {
    this.folder = undefined;
    this.sendFolder();
  }

  private sendFolder(): void {
    const view = this.folder?.isLoaded ? this.folder.tree.view() : undefined;
    if (this.folder?.isLoaded && !view) this.folder = undefined;
    this.post({ kind: 'folder', folder: this.folder && { view } });
  }

  private startFeed(): void {
    this.feed ??= new Feed(this.leeway, this.current, this.preferences, (message) => this.post(message));
    this.feed.sendAll();
    this.sendFolder();
  }

  private stopFeed(): void {
    this.feed?.dispose();
    this.feed = undefined;
  }

  /** A panel that is closed throws at any use, and work that was under way may end after that. */
  private post(message: ToDashboard): void {
    if (this.feed) void this.panel.webview.postMessage(message);
  }

  private async handle(message: FromDashboard): Promise<void> {
    const { current, preferences } = this;
    switch (message.kind) {
      case 'ready':
        if (this.panel.visible) this.startFeed();
        return;
      case 'filter':
        return this.remember(preferences.changeFilter(message.change));
      case 'dismissInsight':
        return this.remember(preferences.dismiss(message.id));
      case 'restoreInsights':
        return this.remember(preferences.restoreDismissed());
      case 'followInsight':
        return this.follow(message.id);
      case 'continueSession': {
        const session = this.feed?.agents.find(({ id }) => id === message.id);
        if (session) await vscode.commands.executeCommand('leeway.importChat', vscode.Uri.file(session.path));
        return;
      }
      case 'declareTier':
        await this.leeway.declareTier(message.tier);
        return current.refresh();
      case 'showFolder':
        return this.showFolder({ attachment: message.id });
      case 'closeFolder':
        return this.closeFolder();
      case 'openPart':
        await this.folder?.tree.open(message.path);
        return this.sendFolder();
      case 'leavePartOut':
        // The page has changed its box already, so it needs the true state after a refusal too.
        return this.folder?.tree.setLeftOut(message.path, message.isLeftOut).finally(() => this.sendFolder());
      case 'ignorePart':
        await this.folder?.tree.ignore(message.path);
        return this.sendFolder();
      case 'openProtectedTerminal':
        return followInsight({ kind: message.kind }, current);
      case 'act':
        return runAction(message.action, current);
      case 'mark':
        return current.session.mark(message.id, message.mark);
      case 'goTo':
        if (message.chat !== undefined) await current.open(message.chat);
        return current.reveal(message.item);
      case 'undo':
        await current.session.undoCompression();
        return;
      case 'exportCsv':
        return exportUsage(this.leeway, preferences.filter.days);
    }
  }

  private async remember(saving: Promise<void>): Promise<void> {
    await saving;
    this.feed?.sendAll();
  }

  private async follow(id: string): Promise<void> {
    const action = this.feed?.report?.insights.find((insight) => insight.id === id)?.action;
    if (!action) return;
    await followInsight(action, this.current);
    // These are done with at once, although the ledger shows the pattern until a later turn.
    if (action.kind === 'leaveOut' || action.kind === 'newChat')
      await this.remember(this.preferences.dismiss(id));
  }
}

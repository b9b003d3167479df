import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import type { CurrentChat } from '../chat/current-chat';
import { DASHBOARD_VIEW } from '../common/view-ids';
import type { WorkspaceHost } from '../workspace';
import type { TreeSubject } from './folder-tree';
import type { DashboardPanel } from './panel';

/** Keeps a window to one dashboard. */
export class Dashboard {
  private open: vscode.WebviewPanel | undefined;
  private page: DashboardPanel | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly leeway: Leeway,
    private readonly current: CurrentChat,
    private readonly workspace: WorkspaceHost,
  ) {}

  /** `subject` is the command's argument. If it names a folder's attachment or counted files, their tree opens. */
  async show(subject?: unknown): Promise<void> {
    if (this.open) this.open.reveal();
    else await this.create();
    if (subject instanceof Object && ('attachment' in subject || 'files' in subject))
      await this.page?.showFolder(subject as TreeSubject);
  }

  private async create(): Promise<void> {
    const title = vscode.l10n.t('Leeway Dashboard');
    await this.adopt(
      vscode.window.createWebviewPanel(DASHBOARD_VIEW, title, vscode.ViewColumn.Active, {
        enableFindWidget: true,
      }),
    );
  }

  async adopt(panel: vscode.WebviewPanel): Promise<void> {
    // A tab from before a reload is restored only when it is first shown, by when there may be another.
    this.open?.dispose();
    this.open = panel;
    panel.onDidDispose(() => {
      if (this.open === panel) this.open = undefined;
    });
    const { DashboardPanel } = await import('./panel');
    if (this.open === panel)
      this.page = new DashboardPanel(panel, this.context, this.leeway, this.current, this.workspace);
  }
}

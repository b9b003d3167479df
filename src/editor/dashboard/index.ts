import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import type { CurrentChat } from '../chat/current-chat';
import { DASHBOARD_VIEW } from '../views';

/** Keeps a window to one dashboard. */
export class Dashboard {
  private open: vscode.WebviewPanel | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly leeway: Leeway,
    private readonly current: CurrentChat,
  ) {}

  async show(): Promise<void> {
    if (this.open) return this.open.reveal();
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
    if (this.open === panel) new DashboardPanel(panel, this.context, this.leeway, this.current);
  }
}

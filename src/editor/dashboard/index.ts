import * as vscode from 'vscode';
import type { Leeway } from '../../core/leeway';
import type { CurrentChat } from '../chat/current-chat';
import { registerAlerts } from './alerts';

const VIEW_TYPE = 'leeway.dashboard';

export function registerDashboard(
  context: vscode.ExtensionContext,
  leeway: Leeway,
  current: CurrentChat,
): vscode.Disposable {
  let open: vscode.WebviewPanel | undefined;

  async function adopt(panel: vscode.WebviewPanel): Promise<void> {
    // A tab from before a reload is restored only when it is first shown, by when there may be another.
    open?.dispose();
    open = panel;
    panel.onDidDispose(() => {
      if (open === panel) open = undefined;
    });
    const { DashboardPanel } = await import('./panel');
    if (open === panel) new DashboardPanel(panel, context, leeway, current);
  }

  async function show(): Promise<void> {
    if (open) return open.reveal();
    const title = vscode.l10n.t('Leeway Dashboard');
    await adopt(
      vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active, {
        enableFindWidget: true,
      }),
    );
  }

  return vscode.Disposable.from(
    registerAlerts(leeway, current),
    vscode.commands.registerCommand('leeway.openDashboard', show),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: adopt,
    }),
  );
}

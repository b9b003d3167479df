import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { Accounts } from './editor/accounts';
import { registerChat } from './editor/chat';
import { CurrentChat } from './editor/chat/current-chat';
import { registerCommands } from './editor/commands';
import { registerDashboard } from './editor/dashboard';
import { registerProvider } from './editor/provider';
import { readSettings, reportInvalidSettings } from './editor/settings';
import { registerStatusBar } from './editor/status-bar';
import { WorkspaceHost, workspaceId } from './editor/workspace';
import { createLeeway } from './runtime';

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  const log = vscode.window.createOutputChannel('Leeway', { log: true });
  const accounts = new Accounts(context.secrets);
  const workspace = new WorkspaceHost(log);
  const runtime = createLeeway({
    distDir: context.asAbsolutePath('dist'),
    home: context.globalStorageUri.fsPath,
    workspace: workspaceId(),
    settings: readSettings,
    connect: () => accounts.connect(),
    log,
  });
  const { leeway } = runtime;
  const current = new CurrentChat(leeway, context.workspaceState, workspace);
  // Saving a reply that was still arriving takes the worker and the log, so they outlast the subscriptions.
  shutDown = async () => {
    await current.session.dispose();
    await runtime.dispose();
    log.dispose();
  };

  context.subscriptions.push(
    registerStatusBar(current),
    registerChat(context, leeway, current),
    registerDashboard(context, leeway, current),
    registerCommands({ leeway, current, accounts, workspace, log }),
    registerProvider(leeway, accounts, log),
    reportInvalidSettings(log),
    accounts.onDidChange(() => current.refresh()),
    workspace.onDidChange(() => current.refresh()),
    current,
    workspace,
    accounts,
  );
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}

import * as vscode from 'vscode';
import { Accounts } from './editor/common/accounts';
import { registerCommands } from './editor/commands';
import { watchGeminiCli } from './editor/dashboard/watch-agents';
import { LazyServices } from './editor/lazy-services';
import { registerProvider } from './editor/provider';
import { ModelList } from './editor/provider/model-list';
import { reportInvalidSettings } from './editor/common/settings';
import { registerStatusBar } from './editor/status-bar';
import { registerViews } from './editor/views';
import { shareTranslations } from './translations';

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.l10n.bundle) shareTranslations(vscode.l10n.bundle);
  const log = vscode.window.createOutputChannel('Leeway', { log: true });
  const accounts = new Accounts(context.secrets);
  const lazyServices = new LazyServices(context, accounts, log);
  const models = new ModelList(lazyServices.core, accounts, context.globalState, log);
  // Saving a reply that was still arriving takes the parts and the log, so they outlast the subscriptions.
  shutDown = () => lazyServices.stop().finally(() => log.dispose());

  context.subscriptions.push(
    registerStatusBar(lazyServices, models),
    registerViews(lazyServices.chat),
    registerCommands(lazyServices),
    registerProvider(lazyServices.core, models),
    models,
    accounts,
  );
  // The editor waits for activation, and other extensions wait for the thread, so what reads settings comes after.
  setImmediate(() => {
    context.subscriptions.push(reportInvalidSettings(log), watchGeminiCli(lazyServices.core, log));
    accounts.announceChange();
  });
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}

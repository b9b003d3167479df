import * as vscode from 'vscode';
import type { Leeway } from '../../core/leeway';
import type { Accounts } from '../accounts';
import type { CurrentChat } from '../chat/current-chat';
import { showError } from '../show-error';
import type { WorkspaceHost } from '../workspace';
import { selectModel, selectThinkingLevel } from './models';
import { ReadOnlyDocuments } from './read-only-documents';
import { requestDocument } from './reports';
import { setApiKey, signIn, signOut } from './sign-in';

interface Services {
  leeway: Leeway;
  current: CurrentChat;
  accounts: Accounts;
  workspace: WorkspaceHost;
  log: vscode.LogOutputChannel;
}

/** Registers every command but those of the chat and the dashboard. The larger ones load on first use. */
export function registerCommands({ leeway, current, accounts, workspace, log }: Services): vscode.Disposable {
  const documents = new ReadOnlyDocuments();
  const commands: Record<string, (...args: unknown[]) => unknown> = {
    setApiKey: () => setApiKey(accounts),
    signIn: () => signIn(accounts),
    signOut: () => signOut(accounts),
    selectModel: () => selectModel(leeway),
    selectThinkingLevel,
    showNextRequest: () => showNextRequest(current, documents),
    countTokens: async (clicked, selected) =>
      (await import('./count-tokens')).countTokens({ leeway, workspace, documents }, clicked, selected),
    importChat: async (file) => (await import('./transfer')).importChat(current, file),
    exportChat: async () => (await import('./transfer')).exportChat(current),
    showLog: () => log.show(),
  };
  const registrations = Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`leeway.${name}`, async (...args: unknown[]) => {
      try {
        return await run(...args);
      } catch (error) {
        return void showError(error, log);
      }
    }),
  );
  return vscode.Disposable.from(documents, ...registrations);
}

async function showNextRequest(current: CurrentChat, documents: ReadOnlyDocuments): Promise<void> {
  const request = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: vscode.l10n.t('Planning the next request') },
    () => current.opened.then(() => current.session.nextRequest(current.draft)),
  );
  await documents.show(`${vscode.l10n.t('Next Request')}.jsonc`, requestDocument(request));
}

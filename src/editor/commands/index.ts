import * as vscode from 'vscode';
import type { ChatPart } from '../chat';
import type { Parts } from '../parts';
import { showError } from '../show-error';
import { ReadOnlyDocuments } from './read-only-documents';

type Command = (...args: unknown[]) => unknown;

/** Every command. Each loads its code, and the parts that it needs, when it is first run. */
export function registerCommands(parts: Parts): vscode.Disposable {
  const { accounts, workspace, log } = parts;
  const documents = new ReadOnlyDocuments();
  const currentChat = async () => (await parts.chat.get()).current;

  /** What goes wrong with these is said in the panel, where the user is looking. */
  function inPanel(run: (chat: ChatPart, ...args: unknown[]) => Promise<void>): Command {
    return async (...args) => {
      const chat = await parts.chat.get();
      await chat.current.opened;
      await run(chat, ...args).catch((error: unknown) => {
        chat.current.fail(error);
        return chat.current.reveal();
      });
    };
  }

  const commands: Record<string, Command> = {
    openChat: inPanel(({ current }) => current.reveal()),
    newChat: inPanel(({ current }) => current.newChat().then(() => current.reveal())),
    showChats: inPanel(async ({ leeway, current }) =>
      (await import('../chat/chat-list')).showChats(leeway, current),
    ),
    addToChat: inPanel(async ({ current }, clicked, selected) => {
      await current.attach(await (await import('../chat/sources')).chosenSources(clicked, selected));
      await current.reveal();
    }),
    compressContext: inPanel(async ({ view }) => {
      await vscode.commands.executeCommand('leeway.chat.focus');
      view.compression.open();
    }),
    undoCompression: inPanel(({ view }) => view.compression.undo()),
    redoCompression: inPanel(({ view }) => view.compression.redo()),
    acceptChange: inPanel(({ view, current }) => view.review.runOnActive('accept', current.session, 'shown')),
    acceptAllChanges: inPanel(({ view, current }) =>
      view.review.runOnActive('accept', current.session, 'all'),
    ),
    discardChange: inPanel(({ view, current }) =>
      view.review.runOnActive('discard', current.session, 'shown'),
    ),

    openProtectedTerminal: async () => (await parts.terminals.get()).open(),
    openDashboard: async (subject) => (await parts.chat.get()).dashboard.show(subject),
    showNextRequest: async () =>
      (await import('./next-request')).showNextRequest(await currentChat(), documents),
    importChat: async (file) => (await import('./transfer')).importChat(await currentChat(), file),
    exportChat: async () => (await import('./transfer')).exportChat(await currentChat()),
    async countTokens(clicked, selected) {
      const services = { leeway: await parts.core.get(), workspace, documents };
      await (await import('./count-tokens')).countTokens(services, clicked, selected);
    },
    async copyContext(clicked, selected) {
      const { leeway, current } = await parts.chat.get();
      await (await import('./copy-context')).copyContext({ leeway, current, workspace }, clicked, selected);
    },

    setApiKey: async () => (await import('./sign-in')).setApiKey(parts),
    signIn: async () => (await import('./sign-in')).signIn(parts),
    signOut: async () => (await import('./sign-in')).signOut(accounts),
    selectModel: async () => (await import('./models')).selectModel(await parts.core.get()),
    selectThinkingLevel: async () => (await import('./models')).selectThinkingLevel(),
    async forgetLimits() {
      // A meter that was only remembered would go on showing the old budget.
      await (await parts.chat.get()).leeway.forgetLimits();
      accounts.announceChange();
      void vscode.window.showInformationMessage(
        vscode.l10n.t('Leeway has forgotten the limits and the tier that it learned for this sign-in.'),
      );
    },
    checkConnection: async () => (await import('./check-connection')).checkConnection(parts, documents),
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

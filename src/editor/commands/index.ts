import * as vscode from 'vscode';
import type { ChatPart } from '../start-chat';
import type { LazyServices } from '../lazy-services';
import { showError } from '../common/show-error';
import { ReadOnlyDocuments } from './read-only-documents';

type Command = (...args: unknown[]) => unknown;

/** Every command. Each loads its code, and the parts that it needs, when it is first run. */
export function registerCommands(lazyServices: LazyServices): vscode.Disposable {
  const { accounts, workspace, log } = lazyServices;
  const documents = new ReadOnlyDocuments();
  const currentChat = async () => (await lazyServices.chat.get()).current;

  /** What goes wrong with these is said in the panel, where the user is looking. */
  function inPanel(run: (chat: ChatPart, ...args: unknown[]) => Promise<void>): Command {
    return async (...args) => {
      const chat = await lazyServices.chat.get();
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

    openProtectedTerminal: async () => (await lazyServices.terminals.get()).open(),
    openDashboard: async (subject) => (await lazyServices.chat.get()).dashboard.show(subject),
    showNextRequest: async () =>
      (await import('./next-request')).showNextRequest(await currentChat(), documents),
    importChat: async (file) => (await import('./transfer')).importChat(await currentChat(), file),
    exportChat: async () => (await import('./transfer')).exportChat(await currentChat()),
    async countTokens(clicked, selected) {
      const services = { leeway: await lazyServices.core.get(), workspace, documents };
      await (await import('./count-tokens')).countTokens(services, clicked, selected);
    },
    async copyContext(clicked, selected) {
      const { leeway, current } = await lazyServices.chat.get();
      await (await import('./copy-context')).copyContext({ leeway, current, workspace }, clicked, selected);
    },

    setApiKey: async () => (await import('./sign-in')).setApiKey(lazyServices),
    signIn: async () => (await import('./sign-in')).signIn(lazyServices),
    signOut: async () => (await import('./sign-in')).signOut(accounts),
    selectModel: async () => (await import('./models')).selectModel(await lazyServices.core.get()),
    selectThinkingLevel: async () => (await import('./models')).selectThinkingLevel(),
    async forgetLimits() {
      // A meter that was only remembered would go on showing the old budget.
      await (await lazyServices.chat.get()).leeway.forgetLimits();
      accounts.announceChange();
      void vscode.window.showInformationMessage(
        vscode.l10n.t('Leeway has forgotten the limits and the tier that it learned for this sign-in.'),
      );
    },
    checkConnection: async () =>
      (await import('./check-connection')).checkConnection(lazyServices, documents),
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

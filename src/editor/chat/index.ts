import * as vscode from 'vscode';
import type { Source } from '../../core/attachments/attachment';
import { LeewayError } from '../../core/errors';
import type { Leeway } from '../../core/leeway';
import { showChats } from './chat-list';
import { ChatView } from './chat-view';
import type { CurrentChat } from './current-chat';
import { selectionsOf, sourcesOf } from './sources';

/** The Explorer passes the clicked item and all selected ones, an editor its file, and the palette nothing. */
async function chosenSources(clicked: unknown, selected: unknown): Promise<Source[]> {
  const uris = Array.isArray(selected) ? selected.filter((item) => item instanceof vscode.Uri) : [];
  if (uris.length > 0) return sourcesOf(uris);
  const editor = vscode.window.activeTextEditor;
  const uri = clicked instanceof vscode.Uri ? clicked : editor?.document.uri;
  if (!uri) throw new LeewayError(vscode.l10n.t('Open a file to add, or type @ in the message box.'));
  const selections = uri.toString() === editor?.document.uri.toString() ? selectionsOf(editor) : [];
  return selections.length > 0 ? selections : sourcesOf([uri]);
}

export function registerChat(
  context: vscode.ExtensionContext,
  leeway: Leeway,
  current: CurrentChat,
): vscode.Disposable {
  const view = new ChatView(context.extensionUri, leeway, current);
  const commands: Record<string, (...parameters: unknown[]) => Promise<void>> = {
    'leeway.openChat': () => current.reveal(),
    'leeway.newChat': () => current.newChat().then(() => current.reveal()),
    'leeway.showChats': () => showChats(leeway, current),
    'leeway.undoCompression': () => view.compression.undo(),
    'leeway.acceptChange': () => view.review.accept(),
    'leeway.discardChange': () => view.review.discard(),
    async 'leeway.addToChat'(clicked, selected) {
      await current.attach(await chosenSources(clicked, selected));
      await current.reveal();
    },
    async 'leeway.compressContext'() {
      await vscode.commands.executeCommand('leeway.chat.focus');
      view.compression.open();
    },
  };

  return vscode.Disposable.from(
    view,
    vscode.window.registerWebviewViewProvider('leeway.chat', view, {
      // A hidden panel keeps its scroll position and any edit in progress.
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(name, async (...parameters: unknown[]) => {
        try {
          await current.opened;
          await run(...parameters);
        } catch (error) {
          current.fail(error);
          await current.reveal();
        }
      }),
    ),
  );
}

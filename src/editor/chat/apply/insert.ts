import * as vscode from 'vscode';
import { LeewayError, MASK } from '../../../core/common';
import { PROPOSAL_SCHEME } from './proposed-files';

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor && editor.document.uri.scheme !== PROPOSAL_SCHEME) return editor;
  throw new LeewayError(vscode.l10n.t('Open the file that this code is for, and try again.'));
}

export async function insertAtCursor(code: string): Promise<void> {
  const editor = activeEditor();
  if (code.includes(MASK))
    throw new LeewayError(
      vscode.l10n.t(
        'This code has {0} in place of a credential. Apply in Editor keeps the real value.',
        MASK,
      ),
    );
  // As a snippet, the code takes on the indentation at the cursor, and the editor takes the focus.
  const inserted = await editor.insertSnippet(new vscode.SnippetString().appendText(code));
  if (!inserted) throw new LeewayError(vscode.l10n.t('The code could not be inserted in this editor.'));
}

/** Types a command without running it. A line end or any other control key in it could. */
export function insertInTerminal(command: string): void {
  if (/[\p{Cc}\p{Cf}]/u.test(command))
    throw new LeewayError(vscode.l10n.t('This command has hidden characters, so it was not inserted.'));
  const terminal = vscode.window.activeTerminal ?? vscode.window.createTerminal();
  terminal.show();
  terminal.sendText(command, false);
}

import * as vscode from 'vscode';
import type { CurrentChat } from '../chat/current-chat';
import type { ReadOnlyDocuments } from './read-only-documents';
import { requestDocument } from './reports';

export async function showNextRequest(current: CurrentChat, documents: ReadOnlyDocuments): Promise<void> {
  const request = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: vscode.l10n.t('Planning the next request') },
    () => current.opened.then(() => current.session.nextRequest(current.draft)),
  );
  await documents.show(`${vscode.l10n.t('Next Request')}.jsonc`, requestDocument(request));
}

import * as vscode from 'vscode';
import type { ChatSession } from '../../core';
import { LeewayError, type InsightAction } from '../../core/common';
import { runAction } from '../chat/actions';
import type { CurrentChat } from '../chat/current-chat';

export async function followInsight(action: InsightAction, current: CurrentChat): Promise<void> {
  switch (action.kind) {
    case 'leaveOut':
      await current.open(action.chat);
      return current.session.mark(action.attachment, 'leftOut');
    case 'ignoreFiles':
      await current.open(action.chat);
      return openIgnoreFile(current.session, action.attachment);
    case 'openProtectedTerminal':
      return vscode.commands.executeCommand('leeway.openProtectedTerminal');
    case 'setCap':
      return vscode.workspace
        .getConfiguration('leeway')
        .update('maxContextTokens', action.tokens, vscode.ConfigurationTarget.Global);
    default:
      return runAction(action, current);
  }
}

async function openIgnoreFile(session: ChatSession, attachment: string): Promise<void> {
  const source = session
    .lineage()
    .flatMap((entry) => (entry.kind === 'message' && entry.attachments) || [])
    .find(({ id }) => id === attachment)?.source;
  if (source?.kind !== 'path') throw new LeewayError(vscode.l10n.t('That folder is no longer attached.'));
  const file = vscode.Uri.joinPath(vscode.Uri.file(source.path), '.geminiignore');
  // A missing file opens as an untitled one with that path, so nothing is written until the user saves.
  const target = await vscode.workspace.fs.stat(file).then(
    () => file,
    () => file.with({ scheme: 'untitled' }),
  );
  await vscode.window.showTextDocument(target, { viewColumn: vscode.ViewColumn.Beside });
}

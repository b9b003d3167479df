import * as vscode from 'vscode';
import { describeUsage, runningSessionsOf, TokenManager } from '../../core/common';
import { readSettings } from '../common/settings';
import { loggedSessions } from './logged-sessions';

/** The sessions that are at the critical level, and have been told of. */
const told = new Set<string>();

/** Notifies once when a Gemini CLI session in this workspace reaches the critical share of its window. */
export async function alertOnSessions(files: string[]): Promise<void> {
  if (!vscode.workspace.getConfiguration('leeway').get('notifications.critical', true)) return;
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const { sessions } = await loggedSessions(files);
  for (const { id, path, tokens, window } of runningSessionsOf(sessions, folders, Date.now())) {
    if (new TokenManager(window, readSettings().thresholds).getLevel(tokens) !== 'critical') told.delete(id);
    else if (told.size < told.add(id).size) void notify(path, describeUsage(tokens, window));
  }
}

async function notify(path: string, usage: string): Promise<void> {
  const [goOn, protect] = [vscode.l10n.t('Continue in Leeway'), vscode.l10n.t('Open Protected Terminal')];
  const choice = await vscode.window.showWarningMessage(
    vscode.l10n.t('Gemini CLI’s context is at {0}.', usage),
    goOn,
    protect,
  );
  if (choice === goOn) await vscode.commands.executeCommand('leeway.importChat', vscode.Uri.file(path));
  if (choice === protect) await vscode.commands.executeCommand('leeway.openProtectedTerminal');
}

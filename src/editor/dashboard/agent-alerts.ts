import * as vscode from 'vscode';
import {
  createTroubleCheck,
  describeAgentTrouble,
  runningSessionsOf,
  type AgentSession,
} from '../../core/common';
import { readSettings } from '../common/settings';
import { loggedSessions } from './logged-sessions';

const hasNewTrouble = createTroubleCheck();

/** Notifies once when a Gemini CLI session in this workspace becomes critical, and when it hits a limit. */
export async function alertOnSessions(files: string[]): Promise<void> {
  if (!vscode.workspace.getConfiguration('leeway').get('notifications.critical', true)) return;
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const { sessions } = await loggedSessions(files);
  for (const session of runningSessionsOf(sessions, folders, Date.now(), readSettings().thresholds))
    if (hasNewTrouble(session)) void notify(session);
}

async function notify(session: AgentSession): Promise<void> {
  const [goOn, protect] = [vscode.l10n.t('Continue in Leeway'), vscode.l10n.t('Open Protected Terminal')];
  const choice = await vscode.window.showWarningMessage(describeAgentTrouble(session), goOn, protect);
  if (choice === goOn)
    await vscode.commands.executeCommand('leeway.importChat', vscode.Uri.file(session.path));
  if (choice === protect) await vscode.commands.executeCommand('leeway.openProtectedTerminal');
}

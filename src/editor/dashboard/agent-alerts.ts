import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import {
  createTroubleCheck,
  DAY_MS,
  describeAgentTrouble,
  runningSessionsOf,
  type AgentSession,
  type LedgerRecord,
} from '../../core/common';
import type { Lazy } from '../common/lazy';
import { readSettings } from '../common/settings';
import { loggedSessions } from './logged-sessions';

const hasNewTrouble = createTroubleCheck();

/** Notifies once when a Gemini CLI session in this workspace becomes critical, and when it hits a limit. */
export async function alertOnSessions(files: string[], core: Lazy<Leeway>): Promise<void> {
  if (!vscode.workspace.getConfiguration('leeway').get('notifications.critical', true)) return;
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const { sessions } = await loggedSessions(files);
  const running = (records: readonly LedgerRecord[]) =>
    runningSessionsOf(sessions, folders, Date.now(), readSettings().thresholds, records);
  // The ledger shows which sessions are protected already. It takes the core, so it is read only when that matters.
  if (!running([]).some(({ level }) => level === 'critical')) return;
  const records = await (await core.get()).ledger.read(Date.now() - DAY_MS);
  for (const session of running(records)) if (hasNewTrouble(session)) void notify(session);
}

async function notify(session: AgentSession): Promise<void> {
  const [goOn, protect] = [vscode.l10n.t('Continue in Leeway'), vscode.l10n.t('Open Protected Terminal')];
  const choice = await vscode.window.showWarningMessage(describeAgentTrouble(session), goOn, protect);
  if (choice === goOn)
    await vscode.commands.executeCommand('leeway.importChat', vscode.Uri.file(session.path));
  if (choice === protect) await vscode.commands.executeCommand('leeway.openProtectedTerminal');
}

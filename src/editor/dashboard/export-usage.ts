import { homedir } from 'node:os';
import { setImmediate as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { toCsv, type Leeway } from '../../core';
import { dayStart, forEachRequest, requestsOf, type AnyRequest } from '../../core/common';
import { titlesOf } from './feed';
import { loggedSessions } from './logged-sessions';

/** A year in one piece would hold up every extension for a second. */
const ROWS_AT_A_TIME = 2000;

/** Saves the requests of the last days where the user chooses. */
export async function exportUsage(leeway: Leeway, days: number): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    title: vscode.l10n.t('Export Usage'),
    defaultUri: vscode.Uri.joinPath(folder, 'leeway-usage.csv'),
    filters: { CSV: ['csv'] },
  });
  if (!target) return;
  const since = dayStart(Date.now(), days - 1);
  const [records, { sessions }] = await Promise.all([leeway.ledger.read(since), loggedSessions()]);
  const requests: AnyRequest[] = [];
  await forEachRequest(requestsOf(records, sessions, since, leeway.settings().prices), pause, (request) =>
    requests.push(request),
  );
  requests.sort((a, b) => a.at - b.at);
  const titles = await titlesOf(leeway);
  const pieces: Buffer[] = [];
  for (let from = 0; from === 0 || from < requests.length; from += ROWS_AT_A_TIME) {
    pieces.push(Buffer.from(toCsv(requests.slice(from, from + ROWS_AT_A_TIME), titles, from === 0)));
    await pause();
  }
  await vscode.workspace.fs.writeFile(target, Buffer.concat(pieces));
  vscode.window.setStatusBarMessage(vscode.l10n.t('Exported {0} requests', requests.length), 5000);
}

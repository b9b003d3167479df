import { homedir } from 'node:os';
import { setImmediate as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import { toCsv, type Leeway } from '../../core';
import { dayStart } from '../../core/common';
import { titlesOf } from './feed';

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
  const records = await leeway.ledger.read(dayStart(Date.now(), days - 1));
  const requests = records.filter((record) => record.kind === 'request');
  const titles = await titlesOf(leeway);
  const pieces: Buffer[] = [];
  for (let from = 0; from === 0 || from < requests.length; from += ROWS_AT_A_TIME) {
    pieces.push(Buffer.from(toCsv(requests.slice(from, from + ROWS_AT_A_TIME), titles, from === 0)));
    await pause();
  }
  await vscode.workspace.fs.writeFile(target, Buffer.concat(pieces));
  vscode.window.setStatusBarMessage(vscode.l10n.t('Exported {0} requests', requests.length), 5000);
}

import * as vscode from 'vscode';
import { LeewayError, messageOf } from '../../core/common';
import { withoutLinks } from './plain-text';

/** Shows a failure in one sentence. The stack of an unexpected one goes to the log, never to the user. */
export async function showError(error: unknown, log: vscode.LogOutputChannel): Promise<void> {
  if (error instanceof LeewayError) {
    log.warn(error.message);
    await vscode.window.showErrorMessage(withoutLinks(error.message));
    return;
  }
  log.error(error instanceof Error ? error : String(error));
  const message = withoutLinks(vscode.l10n.t('Leeway could not finish: {0}', messageOf(error)));
  if (await vscode.window.showErrorMessage(message, vscode.l10n.t('Show Log'))) log.show();
}

import * as vscode from 'vscode';
import { LeewayError, type Action } from '../../core/common';
import type { CurrentChat } from './current-chat';
import { openSetting } from '../common/settings';

const COMMANDS = {
  setApiKey: 'leeway.setApiKey',
  signIn: 'leeway.signIn',
  selectModel: 'leeway.selectModel',
  compress: 'leeway.compressContext',
  newChat: 'leeway.newChat',
  openDashboard: 'leeway.openDashboard',
  showLog: 'leeway.showLog',
} as const;

/** Carries out the remedy behind a notice's button, wherever that button was shown. */
export async function runAction(action: Action, current: CurrentChat): Promise<void> {
  switch (action.kind) {
    case 'retry':
      return current.attempt((session) => session.retry());
    case 'continue':
      return current.attempt((session) => session.continueReply());
    case 'attach': {
      const uris = action.paths.map((path) => vscode.Uri.file(path));
      return vscode.commands.executeCommand('leeway.addToChat', uris[0], uris);
    }
    case 'sendAsTyped':
      return current.attempt((session) => session.sendAsTyped(action.question));
    case 'openSetting':
      return openSetting(action.setting);
    case 'openLink':
      // A notice may come from an imported chat, and other schemes would start programs or extensions.
      if (!action.url.startsWith('https://')) {
        throw new LeewayError(vscode.l10n.t('Leeway opens only https:// links.'));
      }
      await vscode.env.openExternal(vscode.Uri.parse(action.url));
      return;
    default:
      await vscode.commands.executeCommand(COMMANDS[action.kind]);
  }
}

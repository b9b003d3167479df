import * as vscode from 'vscode';
import type { Leeway } from '../../core/leeway';
import type { Logger } from '../../core/ports/system';
import type { Accounts } from '../accounts';
import { partsOf } from './conversation';
import { readMessage } from './messages';
import { ModelList } from './model-list';
import { Responder } from './responder';

/** Offers Leeway's models to VS Code's own Chat and, through `vscode.lm`, to other extensions. */
export function registerProvider(leeway: Leeway, accounts: Accounts, log: Logger): vscode.Disposable {
  const models = new ModelList(leeway, log);
  const responder = new Responder(leeway);
  const provider: vscode.LanguageModelChatProvider = {
    onDidChangeLanguageModelChatInformation: models.onDidChange,
    async provideLanguageModelChatInformation({ silent }) {
      if (!silent && !(await leeway.account())) await vscode.commands.executeCommand('leeway.signIn');
      return models.list();
    },
    provideLanguageModelChatResponse: (...request) => responder.respond(...request),
    async provideTokenCount(_model, input) {
      const parts = typeof input === 'string' ? [{ text: input }] : partsOf(readMessage(input));
      const [tokens = 0] = await leeway.library.countParts([parts]);
      return tokens;
    },
  };

  const refresh = () => models.refresh();
  const registration = vscode.lm.registerLanguageModelChatProvider('leeway', provider);
  // The editor does not ask a new provider for its models until it announces some.
  refresh();
  return vscode.Disposable.from(
    registration,
    models,
    accounts.onDidChange(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('leeway')) refresh();
    }),
    { dispose: leeway.onRecord((record) => record.kind === 'request' && refresh()) },
  );
}

import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import { Lazy } from '../common/lazy';
import type { ModelList } from './model-list';

/** Offers Leeway's models to VS Code's own Chat and, through `vscode.lm`, to other extensions. */
export function registerProvider(core: Lazy<Leeway>, models: ModelList): vscode.Disposable {
  const responder = new Lazy(async () => new (await import('./responder')).Responder(await core.get()));
  // The editor does not ask a new provider for its models until it announces some, which follows activation.
  return vscode.lm.registerLanguageModelChatProvider('leeway', {
    onDidChangeLanguageModelChatInformation: models.onDidChange,
    async provideLanguageModelChatInformation({ silent }) {
      if (!silent && (await models.list()).length === 0)
        await vscode.commands.executeCommand('leeway.signIn');
      return models.list();
    },
    provideLanguageModelChatResponse: async (...request) => (await responder.get()).respond(...request),
    provideTokenCount: async (_model, input) => (await responder.get()).count(input),
  });
}

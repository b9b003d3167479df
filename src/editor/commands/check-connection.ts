import * as vscode from 'vscode';
import { reportOnConnection } from '../../runtime/connection-report';
import type { Notice } from '../../core/common';
import { proxyFor } from '../../gemini/network';
import { withCancellableProgress } from '../common/progress';
import type { LazyServices } from '../lazy-services';
import type { ReadOnlyDocuments } from './read-only-documents';

export async function checkConnection(
  { core, accounts }: LazyServices,
  documents: ReadOnlyDocuments,
): Promise<void> {
  const checked = await withCancellableProgress(vscode.l10n.t('Checking the connection'), async (signal) => {
    const setup = { connection: await accounts.connect(), proxyFor: editorProxyFor, describe };
    return reportOnConnection(await core.get(), setup, signal);
  });
  if (checked) await documents.show(`${vscode.l10n.t('Connection')}.txt`, checked.report);
}

/** VS Code may also use the system's proxy, which an extension cannot see. */
function editorProxyFor(endpoint: URL): string | undefined {
  return vscode.workspace.getConfiguration('http').get<string>('proxy') || proxyFor(endpoint, process.env);
}

/** A report has no buttons, so it names the commands behind them. */
function describe({ text, detail, actions = [] }: Notice): string {
  const commands: Record<string, string> = {
    setApiKey: vscode.l10n.t('Run "Leeway: Set API Key".'),
    signIn: vscode.l10n.t('Run "Leeway: Sign In" to sign in another way.'),
    selectModel: vscode.l10n.t('Run "Leeway: Select Model".'),
  };
  const remedies = actions.map((action) =>
    action.kind === 'openLink' ? `${action.label}: ${action.url}` : commands[action.kind],
  );
  const sentences = detail?.split(/(?<=\.) (?=\p{Lu})/u) ?? [];
  return [text, ...sentences, ...remedies].filter(Boolean).join('\n');
}

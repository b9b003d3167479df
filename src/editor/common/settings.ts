import * as vscode from 'vscode';
import type { Logger, Settings } from '../../core/common';
import { parseSettings, type ConnectionSettings, type ParsedSettings } from './setting-rules';

let last: { values: string; parsed: ParsedSettings } | undefined;

/**
 * Only the user's own values are read. The manifest's scopes keep out a workspace's `"leeway.baseUrl"`,
 * but not the same value nested as `"leeway": { "baseUrl": … }`, which `get` would return.
 */
function parsed(): ParsedSettings {
  const tree = vscode.workspace.getConfiguration().inspect('leeway')?.globalValue ?? {};
  const values = JSON.stringify(tree);
  // Inspecting each setting by itself would take half of the time of activation.
  if (last?.values !== values) last = { values, parsed: parseSettings((setting) => valueIn(tree, setting)) };
  return last.parsed;
}

function valueIn(tree: unknown, setting: string): unknown {
  return setting.split('.').reduce((node, key) => (node as Record<string, unknown> | undefined)?.[key], tree);
}

export function readSettings(): Settings {
  return parsed().settings;
}

/** Undefined while a setting of the connection is invalid. */
export function readConnectionSettings(): ConnectionSettings | undefined {
  return parsed().connection;
}

export function readsGeminiCliUsage(): boolean {
  return parsed().readsGeminiCliUsage;
}

/** `setting` is a name without the `leeway.` prefix. Undefined removes the user's value. */
export async function writeSetting(setting: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration('leeway');
  if (configuration.inspect(setting)?.globalValue === value) return;
  await configuration.update(setting, value, vscode.ConfigurationTarget.Global);
}

export async function openSetting(setting: string): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openSettings', `leeway.${setting}`);
}

export function onDidChangeSettings(listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration('leeway')) listener();
  });
}

/** Tells the user of each invalid setting once, and again only if it was mended in between. */
export function reportInvalidSettings(log: Logger): vscode.Disposable {
  let reported = new Set<string>();
  const report = () => {
    const { problems } = parsed();
    for (const { setting, message } of problems) {
      if (reported.has(message)) continue;
      log.warn(message);
      void vscode.window
        .showWarningMessage(message, vscode.l10n.t('Open Setting'))
        .then((chosen) => (chosen ? openSetting(setting) : undefined));
    }
    reported = new Set(problems.map((problem) => problem.message));
  };
  report();
  return onDidChangeSettings(report);
}

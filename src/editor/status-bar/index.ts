import * as vscode from 'vscode';
import type { CurrentChat } from '../chat/current-chat';
import { turnsLeft } from '../dashboard/alerts';
import { TOOLTIP_COMMANDS, viewOfMeter } from './meter-view';

export function registerStatusBar(current: CurrentChat): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('meter', vscode.StatusBarAlignment.Right, 50);
  item.name = vscode.l10n.t('Leeway Token Meter');
  item.command = 'leeway.openDashboard';

  let shown = '';
  const update = () => {
    const { meter, session, reading } = current;
    const view = viewOfMeter(meter, meter && turnsLeft(session, meter), reading);
    // Setting the same values again would redraw a tooltip that the user is reading.
    const next = JSON.stringify(view);
    if (next === shown) return;
    shown = next;
    const tooltip = new vscode.MarkdownString(view.tooltip);
    tooltip.isTrusted = { enabledCommands: TOOLTIP_COMMANDS };
    item.text = view.text;
    item.tooltip = tooltip;
    item.backgroundColor = view.background ? new vscode.ThemeColor(view.background) : undefined;
    item.accessibilityInformation = { label: view.label, role: 'button' };
  };
  update();
  item.show();
  return vscode.Disposable.from(
    item,
    current.onDidMeasure(update),
    current.onDidChange(update),
    current.onChatEvent(({ kind }) => kind === 'activity' && update()),
    current.onDidChangeSession(update),
  );
}

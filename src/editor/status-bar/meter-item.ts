import * as vscode from 'vscode';
import { type MeterView, TOOLTIP_COMMANDS } from './meter-view';

export class MeterItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('meter', vscode.StatusBarAlignment.Right, 50);
  private shown = '';

  constructor() {
    this.item.name = vscode.l10n.t('Leeway Token Meter');
    this.item.command = 'leeway.openDashboard';
  }

  show(view: MeterView): void {
    // Setting the same values again would redraw a tooltip that the user is reading.
    const next = JSON.stringify(view);
    if (next === this.shown) return;
    this.shown = next;
    const { item } = this;
    const tooltip = new vscode.MarkdownString(view.tooltip);
    tooltip.isTrusted = { enabledCommands: TOOLTIP_COMMANDS };
    item.text = view.text;
    item.tooltip = tooltip;
    item.backgroundColor = view.background ? new vscode.ThemeColor(view.background) : undefined;
    item.accessibilityInformation = { label: view.label, role: 'button' };
    item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

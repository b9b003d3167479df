import * as vscode from 'vscode';
import { type MeterView, TOOLTIP_COMMANDS } from '../common/meter-view';

export class MeterItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('meter', vscode.StatusBarAlignment.Right, 50);
  private shown = '';
  private chatView?: MeterView;
  private agentView?: MeterView;

  constructor() {
    this.item.name = vscode.l10n.t('Leeway Token Meter');
    this.item.command = 'leeway.openDashboard';
  }

  show(view: MeterView): void {
    this.chatView = view;
    this.draw();
  }

  /** An agent's view takes the place of the chat's until it is taken away. */
  showAgent(view: MeterView | undefined): void {
    this.agentView = view;
    this.draw();
  }

  private draw(): void {
    const view = this.agentView ?? this.chatView;
    if (!view) return;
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

import * as vscode from 'vscode';
import type { ChatPart } from './start-chat';
import { DASHBOARD_VIEW } from './common/view-ids';
import type { Lazy } from './common/lazy';

export function registerViews(chat: Lazy<ChatPart>): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerWebviewViewProvider(
      'leeway.chat',
      { resolveWebviewView: async (view) => (await chat.get()).view.resolveWebviewView(view) },
      // A hidden panel keeps its scroll position and any edit in progress.
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer(DASHBOARD_VIEW, {
      deserializeWebviewPanel: async (panel) => (await chat.get()).dashboard.adopt(panel),
    }),
  );
}

import * as vscode from 'vscode';
import type { Leeway } from '../core';
import type { Accounts } from './common/accounts';
import { Dashboard } from './dashboard';
import { registerAlerts } from './dashboard/alerts';
import type { WorkspaceHost } from './workspace';
import { ProposalReview } from './chat/apply/proposal-review';
import { ChatView } from './chat/chat-view';
import { CurrentChat } from './chat/current-chat';

/** The window's chat, and what shows it. */
export interface ChatPart {
  leeway: Leeway;
  current: CurrentChat;
  view: ChatView;
  dashboard: Dashboard;
  /** Resolves once every reply that was still arriving is saved. */
  close(): Promise<void>;
}

export function startChat(
  context: vscode.ExtensionContext,
  leeway: Leeway,
  workspace: WorkspaceHost,
  accounts: Accounts,
): ChatPart {
  const current = new CurrentChat(leeway, context.workspaceState, workspace);
  const review = new ProposalReview(context.workspaceState);
  const view = new ChatView(context.extensionUri, leeway, current, review, workspace);
  const subscriptions = vscode.Disposable.from(
    view,
    registerAlerts(leeway, current),
    accounts.onDidChange(() => current.refresh()),
    workspace.onDidChange(() => {
      current.session.filesChanged();
      current.refresh();
    }),
  );
  return {
    leeway,
    current,
    view,
    dashboard: new Dashboard(context, leeway, current, workspace),
    close() {
      subscriptions.dispose();
      return current.close();
    },
  };
}

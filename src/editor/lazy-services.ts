import * as vscode from 'vscode';
import type { Leeway } from '../core';
import { messageOf } from '../core/common';
import type { Accounts } from './common/accounts';
import type { ChatPart } from './start-chat';
import { Lazy } from './common/lazy';
import { readSettings } from './common/settings';
import { WorkspaceHost, workspaceId } from './workspace';

/**
 * All that start-up can do without. The model provider and Count Tokens need only the core, so they never
 * reopen a chat or read its attachments.
 */
export class LazyServices {
  readonly core = new Lazy(() => this.startCore());
  readonly chat = new Lazy(() => this.startChat());
  readonly terminals = new Lazy(
    async () => new (await import('./terminal')).ProtectedTerminals(await this.core.get()),
  );
  readonly workspace: WorkspaceHost;
  private stopCore?: () => Promise<void>;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly accounts: Accounts,
    readonly log: vscode.LogOutputChannel,
  ) {
    this.workspace = new WorkspaceHost(context.workspaceState, log);
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('leeway.dailyCapUsd') && this.shareDailyCap(this.core.get()),
      undefined,
      context.subscriptions,
    );
  }

  /** Saving a reply that was still arriving takes the worker, so the chat goes first. */
  async stop(): Promise<void> {
    await (await this.chat.started?.catch(() => undefined))?.close();
    await (await this.terminals.started?.catch(() => undefined))?.close();
    await this.stopCore?.();
    this.workspace.dispose();
  }

  private async startCore(): Promise<Leeway> {
    const { context, accounts, log } = this;
    const { createLeeway, sharedHome } = await import('../runtime');
    const { leeway, dispose } = createLeeway({
      distDir: context.asAbsolutePath('dist'),
      home: context.globalStorageUri.fsPath,
      sharedHome: sharedHome(),
      origin: { source: 'editor', project: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath },
      workspace: workspaceId(context.workspaceState) ?? 'no folder',
      settings: readSettings,
      connect: () => accounts.connect(),
      log,
    });
    this.stopCore = dispose;
    this.shareDailyCap(leeway);
    return leeway;
  }

  private shareDailyCap(core: Leeway | Promise<Leeway>): void {
    Promise.resolve(core)
      .then((leeway) => leeway.shareDailyCap())
      .catch((error: unknown) => this.log.warn(`The CLI was not given the daily cap: ${messageOf(error)}`));
  }

  private async startChat(): Promise<ChatPart> {
    const { context, accounts, workspace } = this;
    return (await import('./start-chat')).startChat(context, await this.core.get(), workspace, accounts);
  }
}

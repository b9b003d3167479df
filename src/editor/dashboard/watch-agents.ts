import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import { messageOf, type Logger } from '../../core/common';
import { projectsFolder } from '../../gemini-cli/projects-folder';
import type { Lazy } from '../common/lazy';
import { SerialTask } from '../common/serial-task';
import { readsGeminiCliUsage } from '../common/settings';

const DELAY_MS = 3000;

/** Watches Gemini CLI's session files, and loads nothing until one changes. */
export function watchGeminiCli(core: Lazy<Leeway>, log: Logger): vscode.Disposable {
  const changed = new Set<string>();
  const checking = new SerialTask(async () => {
    const files = [...changed];
    changed.clear();
    await (
      await import('./agent-alerts')
    )
      .alertOnSessions(files, core)
      .catch((error: unknown) => log.warn(`Gemini CLI's session was not read: ${messageOf(error)}`));
  }, DELAY_MS);
  const onChange = ({ fsPath }: vscode.Uri) => {
    if (!readsGeminiCliUsage() || !vscode.workspace.workspaceFolders) return;
    changed.add(fsPath);
    checking.schedule();
  };
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(vscode.Uri.file(projectsFolder()), '*/chats/*.jsonl'),
  );
  return vscode.Disposable.from(
    watcher,
    checking,
    watcher.onDidCreate(onChange),
    watcher.onDidChange(onChange),
  );
}

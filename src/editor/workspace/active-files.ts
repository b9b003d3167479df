import * as vscode from 'vscode';

/** A build or a checkout changes thousands of files, which then say nothing of what the user is working on. */
const MOST_CHANGED = 30;
const LATELY_MS = 2 * 60 * 60 * 1000;

/** The files that the user is working on: those in a tab, and those changed lately, here or by another program. */
export class ActiveFiles implements vscode.Disposable {
  /** When each was last changed, the latest at the end. */
  private readonly changed = new Map<string, number>();
  private readonly subscriptions: vscode.Disposable;

  constructor() {
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    const note = ({ fsPath }: vscode.Uri) => {
      if (/[\\/](?:\.git|node_modules)[\\/]/.test(fsPath)) return;
      this.changed.delete(fsPath);
      this.changed.set(fsPath, Date.now());
      if (this.changed.size > MOST_CHANGED) this.changed.delete(this.changed.keys().next().value!);
    };
    this.subscriptions = vscode.Disposable.from(
      watcher,
      watcher.onDidChange(note),
      watcher.onDidCreate(note),
    );
  }

  /** Absolute paths. */
  list(): string[] {
    const open = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri.fsPath] : []));
    const changed = [...this.changed]
      .filter(([, time]) => Date.now() - time < LATELY_MS)
      .map(([path]) => path);
    return [...new Set([...open, ...changed])];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

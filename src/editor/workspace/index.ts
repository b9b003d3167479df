import * as vscode from 'vscode';
import type { Host, Logger, ReadOptions } from '../../core/common';
import { ActiveFiles } from './active-files';
import { Instructions } from './instructions';
import { movedTo, recordRenames } from './renames';
import { TerminalCommands } from './terminal-commands';

const ID_KEY = 'leeway.workspace';

/**
 * Names the list of chats that this window shows. A workspace takes that of the folder it began with, so
 * adding or reordering folders and Save Workspace As all keep it. A window with no folder has none.
 */
export function workspaceId(state: vscode.Memento): string | undefined {
  const id = state.get<string>(ID_KEY) ?? vscode.workspace.workspaceFolders?.[0]?.uri.toString();
  if (id) void state.update(ID_KEY, id);
  return id;
}

/** What the workspace lends to its chats. */
export class WorkspaceHost
  implements Pick<Host, 'readOptions' | 'instructions' | 'movedTo'>, vscode.Disposable
{
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly instructionFiles: Instructions;
  private readonly subscriptions: vscode.Disposable;
  private readonly activeFiles = new ActiveFiles();
  private fileSettings: ReadOptions | undefined;

  readonly terminals = new TerminalCommands();
  /** Something that the next request depends on has changed: a setting, a file or the instructions. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly state: vscode.Memento,
    log: Logger,
  ) {
    const { workspace } = vscode;
    const notify = () => this.changed.fire();
    const reset = () => {
      this.fileSettings = undefined;
      this.instructionFiles.invalidate();
    };
    this.instructionFiles = new Instructions(log, notify);
    this.subscriptions = vscode.Disposable.from(
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('files')) reset();
        else if (change.affectsConfiguration('leeway')) notify();
      }),
      workspace.onDidChangeWorkspaceFolders(reset),
      workspace.onDidGrantWorkspaceTrust(reset),
      workspace.onDidSaveTextDocument(notify),
      workspace.onDidCreateFiles(notify),
      workspace.onDidDeleteFiles(notify),
      recordRenames(state),
      workspace.onDidRenameFiles(notify),
      this.instructionFiles,
      this.activeFiles,
      this.terminals,
      this.changed,
    );
  }

  readOptions(): ReadOptions {
    const unsaved = vscode.workspace.textDocuments
      .filter((document) => document.isDirty && document.uri.scheme === 'file')
      .map((document) => [document.uri.fsPath, document.getText()] as const);
    return {
      ...(this.fileSettings ??= readFileSettings()),
      unsaved: Object.fromEntries(unsaved),
      active: this.activeFiles.list(),
    };
  }

  movedTo(path: string): ReturnType<typeof movedTo> {
    return movedTo(this.state, path);
  }

  instructions(): ReturnType<Host['instructions']> {
    return this.instructionFiles.get();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function readFileSettings(): ReadOptions {
  const roots = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return {
    encoding: vscode.workspace.getConfiguration('files', roots[0]).get<string>('encoding'),
    exclude: roots.map((root) => {
      const patterns = vscode.workspace.getConfiguration('files', root).get<object>('exclude') ?? {};
      // A pattern with a `when` clause hides only some of its matches, so leaving all out would lose sources.
      const globs = Object.entries(patterns).flatMap(([glob, hidden]) => (hidden === true ? [glob] : []));
      return { root: root.uri.fsPath, globs };
    }),
  };
}

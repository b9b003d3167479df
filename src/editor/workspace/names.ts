import path from 'node:path';
import * as vscode from 'vscode';

/** A file or folder of the workspace goes by the path that it has when its whole root is attached. */
export function nameOf(uri: vscode.Uri): string {
  const root = vscode.workspace.getWorkspaceFolder(uri);
  return path.posix.relative(path.posix.dirname((root?.uri ?? uri).path), uri.path);
}

import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../../core/common';
import { pathWithin } from '../../files/path-within';
import { nameOf } from './names';

const KEY = 'leeway.renames';
const MOST_KEPT = 500;

type Rename = [from: string, to: string];

/** Remembers what was renamed or moved in the editor, so that every chat follows its attachments. */
export function recordRenames(state: vscode.Memento): vscode.Disposable {
  return vscode.workspace.onDidRenameFiles(({ files }) => {
    const added = files.map(({ oldUri, newUri }): Rename => [oldUri.fsPath, newUri.fsPath]);
    void state.update(KEY, [...state.get<Rename[]>(KEY, []), ...added].slice(-MOST_KEPT));
  });
}

/** A new file at the old path is what the user then means by it. */
export function movedTo(state: vscode.Memento, original: string): ReturnType<NonNullable<Host['movedTo']>> {
  const present = state.get<Rename[]>(KEY, []).reduce((location, [from, to]) => {
    // This is asked about every file that a chat has sent, and `pathWithin` is slow.
    const within = location.includes(from.slice(from.lastIndexOf(path.sep) + 1))
      ? pathWithin(from, location)
      : undefined;
    return within === undefined ? location : path.join(to, within);
  }, original);
  if (present === original || existsSync(original) || !existsSync(present)) return undefined;
  return { path: present, name: nameOf(vscode.Uri.file(present)) };
}

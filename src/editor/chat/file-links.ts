import path from 'node:path';
import * as vscode from 'vscode';
import type { ChatSession } from '../../core';
import { LeewayError } from '../../core/common';
import { pathWithin, realPathWithin } from '../../files/path-within';
import type { IntentOf } from '../../protocol/chat';
import { withoutIcons } from '../common/plain-text';
import { openCitation } from './citations';
import type { FileFinder } from './file-finder';

/** Resolves links on disk too, so that neither `..` nor a link leads out of the folder. */
async function isWithin(file: vscode.Uri, folder: vscode.Uri): Promise<boolean> {
  if (!pathWithin(folder.fsPath, file.fsPath)) return false;
  try {
    const { type } = await vscode.workspace.fs.stat(file);
    if (!(type & vscode.FileType.File)) return false;
    return file.scheme !== 'file' || Boolean(realPathWithin(folder.fsPath, file.fsPath));
  } catch {
    return false;
  }
}

/** The files that a path in a reply could mean. Model output is untrusted, so each is attached or in the workspace. */
export async function findFiles(
  named: string,
  session: ChatSession,
  finder: FileFinder,
): Promise<vscode.Uri[]> {
  const attached = await session.locate(named);
  if (attached) return [vscode.Uri.file(attached)];
  const found = await inWorkspace(candidatesFor(named));
  // A reply often gives only the end of a path.
  return found.length === 0 ? inWorkspace(await finder.named([named])) : found;
}

async function inWorkspace(files: vscode.Uri[]): Promise<vscode.Uri[]> {
  const found = new Map<string, vscode.Uri>();
  for (const file of files)
    for (const root of vscode.workspace.workspaceFolders ?? [])
      if (await isWithin(file, root.uri)) found.set(file.toString(), file);
  return [...found.values()];
}

/** Asks which is meant where several roots have the path, and throws if the user does not say. */
async function findFile(
  named: string,
  session: ChatSession,
  finder: FileFinder,
): Promise<vscode.Uri | undefined> {
  const files = await findFiles(named, session, finder);
  if (files.length <= 1) return files[0];
  const chosen = await vscode.window.showQuickPick(
    files.map((uri) => ({ label: withoutIcons(vscode.workspace.asRelativePath(uri, true)), uri })),
    { placeHolder: vscode.l10n.t('Choose the file that is meant') },
  );
  if (chosen) return chosen.uri;
  throw new LeewayError(vscode.l10n.t('More than one file is named {0}, and none was chosen.', named));
}

/** A path is absolute, or from a root, or begins with a root's name. */
function candidatesFor(named: string): vscode.Uri[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri: root, name }) => {
    const uris = path.isAbsolute(named) ? [vscode.Uri.file(named)] : [vscode.Uri.joinPath(root, named)];
    if (named.startsWith(`${name}/`)) uris.push(vscode.Uri.joinPath(root, named.slice(name.length)));
    return uris;
  });
}

export async function openFile(
  { path: named, ...cited }: IntentOf<'openFile'>,
  session: ChatSession,
  finder: FileFinder,
): Promise<void> {
  const file = await findFile(named, session, finder);
  if (!file)
    throw new LeewayError(vscode.l10n.t('{0} is not a file that is attached or in the workspace.', named));
  await openCitation(file, cited);
}

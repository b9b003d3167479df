import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import type { ChatSession } from '../../core';
import { LeewayError } from '../../core/common';
import { pathWithin } from '../../files/path-within';
import type { IntentOf } from '../../protocol/chat';
import { withoutIcons } from '../plain-text';
import type { Target } from './apply/code-review';
import { openCitation } from './citations';
import type { FileFinder } from './file-finder';

/** Resolves links on disk too, so that neither `..` nor a link leads out of the folder. */
async function isWithin(file: vscode.Uri, folder: vscode.Uri, kind: vscode.FileType): Promise<boolean> {
  if (!pathWithin(folder.fsPath, file.fsPath)) return false;
  try {
    const { type } = await vscode.workspace.fs.stat(file);
    if (!(type & kind)) return false;
    return (
      file.scheme !== 'file' ||
      Boolean(pathWithin(await realpath(folder.fsPath), await realpath(file.fsPath)))
    );
  } catch {
    return false;
  }
}

/** The files that a path in a reply could mean. Model output is untrusted, so each is attached or in the workspace. */
export async function findFiles(
  named: string,
  session: ChatSession,
  finder?: FileFinder,
): Promise<vscode.Uri[]> {
  const attached = await session.locate(named);
  if (attached) return [vscode.Uri.file(attached)];
  const found = new Map<string, vscode.Uri>();
  for (const { uri, root } of candidatesFor(named))
    if (await isWithin(uri, root, vscode.FileType.File)) found.set(uri.toString(), uri);
  // A reply often gives only the end of a path.
  return found.size === 0 && finder ? finder.named([named]) : [...found.values()];
}

/** Asks which is meant where several roots have the path, and throws if the user does not say. */
async function findFile(
  named: string,
  session: ChatSession,
  finder?: FileFinder,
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

/** With no editor open, code that names no file is for the chat's only file, if it has just one. */
function onlyAttachedFile(session: ChatSession): Target | undefined {
  const sources = session.lineage().flatMap((entry) => (entry.kind === 'message' && entry.attachments) || []);
  const [only, ...others] = new Set(
    sources.map(({ source }) =>
      source.kind === 'text' || (source.kind === 'path' && source.name) ? source.path : undefined,
    ),
  );
  if (!only || others.length > 0 || vscode.window.activeTextEditor) return undefined;
  // The path of an imported selection is not the user's word.
  const uri = vscode.Uri.file(only);
  return vscode.workspace.getWorkspaceFolder(uri) && { uri, isNew: false };
}

/**
 * The first of these paths that is a file, or that could be a new one in the workspace. A name such as `Node.js`
 * is often no file at all, so a new one needs an existing folder unless the reply says that it `creates` it.
 */
export async function findTarget(
  paths: string[],
  creates: boolean,
  session: ChatSession,
): Promise<Target | undefined> {
  for (const named of paths) {
    const uri = await findFile(named, session);
    if (uri) return { uri, isNew: false };
    const fresh = path.posix.extname(named) ? await findPlaceFor(named, creates) : undefined;
    if (fresh) return { uri: fresh, isNew: true };
  }
  return onlyAttachedFile(session);
}

/** Of the places that a path could mean, the one with the fewest folders still to make. */
async function findPlaceFor(named: string, mayMakeFolders: boolean): Promise<vscode.Uri | undefined> {
  if (named.includes('\\') || (!mayMakeFolders && !named.includes('/'))) return undefined;
  let best: { uri: vscode.Uri; missing: number } | undefined;
  for (const { uri, root } of candidatesFor(named)) {
    let [above, missing] = [uri, -1];
    for (; pathWithin(root.fsPath, above.fsPath) && !(await exists(above)); missing++)
      above = vscode.Uri.joinPath(above, '..');
    const isInside = above.path === root.path || (await isWithin(above, root, vscode.FileType.Directory));
    const isAllowed = isInside && missing >= 0 && (missing === 0 || mayMakeFolders);
    if (isAllowed && missing < (best?.missing ?? Infinity)) best = { uri, missing };
  }
  return best?.uri;
}

function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

/** A path is absolute, or from a root, or begins with a root's name. */
function candidatesFor(named: string): { uri: vscode.Uri; root: vscode.Uri }[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri: root, name }) => {
    const uris = path.isAbsolute(named) ? [vscode.Uri.file(named)] : [vscode.Uri.joinPath(root, named)];
    if (named.startsWith(`${name}/`)) uris.push(vscode.Uri.joinPath(root, named.slice(name.length)));
    return uris.map((uri) => ({ uri, root }));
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

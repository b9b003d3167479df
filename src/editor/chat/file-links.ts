import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import type { ChatSession } from '../../core/chat/session';
import { LeewayError } from '../../core/errors';
import { pathWithin } from '../../files/path-within';
import type { Target } from './apply/code-review';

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

/** The file that a path in a reply means. Model output is untrusted, so it must be attached or in the workspace. */
export async function findFile(named: string, session: ChatSession): Promise<vscode.Uri | undefined> {
  const attached = await session.locate(named);
  if (attached) return vscode.Uri.file(attached);
  return findInWorkspace(named, vscode.FileType.File);
}

/** The first of these paths that is a file, or that could be a new one in a folder of the workspace. */
export async function findTarget(paths: string[], session: ChatSession): Promise<Target | undefined> {
  for (const named of paths) {
    const uri = await findFile(named, session);
    if (uri) return { uri, isNew: false };
    // Without a folder, a name such as `Node.js` is too often no file at all.
    const { dir, base, ext } = path.posix.parse(named);
    const folder = dir && ext ? await findInWorkspace(dir, vscode.FileType.Directory) : undefined;
    if (folder && !base.includes('\\')) return { uri: vscode.Uri.joinPath(folder, base), isNew: true };
  }
  return undefined;
}

async function findInWorkspace(named: string, kind: vscode.FileType): Promise<vscode.Uri | undefined> {
  for (const { uri, name } of vscode.workspace.workspaceFolders ?? []) {
    const candidates = path.isAbsolute(named) ? [vscode.Uri.file(named)] : [vscode.Uri.joinPath(uri, named)];
    if (named.startsWith(`${name}/`)) candidates.push(vscode.Uri.joinPath(uri, named.slice(name.length)));
    for (const candidate of candidates) if (await isWithin(candidate, uri, kind)) return candidate;
  }
  return undefined;
}

export async function openFile(
  named: string,
  lines: [number, number] | undefined,
  session: ChatSession,
): Promise<void> {
  const file = await findFile(named, session);
  if (!file)
    throw new LeewayError(vscode.l10n.t('{0} is not a file that is attached or in the workspace.', named));
  const selection =
    lines && new vscode.Range(lines[0] - 1, 0, lines[1] > lines[0] ? lines[1] : lines[0] - 1, 0);
  await vscode.commands.executeCommand('vscode.open', file, { selection });
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { checkImportSize, markdownPieces, toJson } from '../../core';
import { LeewayError, messageOf, phrase, type RawAction } from '../../core/common';
import { readChatOnThread } from '../../import';
import { writeExportFile } from '../../storage/export-file';
import type { CurrentChat } from '../chat/current-chat';
import { withoutLinks } from '../common/plain-text';
import { nameOf } from '../workspace/names';

export async function importChat(current: CurrentChat, file: unknown): Promise<void> {
  const [uri] =
    file instanceof vscode.Uri
      ? [file]
      : ((await vscode.window.showOpenDialog({
          title: vscode.l10n.t('Import Chat'),
          openLabel: vscode.l10n.t('Import'),
          // There is no filter, since AI Studio's files have no extension.
        })) ?? []);
  if (!uri) return;
  try {
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: vscode.l10n.t('Importing the chat') },
      async () => {
        const chat = await readChatOnThread(
          __dirname,
          uri.scheme === 'file' ? uri.fsPath : await readBytes(uri),
        );
        await current.opened;
        await current.importChat(chat);
        if (chat.notice) await current.session.note({ ...chat.notice, actions: attachAgain(chat.detached) });
      },
    );
  } catch (error) {
    throw new LeewayError(
      vscode.l10n.t('Could not import {0}. {1}', path.posix.basename(uri.path), messageOf(error)),
    );
  }
  await current.reveal();
}

/** Anyone may have written the file, so only what is in this workspace is offered. */
function attachAgain(detached: string[] = []): RawAction[] {
  const uris = detached
    .map((location) => vscode.Uri.file(path.resolve(location)))
    .filter((uri) => vscode.workspace.getWorkspaceFolder(uri) && existsSync(uri.fsPath));
  if (uris.length === 0) return [];
  const label =
    uris.length === 1 ? phrase('Attach {0}', nameOf(uris[0]!)) : phrase('Attach All {0}', uris.length);
  return [{ kind: 'attach', label, paths: uris.map(({ fsPath }) => fsPath) }];
}

async function readBytes(uri: vscode.Uri): Promise<Uint8Array> {
  checkImportSize((await vscode.workspace.fs.stat(uri)).size);
  return vscode.workspace.fs.readFile(uri);
}

export async function exportChat(current: CurrentChat): Promise<void> {
  await current.opened;
  const { session } = current;
  if (!session.entries().some((entry) => entry.kind === 'message')) {
    throw new LeewayError(vscode.l10n.t('This chat has no messages to export.'));
  }
  const format = await vscode.window.showQuickPick(
    [
      {
        label: 'Markdown',
        detail: vscode.l10n.t('This branch of the conversation, to read or share'),
        extension: 'md',
        render: () => markdownPieces(session),
      },
      {
        label: 'JSON',
        detail: vscode.l10n.t('Every branch and the attached text that was sent, to import again'),
        extension: 'json',
        render: () => toJson(session.entries()),
      },
    ],
    { title: vscode.l10n.t('Export Chat'), placeHolder: vscode.l10n.t('Choose a format') },
  );
  if (!format) return;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const uri = await vscode.window.showSaveDialog({
    title: vscode.l10n.t('Export Chat'),
    defaultUri: vscode.Uri.joinPath(folder, `${fileNameOf(session.title)}.${format.extension}`),
    filters: { [format.label]: [format.extension] },
  });
  if (!uri) return;
  if (uri.scheme === 'file') await writeExportFile(uri.fsPath, format.render());
  else
    await vscode.workspace.fs.writeFile(
      uri,
      Buffer.concat(Array.from(format.render(), (piece) => Buffer.from(piece))),
    );
  const done = vscode.l10n.t('Exported the chat to {0}.', vscode.workspace.asRelativePath(uri));
  void vscode.window
    .showInformationMessage(withoutLinks(done), vscode.l10n.t('Open'))
    .then((chosen) => chosen && vscode.commands.executeCommand('vscode.open', uri));
}

/** The title's first words, in any script, with nothing that a file system could refuse. */
function fileNameOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return Array.from(['chat', ...words].join('-'))
    .slice(0, 50)
    .join('');
}

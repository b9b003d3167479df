import * as vscode from 'vscode';
import { citedLine, namesIn } from '../../core';
import { withoutIcons } from '../common/plain-text';
import { declarationsIn } from './language-services';

const MESSAGE_MS = 5000;

/** Where in a file a reply points: at lines, or at a name or a few words. */
interface Cited {
  lines?: [number, number];
  name?: string;
}

/** The language service decides where it knows exactly one such name. Otherwise the text does. */
async function lineOfName(uri: vscode.Uri, cited: string): Promise<number | undefined> {
  const document = await vscode.workspace.openTextDocument(uri);
  const wanted = namesIn(cited).join('.');
  const declared = wanted ? await declarationsIn(uri) : [];
  const [only, rival] = declared.filter(({ names }) => names.join('.') === wanted);
  return only && !rival ? only.nameRange.start.line + 1 : citedLine(document.getText(), cited);
}

export async function openCitation(uri: vscode.Uri, { lines, name }: Cited): Promise<void> {
  // An image or a PDF has no lines, and still opens.
  const line = name === undefined ? undefined : await lineOfName(uri, name).catch(() => undefined);
  const [first, last = first] = lines ?? [line];
  const selection =
    first && last ? new vscode.Range(first - 1, 0, last > first ? last : first - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
  if (name !== undefined && !line)
    vscode.window.setStatusBarMessage(
      withoutIcons(vscode.l10n.t('{0} is not in this file.', name)),
      MESSAGE_MS,
    );
}

import * as vscode from 'vscode';
import { LeewayError, type EditedFile } from '../../../core/common';
import { decodeAsSaved, encode } from '../../../files/editing/encoding';

/** A file to create has no `before`, and one to delete has no `after`. */
export interface FileWrite extends Pick<EditedFile, 'path' | 'before' | 'encoding'> {
  location: string;
  after?: string;
}

/** A file's text with any unsaved edits, or undefined if it is gone. */
export async function readText({
  location,
  encoding,
}: Pick<FileWrite, 'location' | 'encoding'>): Promise<string | undefined> {
  const uri = vscode.Uri.file(location);
  const unsaved = vscode.workspace.textDocuments.find(
    (each) => each.isDirty && each.uri.toString() === uri.toString(),
  );
  if (unsaved) return unsaved.getText();
  const bytes = await vscode.workspace.fs.readFile(uri).then(
    (read) => Buffer.from(read),
    () => undefined,
  );
  return bytes && decodeAsSaved(bytes, encoding);
}

/** Changes files in one step of the editor's own Undo, and gives the paths of any that it could not then save. */
export async function writeFiles(files: FileWrite[]): Promise<string[]> {
  const change = new vscode.WorkspaceEdit();
  const saves = new Map<string, () => Promise<unknown>>();
  let writtenAsBytes = 0;
  for (const { path, location, before, after, encoding } of files) {
    const uri = vscode.Uri.file(location);
    if (after === undefined) change.deleteFile(uri);
    else if (before === undefined) change.createFile(uri, { contents: await encode(after, encoding) });
    else {
      const document = await vscode.workspace.openTextDocument(uri);
      if (document.getText() === before) {
        change.set(uri, [smallestEdit(document, after)]);
        // Tests and Git see only what is saved. The user's own unsaved work is theirs to save, though.
        if (!document.isDirty) saves.set(path, async () => (await document.save()) || !document.isDirty);
      } else if (document.isDirty) {
        throw new LeewayError(vscode.l10n.t('{0} has just changed. Try again.', path));
      } else {
        // The editor gives all of a file's lines one kind of line end, so a mixture is written as bytes.
        const bytes = await encode(after, encoding);
        writtenAsBytes++;
        saves.set(path, async () => vscode.workspace.fs.writeFile(uri, bytes).then(() => true));
      }
    }
  }
  // The editor reports an empty edit as a failure.
  if (files.length > writtenAsBytes && !(await vscode.workspace.applyEdit(change)))
    throw new LeewayError(vscode.l10n.t('The editor could not make these changes.'));
  const unsaved = await Promise.all(
    Array.from(saves, async ([path, save]) => ((await save().catch(() => false)) ? [] : path)),
  );
  return unsaved.flat();
}

/** Replaces only what differs, so that the cursor, folds and breakpoints elsewhere stay where they are. */
function smallestEdit(document: vscode.TextDocument, result: string): vscode.TextEdit {
  const [before, after] = [document.getText().split(/(?<=\n)/), result.split(/(?<=\n)/)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const range = document.validateRange(new vscode.Range(head, 0, before.length - tail, 0));
  return vscode.TextEdit.replace(range, after.slice(head, after.length - tail).join(''));
}

import path from 'node:path';
import { diffLines } from 'diff';
import * as vscode from 'vscode';
import { LeewayError, sum } from '../../../core/common';
import type { Review } from '../../../protocol/chat';
import { activeEditor } from './insert';
import { PROPOSAL_SCHEME, ProposedFiles } from './proposed-files';
import { type CodeBlock, reviseText, type Revision } from './revise-text';

const MOST_COUNTED_LINES = 500;

/** The file that a block is for. One that is new is created only when the change is accepted. */
export interface Target {
  uri: vscode.Uri;
  isNew: boolean;
}

interface Proposal {
  file: vscode.Uri;
  /** The text that the result was worked out from. A new file has none. */
  original?: string;
  /** The right side of the diff. */
  uri: vscode.Uri;
  lines: Review['lines'];
  isAdded?: boolean;
}

function revise(document: vscode.TextDocument, block: CodeBlock): Revision {
  const textUpTo = (end: vscode.Position) =>
    document.getText(new vscode.Range(0, 0, end.line, end.character)).replaceAll('\r\n', '\n');
  const { selection } = vscode.window.visibleTextEditors.find((editor) => editor.document === document) ?? {};
  const selected = selection && {
    start: textUpTo(selection.start).length,
    end: textUpTo(selection.end).length,
  };
  const result = reviseText(document.getText().replaceAll('\r\n', '\n'), block, selected);
  const isCrlf = document.eol === vscode.EndOfLine.CRLF;
  return isCrlf ? { ...result, text: result.text.replaceAll('\n', '\r\n') } : result;
}

/** Replaces only what differs, so that the cursor, folds and breakpoints elsewhere stay where they are. */
function editTo(result: string, document: vscode.TextDocument): vscode.TextEdit {
  const [before, after] = [document.getText().split(/(?<=\n)/), result.split(/(?<=\n)/)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const range = document.validateRange(new vscode.Range(head, 0, before.length - tail, 0));
  return vscode.TextEdit.replace(range, after.slice(head, after.length - tail).join(''));
}

/** Undefined for a change so large that counting it would take long. */
function linesChanged(before: string, after: string): Review['lines'] {
  const changes = diffLines(before, after, { maxEditLength: MOST_COUNTED_LINES });
  const linesThat = (are: 'added' | 'removed') => sum(changes ?? [], (run) => (run[are] ? run.count : 0));
  return changes && { added: linesThat('added'), removed: linesThat('removed') };
}

function diffTabsOf(proposal: Proposal): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(
      ({ input }) =>
        input instanceof vscode.TabInputTextDiff && input.modified.toString() === proposal.uri.toString(),
    );
}

/** Shows a block of code as a change to a file, in the diff view. The file is untouched until it is accepted. */
export class CodeReview implements vscode.Disposable {
  private proposal: Proposal | undefined;
  private readonly files = new ProposedFiles();
  private readonly nothing = this.files.create('/empty', '');
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, this.files, { isCaseSensitive: true }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      const sawDiff = closed.some(({ input }) => input instanceof vscode.TabInputTextDiff);
      if (sawDiff && this.proposal && diffTabsOf(this.proposal).length === 0) void this.discard();
    }),
  );

  constructor(private readonly onChange: () => void) {}

  get pending(): Review | undefined {
    if (!this.proposal) return undefined;
    const { file, original, lines, isAdded } = this.proposal;
    return { file: vscode.workspace.asRelativePath(file), isNew: original === undefined, lines, isAdded };
  }

  /** With no `target`, the code is for the active editor. */
  async propose(block: CodeBlock, target: Target | undefined): Promise<void> {
    const earlier = this.proposal?.original === undefined ? undefined : this.proposal.file;
    await this.discard();
    const file = target?.uri ?? earlier ?? activeEditor().document.uri;
    const document = target?.isNew ? undefined : await vscode.workspace.openTextDocument(file);
    const original = document?.getText();
    const { text: result, isAdded } = document ? revise(document, block) : reviseText('', block);
    const name = path.posix.basename(file.path);
    if (result === original)
      throw new LeewayError(
        vscode.l10n.t('{0} already has this code. To make it replace some lines, select them first.', name),
      );
    const uri = this.files.create(path.posix.join('/', file.path), result);
    this.proposal = { file, original, uri, isAdded, lines: linesChanged(original ?? '', result) };
    const title = vscode.l10n.t('{0} (Proposed Change)', name);
    await vscode.commands.executeCommand('vscode.diff', document ? file : this.nothing, uri, title, {
      preview: false,
      preserveFocus: true,
    });
    this.onChange();
  }

  /** A proposal that cannot be accepted stays open, since the user may have edited it. */
  async accept(): Promise<void> {
    if (!this.proposal) return;
    const { file, original, uri } = this.proposal;
    const name = path.posix.basename(file.path);
    const change = new vscode.WorkspaceEdit();
    let toSave: vscode.TextDocument | undefined;
    const result = (await vscode.workspace.openTextDocument(uri)).getText();
    if (original === undefined) change.createFile(file, { contents: Buffer.from(result) });
    else {
      const editor = await vscode.window.showTextDocument(file, { preview: false });
      const { document } = editor;
      if (document.getText() !== original)
        throw new LeewayError(
          vscode.l10n.t('{0} has changed since this was proposed. Apply it again.', name),
        );
      const edit = editTo(result, document);
      change.set(file, [edit]);
      editor.revealRange(edit.range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      // Tests and Git see only what is saved. The user's own unsaved work is theirs to save, though.
      if (!document.isDirty && !document.isUntitled) toSave = document;
    }
    if (!(await vscode.workspace.applyEdit(change)))
      throw new LeewayError(vscode.l10n.t('{0} could not be changed.', name));
    await toSave?.save();
    if (original === undefined) await vscode.window.showTextDocument(file, { preview: false });
    await this.discard();
  }

  async discard(): Promise<void> {
    const { proposal } = this;
    if (!proposal) return;
    this.proposal = undefined;
    this.onChange();
    // Closing an edited proposal would otherwise ask whether to save it.
    const edited = vscode.workspace.textDocuments.find(
      ({ uri, isDirty }) => isDirty && uri.toString() === proposal.uri.toString(),
    );
    await edited?.save();
    await vscode.window.tabGroups.close(diffTabsOf(proposal), true);
    this.files.delete(proposal.uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

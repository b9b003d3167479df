import path from 'node:path';
import * as vscode from 'vscode';
import { LeewayError } from '../../../core/errors';
import type { Review } from '../../../protocol/chat';
import { type CodeBlock, reviseText } from './revise-text';

const SCHEME = 'leeway-proposal';

const NOTHING = vscode.Uri.from({ scheme: SCHEME, path: '/empty' });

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
  result: string;
}

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor && editor.document.uri.scheme !== SCHEME) return editor;
  throw new LeewayError(vscode.l10n.t('Open the file that this code is for, and try again.'));
}

export async function insertAtCursor(code: string): Promise<void> {
  const editor = activeEditor();
  // As a snippet, the code takes on the indentation at the cursor, and the editor takes the focus.
  const inserted = await editor.insertSnippet(new vscode.SnippetString().appendText(code));
  if (!inserted) throw new LeewayError(vscode.l10n.t('The code could not be inserted in this editor.'));
}

function revise(document: vscode.TextDocument, block: CodeBlock): string {
  const textUpTo = (end: vscode.Position) =>
    document.getText(new vscode.Range(0, 0, end.line, end.character)).replaceAll('\r\n', '\n');
  const { selection } = vscode.window.visibleTextEditors.find((editor) => editor.document === document) ?? {};
  const selected = selection && {
    start: textUpTo(selection.start).length,
    end: textUpTo(selection.end).length,
  };
  const result = reviseText(document.getText().replaceAll('\r\n', '\n'), block, selected);
  return document.eol === vscode.EndOfLine.CRLF ? result.replaceAll('\n', '\r\n') : result;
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
  private count = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => (query ? this.proposal?.result : ''),
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      const sawDiff = closed.some(({ input }) => input instanceof vscode.TabInputTextDiff);
      if (sawDiff && this.proposal && diffTabsOf(this.proposal).length === 0) void this.discard();
    }),
  );

  constructor(private readonly onChange: () => void) {}

  get pending(): Review | undefined {
    if (!this.proposal) return undefined;
    const { file, original } = this.proposal;
    return { file: vscode.workspace.asRelativePath(file), isNew: original === undefined };
  }

  /** With no `target`, the code is for the active editor. */
  async propose(block: CodeBlock, target: Target | undefined): Promise<void> {
    const earlier = this.proposal?.original === undefined ? undefined : this.proposal.file;
    await this.discard();
    const file = target?.uri ?? earlier ?? activeEditor().document.uri;
    const document = target?.isNew ? undefined : await vscode.workspace.openTextDocument(file);
    const original = document?.getText();
    const result = document ? revise(document, block) : reviseText('', block);
    const name = path.posix.basename(file.path);
    if (result === original) throw new LeewayError(vscode.l10n.t('{0} already has this code.', name));
    const uri = vscode.Uri.from({ scheme: SCHEME, path: file.path, query: String(++this.count) });
    this.proposal = { file, original, uri, result };
    const title = vscode.l10n.t('{0} (Proposed Change)', name);
    await vscode.commands.executeCommand('vscode.diff', document ? file : NOTHING, uri, title, {
      preview: false,
      preserveFocus: true,
    });
    this.onChange();
  }

  async accept(): Promise<void> {
    if (!this.proposal) return;
    const { file, original, result } = this.proposal;
    const name = path.posix.basename(file.path);
    const change = new vscode.WorkspaceEdit();
    try {
      if (original === undefined) change.createFile(file, { contents: Buffer.from(result) });
      else {
        const { document } = await vscode.window.showTextDocument(file, { preview: false });
        if (document.getText() !== original)
          throw new LeewayError(
            vscode.l10n.t('{0} has changed since this was proposed. Apply it again.', name),
          );
        change.set(file, [editTo(result, document)]);
      }
      if (!(await vscode.workspace.applyEdit(change)))
        throw new LeewayError(vscode.l10n.t('{0} could not be changed.', name));
      if (original === undefined) await vscode.window.showTextDocument(file, { preview: false });
    } finally {
      await this.discard();
    }
  }

  async discard(): Promise<void> {
    const { proposal } = this;
    if (!proposal) return;
    this.proposal = undefined;
    this.onChange();
    await vscode.window.tabGroups.close(diffTabsOf(proposal), true);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

import { basename, dirname, relative, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isLeftOut, Queue, sum, TokenTree, type Attachment, type FileCount } from '../../core/common';
import type { FolderView } from '../../protocol/dashboard';
import type { CurrentChat } from '../chat/current-chat';

/** How many rows a folder lists, and how many of its own children each shows in the treemap. */
const SHOWN = [200, 24];
const FILES_BETWEEN_PAUSES = 5000;

/** What to show as a tree: a folder that is attached to the current chat, or files that were counted. */
export type TreeSubject = { attachment: string } | { files: FileCount[] };

/** The folders and files of one subject by their tokens, and the folder that is open among them. */
export class FolderTree {
  private tree = new TokenTree();
  private root = '';
  private folder = '';
  private readonly changes = new Queue();

  constructor(
    private readonly subject: TreeSubject,
    private readonly current: CurrentChat,
    private readonly count: (path: string) => Promise<FileCount[]>,
  ) {}

  async load(): Promise<void> {
    const attachment = this.attachment();
    const files =
      'files' in this.subject
        ? this.subject.files
        : attachment
          ? await this.count(attachment.source.path)
          : [];
    this.root = attachment?.source.path ?? commonFolder(files);
    const { session } = this.current;
    const answer = attachment && session.items().findLast((item) => item.kind === 'answer' && item.coverage);
    const forms = new Map((answer ? session.coverage(answer.id) : []).map(({ path, form }) => [path, form]));
    const tree = new TokenTree();
    for (const [index, file] of files.entries()) {
      if (index % FILES_BETWEEN_PAUSES === 0) await setImmediate();
      const path = relative(this.root, file.path).replaceAll(sep, '/');
      const form = forms.get(`${attachment?.label}/${path}`);
      tree.add(path, file.tokens, form === 'outline' ? 'partial' : form);
    }
    this.tree = tree;
  }

  /** Undefined once the attachment is no longer in the chat. */
  view(): FolderView | undefined {
    const attachment = this.attachment();
    if (!attachment && 'attachment' in this.subject) return undefined;
    const leftOut = attachment?.source.leftOut?.filter((path) => this.tree.has(path));
    return {
      label: attachment?.label ?? basename(this.root),
      folder: this.tree.view(this.folder, SHOWN),
      tokens: this.tree.tokensIn('') - sum(leftOut ?? [], (path) => this.tree.tokensIn(path)),
      leftOut: attachment && (leftOut ?? []),
    };
  }

  async open(path: string): Promise<void> {
    if (!this.tree.has(path)) return;
    if (this.tree.view(path, []).children) this.folder = path;
    else await vscode.commands.executeCommand('vscode.open', this.uriOf(path), vscode.ViewColumn.Beside);
  }

  /** The folder may be in the chat, in the draft or in both. */
  setLeftOut(path: string, isNowLeftOut: boolean): Promise<void> {
    return this.changes.run(async () => {
      const attachment = this.attachment();
      if (!attachment || !this.tree.has(path)) return;
      const { session, composing, draft } = this.current;
      const others = (attachment.source.leftOut ?? []).filter((other) => !isLeftOut(other, [path]));
      const leftOut = isNowLeftOut ? [...others, path] : others;
      const isIn = (attachments: Attachment[]) => attachments.some(({ id }) => id === attachment.id);
      if (isIn(session.attachments())) await session.untick(attachment.id, leftOut);
      if (isIn(draft.attachments))
        composing.change(attachment.id, { source: { ...attachment.source, leftOut } }, session);
    });
  }

  /** Makes a part that is left out a line of the attached folder's `.geminiignore`. */
  async ignore(path: string): Promise<void> {
    if (!this.attachment() || !this.tree.has(path)) return;
    const uri = this.uriOf('.geminiignore');
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(uri, { ignoreIfExists: true });
    await vscode.workspace.applyEdit(creation);
    const document = await vscode.workspace.openTextDocument(uri);
    const last = document.lineAt(document.lineCount - 1);
    const literal = path.replace(/[\\*?[\]]| $/g, '\\$&').replace(/[\r\n]/g, '?');
    const edit = new vscode.WorkspaceEdit();
    edit.insert(
      uri,
      last.range.end,
      `${last.text ? '\n' : ''}/${literal}${this.tree.view(path, []).children ? '/' : ''}\n`,
    );
    if (!(await vscode.workspace.applyEdit(edit)) || !(await document.save()))
      throw new Error(vscode.l10n.t('{0} could not be changed.', uri.fsPath));
    await this.setLeftOut(path, false);
    await this.load();
  }

  private uriOf(path: string): vscode.Uri {
    return vscode.Uri.joinPath(vscode.Uri.file(this.root), path);
  }

  private attachment() {
    const { subject, current } = this;
    const found =
      'attachment' in subject ? current.composing.find(subject.attachment, current.session) : undefined;
    return found?.source.kind === 'path' ? { ...found, source: found.source } : undefined;
  }
}

function commonFolder(files: FileCount[]): string {
  let folder = dirname(files[0]?.path ?? '');
  for (const { path } of files)
    while (!path.startsWith(folder + sep) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

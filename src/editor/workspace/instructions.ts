import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { LeewayError, messageOf, type Logger } from '../../core/common';
import { realPathWithin } from '../../files/path-within';
import { isSecretPath } from '../../files/secret-names';
import { withoutLinks } from '../common/plain-text';

/** A folder's instructions are the first of these that it has. */
const FILE_NAMES = ['GEMINI.md', 'AGENTS.md'];

/** Several windows' worth, so that the chat can still say by how much large instructions overflow. */
const MAX_MEGABYTES = 32;

interface InstructionFile {
  name: string;
  text: string;
}

/** The instructions of a trusted workspace, read once and again only when they change. */
export class Instructions implements vscode.Disposable {
  private loaded: Promise<InstructionFile | undefined> | undefined;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly reported = new Set<string>();

  constructor(
    private readonly log: Logger,
    private readonly onChange: () => void,
  ) {}

  get(): Promise<InstructionFile | undefined> {
    return (this.loaded ??= this.load());
  }

  invalidate(): void {
    this.loaded = undefined;
    this.onChange();
  }

  dispose(): void {
    for (const watcher of this.watchers.values()) watcher.dispose();
  }

  private async load(): Promise<InstructionFile | undefined> {
    if (!vscode.workspace.isTrusted) return undefined;
    const found = await Promise.all(rootUris().map((root) => this.ofFolder(root)));
    const files = found.filter((file) => file !== undefined);
    if (files.length <= 1) return files[0];
    return {
      name: files.map((file) => file.name).join(', '),
      text: files.map((file) => `# ${file.name}\n\n${file.text}`).join('\n\n'),
    };
  }

  private async ofFolder(root: vscode.Uri): Promise<InstructionFile | undefined> {
    const candidates = FILE_NAMES.map((name) => vscode.Uri.joinPath(root, name));
    for (const uri of candidates) this.watch(uri);
    for (const uri of candidates) {
      const name = vscode.workspace.asRelativePath(uri);
      try {
        const text = await this.read(uri);
        if (text.trim()) return { name, text };
      } catch (error) {
        if (!isMissing(error)) this.report(name, messageOf(error));
      }
    }
    return undefined;
  }

  private async read(uri: vscode.Uri): Promise<string> {
    const { type, size } = await vscode.workspace.fs.stat(uri);
    if (type & vscode.FileType.SymbolicLink) this.watch(await targetInWorkspace(uri));
    if (!(type & vscode.FileType.File)) throw new LeewayError(vscode.l10n.t('It is not a file.'));
    if (size > MAX_MEGABYTES * 2 ** 20) {
      throw new LeewayError(vscode.l10n.t('It is larger than {0} MB.', MAX_MEGABYTES));
    }
    return vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
  }

  private watch(file: vscode.Uri): void {
    if (this.watchers.has(file.toString())) return;
    const pattern = new vscode.RelativePattern(
      vscode.Uri.joinPath(file, '..'),
      path.posix.basename(file.path),
    );
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
      event(() => this.invalidate());
    }
    this.watchers.set(file.toString(), watcher);
  }

  private report(name: string, reason: string): void {
    const message = vscode.l10n.t('Leeway is not using {0} as instructions. {1}', name, reason);
    if (this.reported.has(message)) return;
    this.reported.add(message);
    this.log.warn(message);
    void vscode.window.showWarningMessage(withoutLinks(message));
  }
}

function rootUris(): vscode.Uri[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
}

function isMissing(error: unknown): boolean {
  return error instanceof vscode.FileSystemError && error.code === 'FileNotFound';
}

/** A cloned repository could link its instructions to a private file, which every request would then carry. */
async function targetInWorkspace(link: vscode.Uri): Promise<vscode.Uri> {
  if (link.scheme === 'file') {
    if (isSecretPath(await realpath(link.fsPath)))
      throw new LeewayError(vscode.l10n.t('It is a link to a file that may hold secrets.'));
    for (const root of rootUris().filter(({ scheme }) => scheme === 'file')) {
      const within = realPathWithin(root.fsPath, link.fsPath);
      if (within !== undefined) return vscode.Uri.joinPath(root, within);
    }
  }
  throw new LeewayError(vscode.l10n.t('It is a link that leads outside the workspace.'));
}

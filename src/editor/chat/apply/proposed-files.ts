import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

export const PROPOSAL_SCHEME = 'leeway-proposal';

/** The right side of a proposal's diff. It is a file in memory, so that the user can mend it before accepting. */
export class ProposedFiles implements vscode.FileSystemProvider {
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  private readonly files = new Map<string, { bytes: Uint8Array; version: number }>();

  /** The path gives it the file's language. The mark keeps `files.encoding` from applying to it. */
  create(path: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: PROPOSAL_SCHEME, path, query: randomUUID() });
    this.writeFile(uri, Buffer.from(`\ufeff${text}`));
    return uri;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { bytes, version } = this.fileAt(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: version, size: bytes.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.fileAt(uri).bytes;
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): void {
    this.files.set(uri.query, { bytes, version: (this.files.get(uri.query)?.version ?? 0) + 1 });
  }

  delete(uri: vscode.Uri): void {
    this.files.delete(uri.query);
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory(): void {}

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  private fileAt(uri: vscode.Uri) {
    const file = this.files.get(uri.query);
    if (!file) throw vscode.FileSystemError.FileNotFound(uri);
    return file;
  }
}

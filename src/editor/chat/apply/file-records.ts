import type * as vscode from 'vscode';

const MOST_FILES = 200;

export interface FileOfProposal {
  proposal: string;
  path: string;
}

/**
 * One record for each of the proposed files that were last worked on. Records hold real text, credentials included,
 * so they are kept in the editor's own state, and not in the chat, which may be exported.
 */
export class FileRecords<T extends FileOfProposal> {
  constructor(
    private readonly state: vscode.Memento,
    private readonly key: string,
  ) {}

  get all(): T[] {
    return this.state.get(this.key, []);
  }

  get(proposal: string, path: string): T | undefined {
    return this.all.find((each) => each.proposal === proposal && each.path === path);
  }

  async set(records: T[]): Promise<void> {
    await this.state.update(this.key, [...this.without(records), ...records].slice(-MOST_FILES));
  }

  async delete(file: FileOfProposal): Promise<void> {
    await this.state.update(this.key, this.without([file]));
  }

  private without(files: FileOfProposal[]): T[] {
    return this.all.filter(
      (each) => !files.some(({ proposal, path }) => each.proposal === proposal && each.path === path),
    );
  }
}

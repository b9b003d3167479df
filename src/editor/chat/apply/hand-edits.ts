import type * as vscode from 'vscode';
import type { Change } from '../../../core';

const KEY = 'leeway.editedProposals';
const MOST_FILES = 200;

interface HandEdit {
  proposal: string;
  path: string;
  /** From the file as it was to the proposal as the user left it. */
  change: Change;
}

/**
 * The proposed files that the user has edited, kept over a reload and an Undo. Like the undo log, this holds real
 * text, so it is in the editor's own state and not in the chat.
 */
export class HandEdits {
  constructor(private readonly state: vscode.Memento) {}

  get(proposal: string, path: string): Change | undefined {
    return this.all().find((each) => each.proposal === proposal && each.path === path)?.change;
  }

  async set(proposal: string, path: string, change: Change | undefined): Promise<void> {
    const others = this.all().filter((each) => each.proposal !== proposal || each.path !== path);
    await this.state.update(
      KEY,
      change ? [...others, { proposal, path, change }].slice(-MOST_FILES) : others,
    );
  }

  private all(): HandEdit[] {
    return this.state.get(KEY, []);
  }
}

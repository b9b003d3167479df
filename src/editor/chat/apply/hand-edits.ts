import * as vscode from 'vscode';
import { applyChange, changeBetween, linesIn, restoreLineEnds, type Change } from '../../../core';
import type { EditedByHand, EditedFile } from '../../../core/common';
import { withLineFeeds } from '../../../readers/decode';
import { FileRecords, type FileOfProposal } from './file-records';

interface HandEdit extends FileOfProposal, EditedByHand {
  /** From the file as it was to the proposal as the user left it. */
  change: Change;
}

/** What the user has typed into proposed files, kept over a reload and an Undo. */
export class HandEdits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<string>();
  /** Gives the proposal's id. */
  readonly onDidChange = this.changed.event;
  private readonly records: FileRecords<HandEdit>;

  constructor(state: vscode.Memento) {
    this.records = new FileRecords(state, 'leeway.editedProposals');
  }

  filesOf(proposal: string): EditedByHand[] {
    return this.records.all
      .filter((each) => each.proposal === proposal)
      .map(({ path, added, removed }) => ({ path, added, removed }));
  }

  changeOf(proposal: string, path: string): Change | undefined {
    return this.records.get(proposal, path)?.change;
  }

  /** What a file becomes if it is accepted. Undefined if it has since changed where the user typed. */
  resultOf(proposal: string, path: string, file: EditedFile): string | undefined {
    const change = this.changeOf(proposal, path);
    if (!change) return file.after;
    const text = applyChange(withLineFeeds(file.before ?? ''), change);
    return text === undefined ? undefined : restoreLineEnds(file.before ?? '', text);
  }

  async keep(proposal: string, path: string, file: EditedFile, typed: string): Promise<void> {
    const [before, after] = [withLineFeeds(file.before ?? ''), withLineFeeds(typed)];
    if (after === withLineFeeds(file.after)) return this.drop(proposal, path);
    const change = changeBetween(before, after);
    await this.records.set([{ proposal, path, change, ...linesIn(change.patch) }]);
    this.changed.fire(proposal);
  }

  async drop(proposal: string, path: string): Promise<void> {
    await this.records.delete({ proposal, path });
    this.changed.fire(proposal);
  }

  dispose(): void {
    this.changed.dispose();
  }
}

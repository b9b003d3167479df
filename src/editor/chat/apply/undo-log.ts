import * as vscode from 'vscode';
import { applyChange, changeBetween, type Change } from '../../../core';
import { LeewayError } from '../../../core/common';
import { FileRecords, type FileOfProposal } from './file-records';
import { readText, type FileWrite } from './write-files';

interface Accepted extends FileOfProposal, Pick<FileWrite, 'location' | 'encoding'> {
  wasNew: boolean;
  back: Change;
}

/** How to take back the files that were accepted last. */
export class UndoLog {
  private readonly records: FileRecords<Accepted>;

  constructor(state: vscode.Memento) {
    this.records = new FileRecords(state, 'leeway.acceptedFiles');
  }

  /** The files are read again, since a formatter may have run when they were saved. */
  async record(proposal: string, files: FileWrite[]): Promise<void> {
    const accepted = await Promise.all(
      files.map(async ({ path, location, encoding, before }): Promise<Accepted> => {
        const back = changeBetween((await readText({ location, encoding })) ?? '', before ?? '');
        return { proposal, path, location, encoding, wasNew: before === undefined, back };
      }),
    );
    await this.records.set(accepted);
  }

  /** The writes that take these files back, and keep what has changed elsewhere in them since. */
  async writesFor(proposal: string, paths: string[]): Promise<FileWrite[]> {
    const writes: FileWrite[] = [];
    for (const path of paths) {
      const accepted = this.records.get(proposal, path);
      if (!accepted)
        throw new LeewayError(vscode.l10n.t('This window has no record of how to undo {0}.', path));
      const { wasNew, back } = accepted;
      const before = await readText(accepted);
      if (wasNew && before === undefined) continue;
      const after = before === undefined ? undefined : applyChange(before, back);
      if (after === undefined || (wasNew && after !== ''))
        throw new LeewayError(
          vscode.l10n.t('{0} has changed since it was accepted, so nothing was undone.', path),
        );
      if (wasNew || after !== before) writes.push({ ...accepted, before, after: wasNew ? undefined : after });
    }
    return writes;
  }
}

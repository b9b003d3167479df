import * as vscode from 'vscode';
import { applyChange, changeBetween, type Change } from '../../../core';
import { LeewayError } from '../../../core/common';
import { readText, type FileWrite } from './write-files';

const KEY = 'leeway.acceptedFiles';
const MOST_FILES = 200;

interface Accepted extends Pick<FileWrite, 'path' | 'location' | 'encoding'> {
  proposal: string;
  wasNew: boolean;
  back: Change;
}

/**
 * How to take back the files that were accepted last. It holds their real text, credentials included, so it is
 * kept in the editor's own state, and not in the chat, which may be exported.
 */
export class UndoLog {
  constructor(private readonly state: vscode.Memento) {}

  /** The files are read again, since a formatter may have run when they were saved. */
  async record(proposal: string, files: FileWrite[]): Promise<void> {
    const accepted = await Promise.all(
      files.map(async ({ path, location, encoding, before }): Promise<Accepted> => {
        const back = changeBetween((await readText({ location, encoding })) ?? '', before ?? '');
        return { proposal, path, location, encoding, wasNew: before === undefined, back };
      }),
    );
    await this.state.update(KEY, [...this.all(), ...accepted].slice(-MOST_FILES));
  }

  /** The writes that take these files back, and keep what has changed elsewhere in them since. */
  async writesFor(proposal: string, paths: string[]): Promise<FileWrite[]> {
    const writes: FileWrite[] = [];
    for (const path of paths) {
      const accepted = this.all().findLast((each) => each.proposal === proposal && each.path === path);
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

  private all(): Accepted[] {
    return this.state.get(KEY, []);
  }
}

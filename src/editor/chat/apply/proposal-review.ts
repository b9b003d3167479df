import * as vscode from 'vscode';
import type { ChatSession } from '../../../core';
import { LeewayError, Queue } from '../../../core/common';
import type { IntentOf } from '../../../protocol/chat';
import { HandEdits } from './hand-edits';
import { ProposalDiffs, type Shown } from './proposal-diffs';
import { UndoLog } from './undo-log';
import { writeFiles, type FileWrite } from './write-files';

type Proposals = ChatSession['proposals'];

/** Shows, accepts, discards and undoes proposals. This is the only place where a reply changes a file. */
export class ProposalReview implements vscode.Disposable {
  readonly handEdits: HandEdits;
  private readonly diffs: ProposalDiffs;
  private readonly undoLog: UndoLog;
  /** Actions take turns, and each looks at the state afresh, so a second click finds nothing left to do. */
  private readonly queue = new Queue();

  constructor(state: vscode.Memento) {
    this.handEdits = new HandEdits(state);
    this.diffs = new ProposalDiffs(this.handEdits);
    this.undoLog = new UndoLog(state);
  }

  /** Without `only`, the action is for all of the proposal's files. */
  run(
    action: IntentOf<'proposal'>['action'],
    { proposals }: ChatSession,
    id: string,
    only?: string[],
  ): Promise<void> {
    return this.queue.run(async () => {
      if (action === 'undo') return this.undo(proposals, id);
      const paths = proposals.pathsIn(id, 'pending').filter((path) => only?.includes(path) ?? true);
      if (paths.length === 0) return;
      if (action === 'show') return this.show(proposals, id, paths);
      const unsaved = action === 'accept' ? await this.write(proposals, id, paths) : [];
      const edited = this.handEdits.filesOf(id).filter(({ path }) => paths.includes(path));
      if (action === 'accept') await proposals.decide(id, paths, 'accepted', { edited });
      else await proposals.decide(id, paths, 'discarded');
      const showedOthers = await this.diffs.close(id, paths);
      if (showedOthers) await this.show(proposals, id, proposals.pathsIn(id, 'pending'));
      refuseUnsaved(unsaved);
    });
  }

  /** For the commands: the diff in the active tab, or else the chat's latest proposal. */
  async runOnActive(
    action: 'accept' | 'discard',
    session: ChatSession,
    scope: 'shown' | 'all',
  ): Promise<void> {
    const { active } = this.diffs;
    const id = active?.proposal ?? session.proposals.latestPending();
    if (id === undefined)
      throw new LeewayError(vscode.l10n.t('This chat has no proposed changes to decide on.'));
    return this.run(action, session, id, scope === 'shown' ? active?.paths : undefined);
  }

  dispose(): void {
    this.diffs.dispose();
    this.handEdits.dispose();
  }

  private async show(proposals: Proposals, id: string, paths: string[]): Promise<void> {
    const { matched, problems } = await this.match(proposals, id, paths);
    await this.diffs.show(id, matched);
    if (problems) throw new LeewayError(problems);
  }

  /** Half of a change may not even compile, so it writes all of these files or none. */
  private async write(proposals: Proposals, id: string, paths: string[]): Promise<string[]> {
    const { matched, problems } = await this.match(proposals, id, paths);
    if (problems) throw new LeewayError(`${vscode.l10n.t('Nothing was changed.')} ${problems}`);
    const writes: FileWrite[] = [];
    for (const each of matched)
      writes.push({
        ...each.file,
        path: each.path,
        location: each.location,
        after: await this.diffs.resultOf(id, each),
      });
    const unsaved = await writeFiles(writes);
    await this.undoLog.record(id, writes);
    return unsaved;
  }

  private async undo(proposals: Proposals, id: string): Promise<void> {
    const accepted = proposals.pathsIn(id, 'accepted');
    const unsaved = await writeFiles(await this.undoLog.writesFor(id, accepted));
    await proposals.decide(id, [...accepted, ...proposals.pathsIn(id, 'discarded')], 'pending');
    refuseUnsaved(unsaved);
  }

  private async match(
    proposals: Proposals,
    id: string,
    paths: string[],
  ): Promise<{ matched: Shown[]; problems: string }> {
    const files = await proposals.match(id, paths);
    const problems: string[] = [];
    for (const file of files)
      if ('problem' in file) problems.push(file.problem, await this.diffs.handBack(id, file.path));
    return { matched: files.filter((file) => 'file' in file), problems: problems.filter(Boolean).join(' ') };
  }
}

function refuseUnsaved(paths: string[]): void {
  if (paths.length > 0)
    throw new LeewayError(vscode.l10n.t('These files could not be saved: {0}.', paths.join(', ')));
}

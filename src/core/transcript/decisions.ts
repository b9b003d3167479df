import type { Decision, EditedByHand, FileState, Proposal, ProposalItem } from '../types';

type File = ProposalItem['files'][number];
type Outcome = FileState | 'edited' | 'printed';

const HEADINGS: Record<Outcome, string> = {
  accepted: 'The user accepted your edits to',
  edited: 'The user changed your edits by hand, and then accepted them, in',
  printed: 'The user was given a patch, which they may have applied, of your edits to',
  discarded: 'The user discarded your edits to',
  pending: 'The user has not accepted, or has undone, your edits to',
};

/** A proposed file with the line counts of the user's own version, if they made one. */
export function withHandEdit(file: File, edited: EditedByHand[]): File {
  const byHand = edited.find(({ path }) => path === file.path);
  return byHand ? { ...file, ...byHand, isEditedByHand: true } : file;
}

/** What the user has done with each proposed file. That is a fact about the files, so it holds on every branch. */
export class Decisions {
  private readonly byProposal = new Map<string, { at: number; byPath: Map<string, Decision> }>();

  add(decision: Decision): void {
    const byPath = this.byProposal.get(decision.proposal)?.byPath ?? new Map<string, Decision>();
    for (const path of decision.paths) byPath.set(path, decision);
    this.byProposal.set(decision.proposal, { at: decision.at, byPath });
  }

  /** A proposal's files as they stand now. */
  filesOf({ id, files }: Proposal): File[] {
    return files.map(({ edits, location, ...file }) => {
      const { state = 'pending', edited = [] } = this.lastOn(id, file.path) ?? {};
      return withHandEdit({ ...file, state }, edited);
    });
  }

  /** Tells the model of the proposals that were made or decided on since a time. Empty if there are none. */
  noteSince(time: number, proposals: readonly Proposal[]): string {
    return proposals
      .filter(({ id, at }) => (this.byProposal.get(id)?.at ?? at) >= time)
      .flatMap(({ id, files }) =>
        Object.entries(HEADINGS).flatMap(([outcome, heading]) => {
          const paths = files.map(({ path }) => path).filter((path) => this.outcomeOf(id, path) === outcome);
          return paths.length > 0 ? `[${heading} ${paths.join(', ')}.]\n` : [];
        }),
      )
      .join('');
  }

  private outcomeOf(proposal: string, path: string): Outcome {
    const { state = 'pending', edited = [], isPrinted } = this.lastOn(proposal, path) ?? {};
    if (edited.some((file) => file.path === path)) return 'edited';
    return isPrinted ? 'printed' : state;
  }

  private lastOn(proposal: string, path: string): Decision | undefined {
    return this.byProposal.get(proposal)?.byPath.get(path);
  }
}

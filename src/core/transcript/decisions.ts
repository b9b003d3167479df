import type { Decision, FileState, Proposal, ProposalItem } from '../types';

type File = ProposalItem['files'][number];

const HEADINGS: Record<FileState | 'edited', string> = {
  accepted: 'The user accepted your edits to',
  edited: 'The user changed your edits by hand, and then accepted them, in',
  discarded: 'The user discarded your edits to',
  pending: 'The user has not accepted, or has undone, your edits to',
};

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
      const { state = 'pending', edited = [] } = this.byProposal.get(id)?.byPath.get(file.path) ?? {};
      const byHand = edited.find(({ path }) => path === file.path);
      return { ...file, state, ...(byHand && { ...byHand, isEditedByHand: true }) };
    });
  }

  /** Tells the model of the proposals that were made or decided on since a time. Empty if there are none. */
  noteSince(time: number, proposals: readonly Proposal[]): string {
    return proposals
      .filter(({ id, at }) => (this.byProposal.get(id)?.at ?? at) >= time)
      .map((proposal) => this.filesOf(proposal))
      .flatMap((files) =>
        Object.entries(HEADINGS).flatMap(([outcome, heading]) => {
          const paths = files
            .filter(({ state, isEditedByHand }) => (isEditedByHand ? 'edited' : state) === outcome)
            .map(({ path }) => path);
          return paths.length > 0 ? `[${heading} ${paths.join(', ')}.]\n` : [];
        }),
      )
      .join('');
  }
}

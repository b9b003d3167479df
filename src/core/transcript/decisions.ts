import type { Decision, FileState, Proposal } from '../types';

const HEADINGS: Record<FileState, string> = {
  accepted: 'The user accepted your edits to',
  discarded: 'The user discarded your edits to',
  pending: 'The user has not accepted, or has undone, your edits to',
};

/** What the user has done with each proposed file. That is a fact about the files, so it holds on every branch. */
export class Decisions {
  private readonly byProposal = new Map<string, { at: number; states: Map<string, FileState> }>();

  add({ proposal, paths, state, at }: Decision): void {
    const states = this.byProposal.get(proposal)?.states ?? new Map<string, FileState>();
    for (const path of paths) states.set(path, state);
    this.byProposal.set(proposal, { at, states });
  }

  stateOf(proposal: string, path: string): FileState {
    return this.byProposal.get(proposal)?.states.get(path) ?? 'pending';
  }

  /** Tells the model of the proposals that were made or decided on since a time. Empty if there are none. */
  noteSince(time: number, proposals: readonly Proposal[]): string {
    return proposals
      .filter(({ id, at }) => (this.byProposal.get(id)?.at ?? at) >= time)
      .flatMap(({ id, files }) =>
        Object.entries(HEADINGS).flatMap(([state, heading]) => {
          const paths = files.map(({ path }) => path).filter((path) => this.stateOf(id, path) === state);
          return paths.length > 0 ? `[${heading} ${paths.join(', ')}.]\n` : [];
        }),
      )
      .join('');
  }
}

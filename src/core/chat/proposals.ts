import * as l10n from '@vscode/l10n';
import { describeProblem } from '../edits/describe-problem';
import { parseDiff } from '../edits/parse-diff';
import { proposedFile } from '../edits/proposed-file';
import type { EditedFile, EditOptions, FileEditor, Host } from '../ports';
import { attachmentsIn } from '../transcript/history';
import type { Transcript } from '../transcript/transcript';
import type { Decision, Edit, FileState, Proposal, ProposedFile } from '../types';
import { LeewayError, translate } from '../util';
import { newId } from '../util/hash';
import type { ChatLock } from './chat-lock';

/** A proposed file as it would be if it were accepted now, or why it cannot be. */
export type MatchedFile = { path: string } & ({ location: string; file: EditedFile } | { problem: string });

/** One chat's proposals. It works out what they would do and records what became of them, and writes no file. */
export class ChatProposals {
  constructor(
    private readonly transcript: Transcript,
    private readonly lock: ChatLock,
    private readonly files: FileEditor,
    private readonly host: Pick<Host, 'readOptions' | 'roots'>,
  ) {}

  get options(): EditOptions {
    const attached = attachmentsIn(this.transcript.history).flatMap(({ source }) =>
      source.kind === 'path' ? source : [],
    );
    return { ...this.host.readOptions(), roots: this.host.roots?.() ?? [], attached };
  }

  /** The paths of a proposal's files that are in a state. */
  pathsIn(id: string, state: FileState): string[] {
    return this.transcript.decisions
      .filesOf(this.find(id))
      .flatMap((file) => (file.state === state ? file.path : []));
  }

  /** The newest proposal on this branch that has a file still to be decided. */
  latestPending(): string | undefined {
    return this.transcript.history.proposals.findLast(({ id }) => this.pathsIn(id, 'pending').length > 0)?.id;
  }

  /** Matches a proposal's edits against its files as they stand now, under the rules as they stand now. */
  async match(id: string, paths: string[]): Promise<MatchedFile[]> {
    const { options } = this;
    const wanted = this.find(id).files.filter(({ path }) => paths.includes(path));
    const named = wanted.map(({ location, path }) => location ?? path);
    const locations = await this.files.resolvePaths(named, [], options.roots);
    return Promise.all(
      wanted.map(async ({ path, edits }, index): Promise<MatchedFile> => {
        const location = locations[index];
        if (!location) return { path, problem: translate(describeProblem(path, { kind: 'unclearPath' })) };
        const { file, problems } = await this.files.editFile(location, edits, options);
        const problem = problems.find((each) => each !== undefined);
        if (file && !problem) return { path, location, file };
        return { path, problem: translate(describeProblem(path, problem ?? { kind: 'unchanged' })) };
      }),
    );
  }

  async decide(
    id: string,
    paths: string[],
    state: FileState,
    more: Pick<Decision, 'edited' | 'isPrinted'> = {},
  ): Promise<void> {
    if (paths.length > 0)
      await this.lock.run(() =>
        this.transcript.append([{ kind: 'decision', proposal: id, paths, state, ...more }]),
      );
  }

  /**
   * Proposes a diff, if its place is certain, and gives the proposal's id. A diff that names no file is for
   * `impliedPath`. It throws if no edit by the model could do better.
   */
  async proposeDiff(diff: string, impliedPath?: string): Promise<string | undefined> {
    const files: ProposedFile[] = [];
    for (const { path = impliedPath, edits } of parseDiff(diff) ?? []) {
      const file = path && (await this.placeEdits(path, edits));
      if (!file || files.some(({ location }) => location === file.location)) return undefined;
      files.push(file);
    }
    if (files.length === 0) return undefined;
    const same = this.transcript.history.proposals.findLast(
      (proposal) =>
        JSON.stringify(proposal.files) === JSON.stringify(files) &&
        this.pathsIn(proposal.id, 'pending').length === files.length,
    );
    if (same) return same.id;
    const id = newId();
    await this.lock.run(() => this.transcript.append([{ kind: 'proposal', id, files, missing: [] }]));
    return id;
  }

  /** Of these paths, the files that exist and may be edited, by their absolute paths. */
  async findEditable(paths: string[]): Promise<string[]> {
    const { options } = this;
    const found: string[] = [];
    for (const location of await this.resolve(paths))
      if ((await this.files.editFile(location, [], options)).exists) found.push(location);
    return found;
  }

  private async resolve(paths: string[]): Promise<Set<string>> {
    const attachments = attachmentsIn(this.transcript.history);
    const locations = await this.files.resolvePaths(paths, attachments, this.options.roots);
    return new Set(locations.filter((location) => location !== undefined));
  }

  private async placeEdits(path: string, edits: Edit[]): Promise<ProposedFile | undefined> {
    const [location] = await this.resolve([path]);
    if (!location) return undefined;
    const { file, problems } = await this.files.editFile(location, edits, this.options);
    if (file && problems.every((problem) => !problem)) return proposedFile(location, edits, file);
    const [problem] = problems;
    const isFinal = problem?.kind === 'unchanged' || problem?.kind === 'refused';
    if (isFinal && problems.every((each) => each?.kind === problem.kind))
      throw new LeewayError(describeProblem(path, problem));
    return undefined;
  }

  private find(id: string): Proposal {
    const entry = this.transcript.entry(id);
    if (entry?.kind === 'proposal') return entry;
    throw new LeewayError(l10n.t('That is no longer in this chat.'));
  }
}

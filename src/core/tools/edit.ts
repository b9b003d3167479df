import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { describeProblem, proposedFile } from '../edits';
import type { EditOptions, FileEditor, FileStore } from '../ports';
import type { Attachment, Edit, EditProblem, Proposal, ProposedFile } from '../types';
import { inEnglish, phrase } from '../util';
import { declareTool, type ToolResponse } from './tool';

/** The send ends when the model has had this many tries at its edits. */
const MOST_TRIES = 3;

export const editTool = declareTool({
  name: 'edit',
  needs: 'files',
  description:
    'Proposes a change to a file, for the user to accept. oldText is copied from the file, without line numbers, ' +
    'and must match in exactly one place; leave it empty to create a file. Explain the change first, then make ' +
    'ALL its edits, in every file, as calls in one reply: your turn ends as soon as they all match.',
  schema: z.object({ path: z.string().min(1), oldText: z.string().optional(), newText: z.string() }),
  label: ({ path }) => l10n.t('Proposed an edit to {0}', path.slice(0, 200)),
});

export function isEdit({ name }: { name: string }): boolean {
  return name === editTool.declaration.name;
}

interface Call {
  path: string;
  edit: Edit;
  location?: string;
  problem?: EditProblem;
  /** It matched in an earlier step. */
  isRepeat?: boolean;
}

/** The edits of one send. Those that match are kept from step to step, and become one proposal. */
export class ProposalDraft {
  private readonly files = new Map<string, ProposedFile>();
  private failed: Call[] = [];
  private failedTries = 0;

  constructor(
    private readonly editor: FileEditor & Pick<FileStore, 'locate'>,
    private readonly options: () => EditOptions,
  ) {}

  get isOutOfTries(): boolean {
    return this.failedTries >= MOST_TRIES;
  }

  /** `missing` says, for the user, which edits never matched. */
  get result(): Pick<Proposal, 'files' | 'missing'> {
    const missing = this.failed.flatMap(({ path, problem }) =>
      problem ? describeProblem(path.slice(0, 200), problem) : [],
    );
    const distinct = new Map(missing.map((wording) => [inEnglish(wording), wording]));
    return { files: [...this.files.values()], missing: [...distinct.values()] };
  }

  /** Takes the arguments of one reply's calls, and gives their results in the same order. */
  async add(allArgs: unknown[], attachments: Attachment[]): Promise<ToolResponse[]> {
    if (allArgs.length === 0) return [];
    const options = this.options();
    const parsed = allArgs.map((args) => editTool.parse(args));
    const paths = parsed.map(({ data }) => data?.path ?? '');
    const locations = await this.editor.resolvePaths(paths, attachments, options.roots);
    const calls = parsed.map(({ data }, index): Call => {
      if (!data) return { path: '?', edit: { oldText: '', newText: '' }, problem: { kind: 'malformed' } };
      const [edit, location] = [{ oldText: data.oldText ?? '', newText: data.newText }, locations[index]];
      return { path: data.path, edit, location, problem: location ? undefined : { kind: 'unclearPath' } };
    });
    for (const location of new Set(calls.map((call) => call.location)))
      if (location)
        await this.addToFile(
          location,
          calls.filter((call) => call.location === location),
          attachments,
          options,
        );

    const failed = calls.filter(({ problem }) => problem);
    this.failed = [
      ...notRetried(
        this.failed,
        calls.filter(({ isRepeat }) => !isRepeat),
      ),
      ...failed.filter(({ problem }) => problem?.kind !== 'unchanged'),
    ];
    if (failed.length > 0) this.failedTries++;
    const kept =
      this.files.size > 0 ? ' The edits that matched are kept, and later ones apply on top of them.' : '';
    return calls.map(({ problem }) =>
      problem
        ? { error: explain(problem) + kept }
        : { output: 'Proposed. The file is unchanged until the user accepts.' },
    );
  }

  private async addToFile(location: string, calls: Call[], attachments: Attachment[], options: EditOptions) {
    const earlier = this.files.get(location)?.edits ?? [];
    // A model that is told of one mismatch often sends all its edits again.
    for (const call of calls)
      call.isRepeat = earlier.some(
        ({ oldText, newText }) => oldText === call.edit.oldText && newText === call.edit.newText,
      );
    const fresh = calls.filter(({ isRepeat }) => !isRepeat);
    const edits = [...earlier, ...fresh.map(({ edit }) => edit)];
    const { file, problems, exists } = await this.editor.editFile(location, edits, options);
    // Whether a text matches would tell the model what is in a file that it was not given.
    const isUnseen = exists && (await this.editor.locate(attachments, location)) !== location;
    for (const [index, call] of fresh.entries())
      call.problem = isUnseen
        ? { kind: 'refused', reason: phrase('not attached') }
        : problems[earlier.length + index];
    if (!file || isUnseen) return;
    const matched = edits.filter((_, index) => !problems[index]);
    this.files.set(location, proposedFile(location, matched, file));
  }
}

/**
 * The failed edits that none of `tries` replaces. A try replaces the failed edit with the same new text; otherwise all
 * whose new text it contains; otherwise one other failed edit of its file.
 */
function notRetried(failed: Call[], tries: Call[]): Call[] {
  let left = failed;
  const without = (retried: Call[]) => (left = left.filter((call) => !retried.includes(call)));
  const inFileOf = (retry: Call) => left.filter(({ location }) => !location || location === retry.location);
  const unpaired: Call[] = [];
  for (const retry of tries) {
    const { newText } = retry.edit;
    const same = [...inFileOf(retry), ...left].find(({ edit }) => edit.newText === newText);
    const merged = inFileOf(retry).filter(
      ({ edit }) => edit.newText.trim() && newText.includes(edit.newText),
    );
    if (same || merged.length > 0) without(same ? [same] : merged);
    else unpaired.push(retry);
  }
  for (const retry of unpaired) without(inFileOf(retry).slice(0, 1));
  return left;
}

/** Tells the model how to put an edit right. It quotes the model's own text, and nothing from the file. */
function explain(problem: EditProblem): string {
  switch (problem.kind) {
    case 'malformed':
      return 'Give path, oldText and newText as strings.';
    case 'unclearPath':
      return 'That path could be in several folders. Begin it with the name of one.';
    case 'noFile':
      return 'There is no such file. Give its whole path, or leave oldText empty to create it.';
    case 'exists':
      return 'That file exists, so give the oldText to replace.';
    case 'unchanged':
      return 'The file already has this change.';
    case 'notFound':
      return problem.differs
        ? `oldText matches until line ${problem.differs.line} of the file, which is not: ${problem.differs.text.slice(0, 200)}\nRead it, and copy it exactly.`
        : 'oldText is not in the file. Read the file, and copy whole lines exactly.';
    case 'ambiguous':
      return `oldText matches in more than one place, such as lines ${problem.lines.join(', ')}. Add the lines around the one that you mean.`;
    case 'indentation':
      return 'It is unclear how to indent newText. Begin both texts at the start of a line, indent them exactly as the file does, and include an indented line in oldText.';
    case 'omission':
      return `newText has "${problem.text}" in place of code. Write the code out, or make smaller edits.`;
    case 'placeholder':
      return `${problem.text} stands for text that you cannot see, so it cannot be moved or added. Edit around it.`;
    case 'refused':
      return `This edit is not allowed: ${inEnglish(problem.reason)}. Tell the user.`;
  }
}

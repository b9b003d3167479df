import { applyEdit, countLines, restoreLineEnds } from '../../core/edits';
import type { EditedFile, EditOptions, FileEditor } from '../../core/ports';
import type { Edit, EditProblem } from '../../core/types';
import { MASK, phrase } from '../../core/util';
import { withLineFeeds } from '../../readers/decode';
import { findSecrets, replaceSecrets } from '../mask';
import { createPause } from '../pause';
import { restoreSecrets } from '../unmask';
import { reasonFor } from '../unreadable';
import { decodeAsSaved, encode } from './encoding';
import { openFile } from './open-file';

const ENCODED_DATA_NOTE = /\[[^\]\n]{1,20} characters of encoded data left out\]/;
/** Every control code but a tab and a line end. In a patch, one could drive the terminal. */
const CONTROL = /[^\P{Cc}\t\n\r]/gu;

/**
 * Makes edits in memory. They are matched against the masked text, since that is what the model saw, and so that
 * whether one matches tells it nothing about a credential.
 */
export async function editFile(
  location: string,
  edits: Edit[],
  options: EditOptions,
): ReturnType<FileEditor['editFile']> {
  let opened;
  try {
    opened = await openFile(location, options);
  } catch (error) {
    const reason = reasonFor(error);
    return { problems: edits.map(() => ({ kind: 'refused', reason })) };
  }
  const { before, encoding } = opened;
  const original = withLineFeeds(before ?? '');
  const pause = createPause();
  const secrets = await findSecrets(original, location, pause);
  const values = secrets.map((range) => original.slice(...range));

  let masked = before === undefined ? undefined : replaceSecrets(original, secrets).text;
  let revised: string | undefined;
  async function make(edit: Edit): Promise<EditProblem | undefined> {
    let result = applyEdit(masked, edit);
    if ('problem' in result && result.problem.kind === 'notFound' && values.length > 0)
      result = applyEdit(masked, withMasks(edit, values));
    if ('problem' in result) return result.problem;
    const problem = await findUnsavable(edit, original, encoding);
    if (problem) return problem;
    const { text, unresolved } = await restoreSecrets(original, result.text, location);
    if (unresolved.length > 0) return { kind: 'placeholder', text: MASK };
    [masked, revised] = [result.text, text];
    return undefined;
  }

  const problems = [];
  for (const edit of edits) {
    problems.push(await make(edit));
    await pause();
  }
  const exists = before !== undefined;
  if (revised === undefined) return { problems, exists };
  const after = restoreLineEnds(before ?? '', revised);
  return { file: { ...opened, after, ...countLines(original, revised) }, problems, exists };
}

/** The user may have let the model see a file's credentials, and its edit then holds them. */
function withMasks(edit: Edit, values: string[]): Edit {
  const mask = (text: string) =>
    values.reduce(
      (masked, value) => masked.replaceAll(value, replaceSecrets(value, [[0, value.length]]).text),
      text,
    );
  return { ...edit, oldText: mask(edit.oldText), newText: mask(edit.newText) };
}

async function findUnsavable(
  { newText }: Edit,
  original: string,
  encoding: EditedFile['encoding'],
): Promise<EditProblem | undefined> {
  const note = ENCODED_DATA_NOTE.exec(newText)?.[0];
  if (note && !original.includes(note)) return { kind: 'placeholder', text: note };
  if (newText.match(CONTROL)?.some((code) => !original.includes(code)))
    return { kind: 'refused', reason: phrase('the new text has control characters') };
  if ((await decodeAsSaved(await encode(newText, encoding), encoding)) !== newText.replace(/^\ufeff/, ''))
    return { kind: 'refused', reason: phrase('the new text has characters that {0} lacks', encoding.name) };
  return undefined;
}

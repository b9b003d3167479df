import { withUnchangedPassages } from '../retrieval/unchanged-passages';
import type { Coverage, CoveredFile, JobResult, Excerpt, Reading } from '../types';
import { formatCount, phrase, type Wording } from '../util';

const FORMS: Partial<Record<Excerpt['form'], CoveredFile['form']>> = {
  whole: 'whole',
  media: 'whole',
  passage: 'partial',
  outline: 'outline',
};
const RANK = { whole: 0, partial: 1, outline: 2 };

function excerptsOf(
  reading: Reading | JobResult,
): Pick<Excerpt, 'path' | 'hash' | 'form' | 'lines' | 'isDigest'>[] {
  return reading.kind === 'reading'
    ? withUnchangedPassages(reading.excerpts)
    : (reading.files ?? []).map((path) => ({ path, hash: '', form: 'whole' }));
}

/** Each file that the readings hold, once, in the fullest form that the model had of its latest version. */
export function filesIn(readings: readonly (Reading | JobResult)[]): CoveredFile[] {
  const files = new Map<string, CoveredFile & { hash: string }>();
  for (const { path, hash, lines, isDigest, form: given } of readings.flatMap(excerptsOf)) {
    if (given === 'removed') files.delete(path);
    // All of a selection is still only part of its file.
    const form = given === 'whole' && lines ? 'partial' : FORMS[given];
    if (!form) continue;
    const known = files.get(path);
    const file: CoveredFile & { hash: string } =
      known?.hash === hash ? known : { path, hash, form, lines: [] };
    if (RANK[form] < RANK[file.form]) file.form = form;
    if (lines && form === 'partial') file.lines.push(lines);
    if (isDigest) file.hasDigest = true;
    files.set(path, file);
  }
  return [...files.values()]
    .map(({ path, form, lines, hasDigest }) => ({
      path,
      form,
      ...(hasDigest && { hasDigest }),
      lines: form === 'partial' ? lines.sort(([a], [b]) => a - b) : [],
    }))
    .sort((a, b) => RANK[a.form] - RANK[b.form]);
}

export function coverageOf(readings: readonly (Reading | JobResult)[], total: number): Coverage {
  const counts = { whole: 0, partial: 0, outline: 0 };
  const files = filesIn(readings);
  for (const { form } of files) counts[form]++;
  return { total: Math.max(total, files.length), ...counts, readings: readings.map(({ id }) => id) };
}

/** "41 files whole, 63 in part and 210 in outline, of 1,603". */
export function describeCoverage({ whole, partial, outline, total }: Omit<Coverage, 'readings'>): Wording {
  const rest = [partial, outline, total].map(formatCount);
  return whole === 1
    ? phrase('1 file whole, {0} in part and {1} in outline, of {2}', ...rest)
    : phrase('{0} files whole, {1} in part and {2} in outline, of {3}', formatCount(whole), ...rest);
}

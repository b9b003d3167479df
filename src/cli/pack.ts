import { bundledModel, DEFAULT_SETTINGS, formatCount, translate, type Pack } from '../core/common';
import { withoutHiddenFiles } from '../files/diffs';
import { sharedHome } from '../storage/shared-home';
import { packSources } from '../worker/pack';
import { createServices } from '../worker/services';
import { sourcesOf, type Globs } from './sources';
import { asPrinted, oneLine, print, tell } from './terminal';

export interface PackOptions extends Globs {
  budget?: number;
  question?: string;
  encoding?: string;
}

/** This thread has nothing else to do, so it reads the files itself, with no worker in between. */
export async function pack(paths: string[], options: PackOptions): Promise<void> {
  const { budget, question = '', encoding } = options;
  // Reading stdin loads the core, which a pack can otherwise do without.
  const given = question === '-' ? await (await import('./input')).readStdin('question', encoding) : question;
  const query = {
    question: withoutHiddenFiles(given, process.cwd()).text,
    budget: budget ?? bundledModel(DEFAULT_SETTINGS.model).window,
    focusTokens: budget ?? DEFAULT_SETTINGS.focusTokens,
  };
  const services = createServices(__dirname, sharedHome());
  const result = await packSources(sourcesOf(paths, options), {}, query, services, asPrinted);
  print(result.text);
  for (const line of describe(result, query.question)) tell(line);
}

function describe(result: Pack, question: string): string[] {
  const { tokens, mode, files, leftOut, skippedCount, masked, isQuestionMasked } = result;
  const all = files.total === 1 ? '1 file' : `${formatCount(files.total)} files`;
  const lines = [
    ...leftOut.map(({ path, reason }) => `left out ${oneLine(path)}: ${translate(reason)}`),
    ...masked.map(({ path, count }) => `masked ${count} in ${oneLine(path)}`),
  ];
  if (isQuestionMasked) lines.push('masked a credential in the question');
  if (masked.length > 0 || isQuestionMasked) lines.push('other credentials may have been missed');
  if (skippedCount > 0) lines.push(`skipped ${formatCount(skippedCount)}; "leeway count" lists them`);
  if (mode === 'unmatched') {
    lines.push(
      'No file has the words of the question, so this is only an overview. Ask in the language of the code.',
    );
  }
  if (mode === 'focus' && !question) lines.push('Add --question to choose the parts that it needs.');
  const what = mode === 'whole' ? `${all}, whole` : `a Focus from ${formatCount(files.quoted)} of ${all}`;
  return [...lines, `${formatCount(tokens)} tokens: ${what}.`];
}

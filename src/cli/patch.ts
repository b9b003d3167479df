import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { gitPatch, type ChatSession } from '../core';
import { translate, type Attachment, type Proposal } from '../core/common';
import { encode } from '../files/editing/encoding';
import { pathWithin } from '../files/path-within';
import { printBytes, tell } from './terminal';

/** The one folder that a patch is for: the working folder, unless all that is attached lies elsewhere. */
export function patchFolderOf(attachments: Attachment[]): string {
  const paths = attachments.flatMap(({ source }) => (source.kind === 'path' ? source.path : []));
  const [first] = paths;
  if (!first || paths.some((path) => pathWithin(process.cwd(), path) !== undefined)) return process.cwd();
  return statSync(first, { throwIfNoEntry: false })?.isDirectory() ? first : dirname(first);
}

/** Prints a proposal for `git apply`, and says whether it has all of the reply's edits. */
export async function printPatch(
  { id, files, missing }: Proposal,
  { proposals }: ChatSession,
): Promise<boolean> {
  const problems = missing.map(translate);
  const printed: string[] = [];
  for (const matched of await proposals.match(
    id,
    files.map(({ path }) => path),
  )) {
    if ('problem' in matched) {
      problems.push(matched.problem);
      continue;
    }
    const { path, before, after, encoding } = matched.file;
    const saved = before === undefined ? undefined : await encode(before, encoding);
    printBytes(gitPatch(path, saved, await encode(after, encoding)));
    printed.push(matched.path);
  }
  await proposals.decide(id, printed, 'pending', { isPrinted: true });
  tell(`No file was changed. The patch is for git apply, run in ${proposals.options.roots.join()}.`);
  if (problems.length > 0) tell(`warning: Some edits are missing. ${problems.join(' ')}`);
  return problems.length === 0;
}

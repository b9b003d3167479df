import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { inEnglish } from '../core/util';
import { diffSections } from './diff-sections';
import { workingTreeOf } from './git-repository';
import { hiddenCheck } from './hidden';
import { isSecretPath } from './secret-names';

/**
 * A text that was made in `folder`, with any diff in it less the lines of the files that a walk would hide.
 * `quotes` are the files whose lines remain. Files with a secret's name are left to masking, which the user can
 * switch off.
 */
export function withoutHiddenFiles(text: string, folder: string): { text: string; quotes: string[] } {
  const top = workingTreeOf(folder) ?? folder;
  const reasonToHide = hiddenCheck(top, undefined, { allowSecrets: true });
  const quotes = new Set<string>();
  const pieces: string[] = [];
  let position = 0;
  for (const { paths, start, end } of diffSections(text)) {
    const files = paths.map((path) => locate(path, top, folder));
    const reason = files.map(reasonToHide).find(Boolean);
    if (reason) {
      pieces.push(text.slice(position, start), `[Left out: ${inEnglish(reason)}]\n`);
      position = end;
    } else for (const file of files) if (!isSecretPath(file)) quotes.add(file);
  }
  return { text: pieces.join('') + text.slice(position), quotes: [...quotes] };
}

/** Git names a file from the top of the working tree, after a prefix such as `a/`. Other tools name it from the folder. */
function locate(path: string, top: string, folder: string): string {
  const unprefixed = path.replace(/^[abciow12]\//, '');
  const usual = resolve(top, unprefixed);
  return (
    [usual, resolve(top, path), resolve(folder, unprefixed), resolve(folder, path)].find(existsSync) ?? usual
  );
}

import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';

/** Git refuses a file with no hunk, and an empty line with no line end is no bytes. */
const EMPTY_FILE = {
  oldStart: 1,
  oldLines: 0,
  newStart: 1,
  newLines: 1,
  lines: ['+', '\\ No newline at end of file'],
};

/**
 * One file's patch for `git apply`, which compares bytes, so it is in the file's own encoding. It has no
 * `diff --git` line, since with one git takes the path from the repository's root and not the working folder.
 */
export function gitPatch(path: string, before: Buffer | undefined, after: Buffer): Buffer {
  const [from, to] = [before?.toString('latin1') ?? '', after.toString('latin1')];
  // A tab ends a name that has spaces.
  const end = path.includes(' ') ? ' ' : undefined;
  const patch = structuredPatch(before ? `a/${path}` : '/dev/null', `b/${path}`, from, to, end, end, {
    context: 3,
  });
  if (!before && to === '') patch.hunks = [{ ...EMPTY_FILE }];
  return Buffer.from(formatPatch(patch, FILE_HEADERS_ONLY), 'latin1');
}

import { bodiesOf, parseLine, type Line } from './lines';

/** Where an edit's old text stands. `before` and `after` are the rest of its first and last lines, if any. */
export interface Match {
  line: number;
  before: string;
  after: string;
}

/** Scripts that put no space between words are left out, since any character may begin a word there. */
const INSIDE_WORD = /^[\w\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{2}$/u;

/**
 * The first places where `old` stands in a file, whatever the white space at either end of each line. It may
 * begin and end inside a line, but not inside a word: `limit = 10` is not in `limit = 100`.
 */
export function findMatches(file: string[], old: Line[], most: number, wholeLines = false): Match[] {
  const [first, last] = [old[0], old.at(-1)];
  if (!first || !last) return [];
  // The added line end lets an old text that ends with one match a file that does not.
  const bodies = `${file.map((line) => line.trim()).join('\n')}\n`;
  const sought = bodiesOf(old);
  const splitsWord = (at: number) => at > 0 && INSIDE_WORD.test(bodies.slice(at - 1, at + 1));
  const matches: Match[] = [];
  let [line, lineStart, lineEnd] = [0, 0, bodies.indexOf('\n')];
  for (
    let at = bodies.indexOf(sought);
    at >= 0 && matches.length < most;
    at = bodies.indexOf(sought, at + 1)
  ) {
    const end = at + sought.length;
    if (splitsWord(at) || splitsWord(end)) {
      // Trying each letter of a very long word would take quadratic time.
      while (splitsWord(at + 1)) at++;
      continue;
    }
    for (; lineEnd < at; line++) [lineStart, lineEnd] = [lineEnd + 1, bodies.indexOf('\n', lineEnd + 1)];
    const before = bodies.slice(lineStart, at);
    const after = last.body && bodies.slice(end, old.length === 1 ? lineEnd : bodies.indexOf('\n', end));
    if (wholeLines && ((first.body && before) || after)) continue;
    // Inside a line, white space is not indentation, so it must be the same.
    if (first.body && before && !before.endsWith(first.indent)) continue;
    if (after && !after.startsWith(last.trailing)) continue;
    matches.push({
      line,
      before:
        first.body &&
        before &&
        parseLine(file[line] ?? '').indent + before.slice(0, before.length - first.indent.length),
      after:
        after && after.slice(last.trailing.length) + parseLine(file[line + old.length - 1] ?? '').trailing,
    });
  }
  return matches;
}

/** The longest start of `old` that the file has, if it has that in one place: where a faulty copy goes wrong. */
export function findDivergence(file: string[], old: Line[]): { line: number; text: string } | undefined {
  let [found, missing] = [0, old.length];
  while (missing - found > 1) {
    const length = Math.floor((found + missing) / 2);
    const start = old.slice(0, length);
    if (start.every(({ body }) => !body) || findMatches(file, start, 1).length > 0) found = length;
    else missing = length;
  }
  const start = old.slice(0, found);
  const [match, rival] = start.some(({ body }) => body) ? findMatches(file, start, 2) : [];
  const next = old[found];
  return match && !rival && next ? { line: match.line + found + 1, text: next.body } : undefined;
}

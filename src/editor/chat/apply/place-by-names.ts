import { merge, pair } from './merge';
import type { Placement } from './place-by-lines';
import { indentOf, isGap, linesOf, nameOf, reindent, statementsOf } from './statements';

const MOST_OPENINGS = 20;

/** The line that equals `opening`, or else the likest of the same name. Among equals, the nearest to the cursor. */
function findOpening(lines: string[], opening: string, cursor: number): number | undefined {
  if (!/\p{L}/u.test(opening)) return undefined;
  const matching = (key: (text: string) => string | undefined) => {
    const wanted = key(opening);
    return lines.flatMap((line, index) =>
      wanted && line.includes(wanted) && key(line.trim()) === wanted ? index : [],
    );
  };
  const same = matching((text) => text);
  const found = same.length > 0 ? same : matching(nameOf);
  const words = new Set(opening.match(/\w+/g));
  const likeness = (at: number) => new Set(lines[at]?.match(/\w+/g)?.filter((word) => words.has(word))).size;
  return found.sort((a, b) => likeness(b) - likeness(a) || Math.abs(a - cursor) - Math.abs(b - cursor))[0];
}

/** The run of lines that holds the one at `anchor` and its siblings. */
function levelOf(lines: string[], anchor: number): { start: number; end: number } {
  const depth = indentOf(lines[anchor] ?? '').length;
  const isOutside = (line: string) => line.trim() !== '' && indentOf(line).length < depth;
  const start = lines.findLastIndex((line, index) => index < anchor && isOutside(line)) + 1;
  const outside = lines.findIndex((line, index) => index > anchor && isOutside(line));
  const end = lines.findLastIndex((line, index) => (outside < 0 || index < outside) && line.trim()) + 1;
  return { start, end };
}

/** Merges a block of code from a reply into the statements of a file that it is a new version of. */
export function placeByNames(lines: string[], code: string[], cursor: number): Placement | undefined {
  // A reply often opens with a new import or helper, so any of its statements may be the first known one.
  for (const { opening, body } of statementsOf(code).slice(0, MOST_OPENINGS)) {
    const anchor = isGap(opening) ? undefined : findOpening(lines, opening, cursor);
    if (anchor === undefined) continue;
    const [from, to] = [indentOf(body[0] ?? ''), indentOf(lines[anchor] ?? '')];
    const written = statementsOf(reindent(code, from, to));
    const { start, end } = levelOf(lines, anchor);
    const old = statementsOf(lines.slice(start, end));
    if (pair(old, written).every((paired) => paired === undefined)) continue;
    const merged = merge(old, written, 'outer').flatMap(linesOf);
    return { lines: [...lines.slice(0, start), ...merged, ...lines.slice(end)], anchor };
  }
  return undefined;
}

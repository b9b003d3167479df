import { indentOf, isDefinition } from './statements';

/** A line that is not blank. */
export interface Line {
  /** Its index in its file or block. */
  at: number;
  text: string;
  depth: number;
  words: Set<string>;
  defines: boolean;
  /** What it assigns to, if anything. */
  target?: string;
}

export interface Match {
  written: Line;
  old: Line;
  isSame: boolean;
}

export interface Alignment {
  matches: Match[];
  /** What the block's lines must be indented by to stand in the file. It may be negative. */
  shift: number;
  score: number;
}

/** What it costs to take lines out of the file. These figures did best on the changes of `bench/applying.ts`. */
const REMOVAL = { first: 0.5, further: 0.35, definition: 2 };
/** A run's first and last lines are nearly always there to show its place, so they count so many times more. */
const END_BONUS = 8;
const ADDITION = 0.01;
/** What a line is worth, beside one that is the same, when it is indented anew, only alike, or sets another name. */
const WORTH = { reindented: 0.6, alike: 0.75, otherTarget: 0.75 };
const LEAST_LIKENESS = 0.5;
const MOST_SHIFTS = 4;
/** The work is the product of the two lengths, and is done on the extension host's thread. */
const MOST_PAIRS = 400_000;

export function linesIn(lines: string[]): Line[] {
  return lines.flatMap((line, at) => {
    const text = line.trim();
    if (!text) return [];
    return {
      at,
      text,
      depth: indentOf(line).length,
      words: new Set(text.match(/[\p{L}\p{N}]+|\S/gu)),
      defines: isDefinition(text),
      target: /^([\w. ]+?) ?=[^=>]/.exec(text)?.[1],
    };
  });
}

/** A brace or an `else` says little about where a block belongs. */
export function weightOf({ text }: Line): number {
  return Math.min(1, 0.35 + text.length / 30);
}

/** Punctuation alone makes no two lines alike. */
function likeness(a: Set<string>, b: Set<string>): number {
  let [shared, sharesName] = [0, false];
  for (const word of a) {
    if (!b.has(word)) continue;
    shared++;
    sharesName ||= word.length > 1;
  }
  return sharesName ? (2 * shared) / (a.size + b.size) : 0;
}

function worthOf(written: Line, old: Line, shift: number): number {
  const isLevel = written.depth + shift === old.depth;
  if (written.text === old.text) return weightOf(old) * (isLevel ? 1 : WORTH.reindented);
  const isRival = written.target && old.target && written.target !== old.target;
  const alike = isLevel ? likeness(written.words, old.words) * (isRival ? WORTH.otherTarget : 1) : 0;
  return alike <= LEAST_LIKENESS ? 0 : weightOf(old) * WORTH.alike * alike;
}

interface Path {
  score: number;
  match: Match;
  /** The places of its two lines in their lists. */
  row: number;
  column: number;
  previous?: Path;
}

/** The best chain of matching lines. Among equals, the one nearest to the line `near`. */
function chain(run: Line[], file: Line[], shift: number, near: number): Alignment | undefined {
  /** For each line of the file, the best path so far that ends on it, with the rows that it skips made up for. */
  const ends: (Path | undefined)[] = [];
  const valueOf = (path: Path | undefined, row: number) =>
    path ? path.score - ADDITION * (row - path.row - 1) : -Infinity;
  let best: Path | undefined;
  for (const [row, written] of run.entries()) {
    let adjacent: Path | undefined;
    let distant: { path: Path; value: number } | undefined;
    for (const [column, old] of file.entries()) {
      const above = ends[column];
      const own = worthOf(written, old, shift);
      if (own > 0) {
        const isEnd = row === 0 || row === run.length - 1;
        const worth = own + (isEnd && own === weightOf(old) ? END_BONUS * own : row === 0 ? own : 0);
        const [next, far] = [valueOf(adjacent, row), distant?.value ?? -Infinity];
        const previous = Math.max(next, far) <= 0 ? undefined : next >= far ? adjacent : distant?.path;
        const match = { written, old, isSame: written.text === old.text };
        const path = { score: worth + Math.max(0, next, far), match, row, column, previous };
        if (valueOf(path, row + 1) > valueOf(above, row + 1)) ends[column] = path;
        const lead = path.score - (best?.score ?? 0);
        const isNearer = () => Math.abs(old.at - near) < Math.abs(best!.match.old.at - near);
        if (lead > 1e-9 || (lead > -1e-9 && isNearer())) best = path;
      }
      const opened = valueOf(adjacent, row) - REMOVAL.first;
      if (distant) distant.value -= REMOVAL.further;
      if (adjacent && opened > (distant?.value ?? -Infinity)) distant = { path: adjacent, value: opened };
      if (distant && old.defines) distant.value -= REMOVAL.definition;
      adjacent = above;
    }
  }
  const matches: Match[] = [];
  for (let path = best; path; path = path.previous) matches.push(path.match);
  return best && { matches: matches.reverse(), shift, score: best.score };
}

/** The shifts under which lines that the two share would stand level, the likeliest first. */
function shiftsOf(run: Line[], shared: Map<string, Line[]>): number[] {
  const votes = new Map<number, number>();
  for (const line of run) {
    const twins = shared.get(line.text) ?? [];
    for (const { depth } of twins)
      votes.set(depth - line.depth, (votes.get(depth - line.depth) ?? 0) + weightOf(line) / twins.length);
  }
  return [...votes].sort((a, b) => b[1] - a[1]).map(([shift]) => shift);
}

/** The part of a long file in which the most of a run's lines stand together. */
function regionOf(run: Line[], file: Line[], shared: Map<string, Line[]>): Line[] {
  const length = Math.floor(MOST_PAIRS / run.length);
  if (file.length <= length) return file;
  const unique = run.flatMap(({ text }) => (shared.get(text)?.length === 1 ? shared.get(text)! : []));
  const middle = unique.sort((a, b) => a.at - b.at)[unique.length >> 1];
  if (!middle || length < run.length) return [];
  const start = Math.max(0, file.indexOf(middle) - (length >> 1));
  return file.slice(start, start + length);
}

/** Finds which lines of a file a run of written lines repeats or revises. A known `shift` is the only one tried. */
export function align(run: Line[], file: Line[], near: number, shift?: number): Alignment | undefined {
  const shared = new Map<string, Line[]>(run.map(({ text }) => [text, []]));
  for (const line of file) shared.get(line.text)?.push(line);
  const region = regionOf(run, file, shared);
  const shifts = shift === undefined ? shiftsOf(run, shared).slice(0, MOST_SHIFTS) : [shift];
  const distance = ({ matches }: Alignment) => Math.abs(matches[0]!.old.at - near);
  return shifts
    .flatMap((each) => chain(run, region, each, near) ?? [])
    .sort((a, b) => Math.round((b.score - a.score) * 1e6) || distance(a) - distance(b))[0];
}

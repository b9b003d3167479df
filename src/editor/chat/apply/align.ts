import { sum } from '../../../core/common';
import { indentOf, isDefinition } from './statements';

/** A line that is not blank. */
export interface Line {
  /** Its index in its file or block. */
  at: number;
  /** Its index among the lines that are not blank. */
  index: number;
  /** Trimmed, and without the comma after a closing bracket, which depends on what follows. */
  text: string;
  depth: number;
  /** Filled in when first needed, since most lines of a long file are never compared. */
  words?: Set<string>;
  defines: boolean;
  /** What it assigns to, if anything. */
  target?: string;
}

export interface IndexedFile {
  lines: Line[];
  byText: Map<string, Line[]>;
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
/** A body has one `return` at its own level, so a new one revises it, whatever it returns. */
const RETURN_LIKENESS = 0.55;
const RETURN = /^return\b/;
const MOST_SHIFTS = 4;
/** The work is done on the extension host's thread, so it is bounded by the pairs of lines compared. */
const MOST_PAIRS = 200_000;
const LONG_FILE = 3000;
/** In a long file, how far a run may reach beyond the lines that fix its place. */
const REACH = 100;

export function linesIn(lines: string[]): Line[] {
  const found: Line[] = [];
  for (const [at, line] of lines.entries()) {
    const text = line.trim().replace(/^([}\]]),$/, '$1');
    if (!text) continue;
    const [depth, defines] = [indentOf(line).length, isDefinition(text)];
    const target = /^([\w. ]+?) ?=[^=>]/.exec(text)?.[1];
    found.push({ at, index: found.length, text, depth, defines, target, words: undefined });
  }
  return found;
}

export function indexFile(text: string[]): IndexedFile {
  const lines = linesIn(text);
  const byText = new Map<string, Line[]>();
  for (const line of lines) (byText.get(line.text) ?? byText.set(line.text, []).get(line.text))?.push(line);
  return { lines, byText };
}

function wordsOf(line: Line): Set<string> {
  return (line.words ??= new Set(line.text.match(/[\p{L}\p{N}]+|\S/gu)));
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

/** `isTaken`: the written line opens a definition that the file has, so it is a revision of no other. */
function worthOf(written: Line, old: Line, shift: number, isTaken: boolean): number {
  const isLevel = written.depth + shift === old.depth;
  if (written.text === old.text) return weightOf(old) * (isLevel ? 1 : WORTH.reindented);
  if (isTaken) return 0;
  if (!isLevel) return 0;
  const isRival = written.target && old.target && written.target !== old.target;
  const alike = Math.max(
    likeness(wordsOf(written), wordsOf(old)) * (isRival ? WORTH.otherTarget : 1),
    RETURN.test(written.text) && RETURN.test(old.text) ? RETURN_LIKENESS : 0,
  );
  return alike <= LEAST_LIKENESS ? 0 : weightOf(old) * WORTH.alike * alike;
}

interface Path {
  score: number;
  match: Match;
  /** The place of its written line in the run. */
  row: number;
  previous?: Path;
}

/** The indexes of the first and last lines of the file that a written line may match. */
type Band = [number, number];

/** The best chain of matching lines. Among equals, the one nearest to the line `near`. */
function chain(
  run: Line[],
  file: IndexedFile,
  bands: Band[],
  shift: number,
  near: number,
): Alignment | undefined {
  /** For each line of the file, the best path so far that ends on it, with the rows that it skips made up for. */
  const ends = new Map<number, Path>();
  const valueOf = (path: Path | undefined, row: number) =>
    path ? path.score - ADDITION * (row - path.row - 1) : -Infinity;
  let best: Path | undefined;
  for (const [row, written] of run.entries()) {
    let adjacent: Path | undefined;
    let distant: { path: Path; value: number } | undefined;
    const isTaken = written.defines && file.byText.has(written.text);
    const [from, to] = bands[row]!;
    for (let column = from; column <= to; column++) {
      const old = file.lines[column]!;
      const above = ends.get(column);
      const own = worthOf(written, old, shift, isTaken);
      if (own > 0) {
        const isEnd = row === 0 || row === run.length - 1;
        const worth = own + (isEnd && own === weightOf(old) ? END_BONUS * own : row === 0 ? own : 0);
        const [next, far] = [valueOf(adjacent, row), distant?.value ?? -Infinity];
        const previous = Math.max(next, far) <= 0 ? undefined : next >= far ? adjacent : distant?.path;
        const match = { written, old, isSame: written.text === old.text };
        const path = { score: worth + Math.max(0, next, far), match, row, previous };
        if (valueOf(path, row + 1) > valueOf(above, row + 1)) ends.set(column, path);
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
function shiftsOf(run: Line[], { byText }: IndexedFile): number[] {
  const votes = new Map<number, number>();
  for (const line of run) {
    const twins = byText.get(line.text)?.slice(0, REACH) ?? [];
    for (const { depth } of twins)
      votes.set(depth - line.depth, (votes.get(depth - line.depth) ?? 0) + weightOf(line) / twins.length);
  }
  return [...votes].sort((a, b) => b[1] - a[1]).map(([shift]) => shift);
}

/** Where there is too much to compare, each line is sought only between its neighbours that the file has once. */
function bandsOf(run: Line[], { lines, byText }: IndexedFile, start: number): Band[] {
  const end = lines.length - 1;
  if (lines.length < LONG_FILE && run.length * (end - start) <= MOST_PAIRS)
    return run.map(() => [start, end]);
  const unique = run.flatMap(({ text }, row) => {
    const twins = byText.get(text);
    return twins?.length === 1 && twins[0]!.index >= start ? { row, column: twins[0]!.index } : [];
  });
  const pins: typeof unique = [];
  for (const [index, pin] of unique.entries())
    if (pin.column > (pins.at(-1)?.column ?? -1) && pin.column < (unique[index + 1]?.column ?? Infinity))
      pins.push(pin);
  let passed = 0;
  return run.map((_, row) => {
    if ((pins[passed]?.row ?? Infinity) < row) passed++;
    const [before, after] = [pins[passed - 1], pins[passed]];
    return [
      before?.column ?? (after ? Math.max(start, after.column - after.row - REACH) : start),
      after?.column ?? (before ? Math.min(end, before.column + run.length - before.row + REACH) : end),
    ];
  });
}

/**
 * Finds which lines of a file, from the index `start` on, a run of written lines repeats or revises.
 * A known `shift` is the only one tried.
 */
export function align(
  run: Line[],
  file: IndexedFile,
  { start, near, shift }: { start: number; near: number; shift?: number },
): Alignment | undefined {
  const bands = bandsOf(run, file, start);
  if (sum(bands, ([from, to]) => to - from) > MOST_PAIRS) return undefined;
  const shifts = shift === undefined ? shiftsOf(run, file).slice(0, MOST_SHIFTS) : [shift];
  const distance = ({ matches }: Alignment) => Math.abs(matches[0]!.old.at - near);
  return shifts
    .flatMap((each) => chain(run, file, bands, each, near) ?? [])
    .sort((a, b) => Math.round((b.score - a.score) * 1e6) || distance(a) - distance(b))[0];
}

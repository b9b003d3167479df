import { sum } from '../../../core/sum';
import { align, type Alignment, type Line, linesIn, type Match, weightOf } from './align';
import { indentOf, isBranch, isDefinition, isGap } from './statements';

export interface Placement {
  /** The whole file, with the code in it. */
  lines: string[];
  /** The line, counted from 0, by which the place was recognised. */
  anchor: number;
}

/** The share of a run that must be found, unless it is found by both of its ends. */
const LEAST_SHARE = 0.4;

/** The lines between two gaps. `gapDepth` is that of the gap after them. */
interface Run {
  lines: Line[];
  gapDepth: number;
}

function runsOf(block: string[]): Run[] {
  const runs: Run[] = [{ lines: [], gapDepth: -1 }];
  for (const line of linesIn(block)) {
    const run = runs.at(-1)!;
    if (!isGap(line.text)) run.lines.push(line);
    else {
      run.gapDepth = line.depth;
      runs.push({ lines: [], gapDepth: -1 });
    }
  }
  return runs.filter(({ lines }) => lines.length > 0);
}

function isConvincing({ lines }: Run, { matches }: Alignment): boolean {
  const isFound = (line: Line | undefined) => matches.some(({ written }) => written === line);
  const names = matches.filter(({ isSame, old }) => isSame && /\p{L}{2}/u.test(old.text));
  if (names.length === 0) return false;
  const opensDefinition = isFound(lines[0]) && isDefinition(lines[0]!.text) && matches[0]!.isSame;
  const hasBothEnds = isFound(lines[0]) && isFound(lines.at(-1)) && names.length > 1;
  return (
    opensDefinition ||
    hasBothEnds ||
    sum(matches, ({ written }) => weightOf(written)) >= LEAST_SHARE * sum(lines, weightOf)
  );
}

/** Definitions that the reply gives in another order than the file's would be added a second time. */
function wouldRepeat({ lines }: Run, { matches, shift }: Alignment, file: Line[]): boolean {
  const found = new Set(matches.flatMap(({ written, isSame }) => (isSame ? written : [])));
  const outermost = Math.min(...lines.map(({ depth }) => depth));
  return lines.some(
    (line) =>
      line.defines &&
      line.depth === outermost &&
      !found.has(line) &&
      file.some(({ text, depth }) => text === line.text && depth === line.depth + shift),
  );
}

/** At the end of a run, a line that is merely alike counts as revised only if it is the last and stands in place. */
function withoutGuesses({ lines }: Run, matches: Match[]): Match[] {
  const sure = matches.slice(0, matches.findLastIndex(({ isSame }) => isSame) + 1);
  const [from, last] = [sure.at(-1), matches.at(-1)];
  const isInPlace = from && last && last.old.at - from.old.at <= last.written.at - from.written.at;
  return isInPlace && last.written === lines.at(-1) ? matches : sure;
}

/**
 * Where the old code that a run replaces ends. A run whose last lines are new, inside a definition that it
 * opens and does not abbreviate, has rewritten that definition to its end. So has one that gives any
 * statement a body that is all new.
 */
function endOf({ lines, gapDepth }: Run, matches: Match[], file: Line[]): number {
  const last = matches.at(-1)!;
  const isLevel = last.old.depth - last.written.depth === matches[0]!.old.depth - matches[0]!.written.depth;
  if (last.written === lines.at(-1) && last.isSame && isLevel) return last.old.at + 1;
  const isInside = (header: Line) => (line: Line) =>
    line.at <= header.at || line.depth > header.depth || /^[)\]{]/.test(line.text);
  const isClosing = (line: Line | undefined, header: Line) =>
    line?.depth === header.depth && /^(\}|end\b)/.test(line.text);
  const header = matches.findLast(({ written }) => {
    const outside = lines.find((line) => !isInside(written)(line));
    const isOpen = !outside || outside.at > last.written.at || isClosing(outside, written);
    const hasNewBody = written === last.written && lines.some(({ at }) => at > written.at) && !outside;
    return (written.defines || hasNewBody) && written.depth >= gapDepth && isOpen;
  })?.old;
  if (!header) return last.old.at + 1;
  const outside = file.findIndex((line) => !isInside(header)(line));
  const final = outside < 0 ? file.at(-1)! : file[isClosing(file[outside], header) ? outside : outside - 1]!;
  return Math.max(last.old.at, final.at) + 1;
}

/** Replies pass over whole definitions, and imports and constants beside them, without saying so. */
function isPassedOver(skipped: Line[], next: Match, outermost: number): boolean {
  const isLevel =
    skipped[0]?.depth === next.old.depth && skipped.every(({ depth }) => depth >= next.old.depth);
  if (!isLevel || next.written.depth > outermost) return false;
  const defines = ({ text, depth }: Line) => depth === next.old.depth && isDefinition(text);
  return skipped.some(defines) || (isDefinition(next.written.text) && next.old.depth === 0);
}

/**
 * Puts each run of a block in place of the lines that it repeats or revises, wherever in a statement they
 * begin and end. Undefined unless every run is found, in order.
 */
export function placeByLines(
  lines: string[],
  block: string[],
  cursor: number,
  { removesAll = false } = {},
): Placement | undefined {
  const file = linesIn(lines);
  const result: string[] = [];
  let copied = 0;
  let first: Alignment | undefined;
  const copy = (from: number, to: number) => lines.slice(from, to).forEach((line) => result.push(line));

  for (const run of runsOf(block)) {
    const rest = file.filter(({ at }) => at >= copied);
    const found = align(run.lines, rest, first ? copied : cursor, first?.shift);
    if (!found || !isConvincing(run, found) || wouldRepeat(run, found, file)) return undefined;
    first ??= found;
    const { shift } = found;
    const matches = withoutGuesses(run, found.matches);
    const unit = indentOf(lines[matches[0]!.old.at]!)[0] ?? ' ';
    const shifted = (line: string) =>
      !line.trim()
        ? ''
        : shift >= 0
          ? unit.repeat(shift) + line
          : line.slice(Math.min(-shift, indentOf(line).length));
    const write = (from: number, to: number) =>
      block.slice(from, to).forEach((line) => result.push(shifted(line)));
    const outermost = Math.min(...run.lines.map(({ depth }) => depth));

    copy(copied, matches[0]!.old.at);
    let written = run.lines[0]!.at;
    for (const [index, match] of matches.entries()) {
      const previous = matches[index - 1];
      const skipped = previous ? rest.filter(({ at }) => at > previous.old.at && at < match.old.at) : [];
      if (!previous || removesAll) continue;
      const closesRun = match.written === run.lines.at(-1) && match.written.text === '}';
      // A reply closes the branch that it shows, where the file goes on with `} else {`.
      const branch = skipped.find(
        ({ text, depth }) => closesRun && depth === match.old.depth && isBranch(text),
      );
      if (!branch && !isPassedOver(skipped, match, outermost)) continue;
      // New lines stay with the neighbour that no blank line parts them from.
      const blank = block.findIndex((line, at) => at > previous.written.at && !line.trim());
      const cut = !branch && blank >= 0 && blank < match.written.at ? blank : match.written.at;
      write(written, cut);
      copy(branch?.at ?? previous.old.at + 1, skipped.at(-1)!.at + 1);
      written = cut;
    }
    write(written, run.lines.at(-1)!.at + 1);
    copied = endOf(run, matches, file);
  }
  copy(copied, lines.length);
  return first && { lines: result, anchor: first.matches[0]!.old.at };
}

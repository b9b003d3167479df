import { sum } from '../../../core/common';
import {
  align,
  type Alignment,
  type IndexedFile,
  indexFile,
  type Line,
  linesIn,
  type Match,
  weightOf,
} from './align';
import {
  indentOf,
  isBranch,
  isComment,
  isContainer,
  isDefinition,
  isGap,
  isImport,
  isSection,
  linesOf,
  statementsOf,
  titleAt,
} from './statements';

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
  // Brackets alone only close what a gap stands in.
  return runs.filter(({ lines }) => !lines.every(isCloser));
}

/**
 * The lines of definitions that the file lacks. A new function is often built like an old one, and must not be
 * taken for a revision of it. One that differs from an old one in a single line is that one, renamed.
 */
function newLinesOf(block: string[], lines: string[], file: IndexedFile): Set<number> {
  const titles = new Set(lines.map((_, at) => titleAt(lines, at)));
  const isInFile = (some: Line[]) =>
    file.byText
      .get(some[0]?.text ?? '')
      ?.some(({ index }) => some.every(({ text }, offset) => file.lines[index + offset]?.text === text));
  const found = new Set<number>();
  const visit = (level: string[], end: number) => {
    let start = end;
    for (const statement of statementsOf(level)) {
      const { body, opening } = statement;
      end += linesOf(statement).length;
      const title = titleAt(body, 0);
      const gap = body.findIndex(isGap);
      const rest = body.slice(opening.endsWith('(') ? 2 : 1, gap < 0 ? undefined : gap);
      if (title && !titles.has(title) && !isInFile(linesIn(rest)))
        for (let at = start; at < end; at++) found.add(at);
      else if (isContainer(opening) || gap >= 0) visit(body.slice(1), end - body.length + 1);
      if (!isComment(opening) || isGap(opening)) start = end;
    }
  };
  visit(block, 0);
  return found;
}

/** The written line that a line stands under, or closes. */
function parentOf(line: Line, lines: Line[]): Line | undefined {
  const depth = line.depth + (isCloser(line) ? 1 : 0);
  for (let at = line.index - lines[0]!.index - 1; at >= 0; at--)
    if (lines[at]!.depth < depth && !/^[)\]]/.test(lines[at]!.text)) return lines[at];
  return undefined;
}

/** Whether a written line stands outside every function and branch that the run shows. */
function isMember(line: Line, lines: Line[]): boolean {
  const parent = parentOf(line, lines);
  return !parent || isContainer(parent.text);
}

function isCloser({ text }: Line): boolean {
  return /^[)\]}]+[;,]?$/.test(text);
}

function isConvincing(lines: Line[], { matches }: Alignment): boolean {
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
function wouldRepeat({ lines }: Run, { matches, shift }: Alignment, { byText }: IndexedFile): boolean {
  const found = new Set(matches.flatMap(({ written, isSame }) => (isSame ? written : [])));
  return lines.some(
    (line) =>
      line.defines &&
      !found.has(line) &&
      isMember(line, lines) &&
      byText.get(line.text)?.some(({ depth }) => depth === line.depth + shift),
  );
}

/**
 * At the end of a run, a line that is merely alike counts as revised only if it is the last and stands in place.
 * So does a brace or a bare `return` before a gap, if the statement that it ends may be a new one.
 */
function withoutGuesses({ lines, gapDepth }: Run, matches: Match[]): Match[] {
  const same = new Set(matches.flatMap(({ written, isSame }) => (isSame ? written : [])));
  const isSure = ({ written }: Match) => {
    const parent = gapDepth >= 0 && /^\w*\W*$/.test(written.text) && parentOf(written, lines);
    return same.has(written) && (!parent || same.has(parent));
  };
  const sure = matches.slice(0, matches.findLastIndex(isSure) + 1);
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
    return (
      (written.defines || hasNewBody) && !isContainer(written.text) && written.depth >= gapDepth && isOpen
    );
  })?.old;
  if (!header) return last.old.at + 1;
  let outside = header.index;
  while (outside < file.length && isInside(header)(file[outside]!)) outside++;
  const final = file[isClosing(file[outside], header) ? outside : outside - 1]!;
  return Math.max(last.old.at, final.at) + 1;
}

/** Replies pass over whole definitions and sections, and what stands beside them, without saying so. */
function isPassedOver(skipped: Line[], next: Match, lines: Line[]): boolean {
  const parent = parentOf(next.written, lines);
  const level = parent && isCloser(next.written) ? skipped[0]!.depth : next.old.depth;
  if (skipped[0]!.depth !== level || skipped.some(({ depth }) => depth < level)) return false;
  if (!isMember(next.written, lines)) return false;
  const opens = ({ text, defines }: Line) => defines || isSection(text);
  return (
    skipped.some((line) => line.depth === level && opens(line)) ||
    (opens(next.written) && (level === 0 || parent !== undefined))
  );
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
  const file = indexFile(lines);
  const added = newLinesOf(block, lines, file);
  const result: string[] = [];
  let [copied, start] = [0, 0];
  /** A block that drops one import lists them in full. */
  let dropsImports = false;
  let first: Alignment | undefined;
  const copy = (from: number, to: number) => lines.slice(from, to).forEach((line) => result.push(line));

  for (const run of runsOf(block)) {
    while ((file.lines[start]?.at ?? Infinity) < copied) start++;
    const known = run.lines.filter(({ at }) => !added.has(at));
    const found = align(known, file, { start, near: first ? copied : cursor, shift: first?.shift });
    if (!found || !isConvincing(known, found) || wouldRepeat(run, found, file)) return undefined;
    first ??= found;
    const { shift } = found;
    const matches = withoutGuesses(run, found.matches);
    if (matches.length === 0) return undefined;
    const unit = indentOf(lines[matches[0]!.old.at]!)[0] ?? ' ';
    const shifted = (line: string) =>
      !line.trim()
        ? ''
        : shift >= 0
          ? unit.repeat(shift) + line
          : line.slice(Math.min(-shift, indentOf(line).length));
    const write = (from: number, to: number) =>
      block.slice(from, to).forEach((line) => result.push(shifted(line)));
    /** Where old code goes on, so does the comma or the sentence that the reply broke off. */
    const keepEnding = ({ written, old }: Match) => {
      const [whole, shown] = [lines[old.at]!, shifted(block[written.at]!)];
      const isCut = whole === `${shown},` || (shown.endsWith('.') && whole.startsWith(`${shown} `));
      if (isCut && result.at(-1) === shown) result[result.length - 1] = whole;
    };

    copy(copied, matches[0]!.old.at);
    let written = run.lines[0]!.at;
    for (const [index, match] of matches.entries()) {
      const previous = matches[index - 1];
      const skipped = previous ? file.lines.slice(previous.old.index + 1, match.old.index) : [];
      if (!previous || skipped.length === 0 || removesAll) continue;
      const closesRun = match.written === run.lines.at(-1) && match.written.text === '}';
      // A reply closes the branch that it shows, where the file goes on with `} else {`.
      const branch = skipped.find(
        ({ text, depth }) => closesRun && depth === match.old.depth && isBranch(text),
      );
      const areImports = skipped.every(({ text }) => isImport(text));
      if (!branch && ((areImports && dropsImports) || !isPassedOver(skipped, match, run.lines))) {
        dropsImports ||= areImports;
        continue;
      }
      // New lines stay with the neighbour that no blank line parts them from.
      const blank = block.findIndex((line, at) => at > previous.written.at && !line.trim());
      const cut = !branch && blank >= 0 && blank < match.written.at ? blank : match.written.at;
      write(written, cut);
      keepEnding(previous);
      copy(branch?.at ?? previous.old.at + 1, skipped.at(-1)!.at + 1);
      written = cut;
    }
    write(written, run.lines.at(-1)!.at + 1);
    if (run.gapDepth >= 0 || isCloser(run.lines.at(-1)!)) keepEnding(matches.at(-1)!);
    copied = endOf(run, matches, file.lines);
  }
  copy(copied, lines.length);
  return first && { lines: result, anchor: first.matches[0]!.old.at };
}

import { diffArrays } from 'diff';
import type { Edit, EditProblem } from '../types';
import { findDivergence, findMatches, type Match } from './find-matches';
import { fitIndentation, indentUnitOf } from './indentation';
import { BLANK, bodiesOf, formatLine, parseLine, parseLines, type Line } from './lines';
import { findOmission } from './omissions';

export type EditResult = { text: string } | { problem: EditProblem };

/** The most places that are listed for an old text that is not unique. */
const MOST_PLACES = 10;
/** How far from an edit the file's way of indenting is looked for. */
const NEARBY_LINES = 200;
/** Comparing takes quadratic time, so past this many changed lines all of them count as new. */
const MOST_COMPARED_LINES = 1000;

/**
 * A text with one edit made, or why it cannot be. The old text must stand in exactly one place, whatever the
 * white space at the ends of its lines. `text` has LF line ends, and is undefined for a file that does not exist.
 */
export function applyEdit(text: string | undefined, { oldText, newText, wholeLines }: Edit): EditResult {
  const [old, fresh] = [parseLines(oldText), parseLines(newText)];
  if (!oldText.trim()) return create(text, fresh);
  if (text === undefined) return { problem: { kind: 'noFile' } };

  const file = text.split('\n');
  const matches = findMatches(file, old, MOST_PLACES, wholeLines);
  const [match] = matches;
  if (!match) return { problem: { kind: 'notFound', differs: findDivergence(file, old) } };
  if (matches.length > 1)
    return { problem: { kind: 'ambiguous', lines: matches.map(({ line }) => line + 1) } };
  if (isAlreadyMade(file, match, old, fresh)) return { problem: { kind: 'unchanged' } };
  const omission = findOmission(old, fresh);
  if (omission) return { problem: { kind: 'omission', text: omission } };

  const revised = replace(file, match, old, fresh)?.join('\n');
  if (revised === undefined) return { problem: { kind: 'indentation' } };
  return revised === text ? { problem: { kind: 'unchanged' } } : { text: revised };
}

function create(text: string | undefined, lines: Line[]): EditResult {
  const created = lines.map(formatLine).join('\n');
  if (text?.trim()) return { problem: { kind: text === created ? 'unchanged' : 'exists' } };
  const omission = findOmission([], lines);
  return omission ? { problem: { kind: 'omission', text: omission } } : { text: created };
}

/** An edit that only adds lines still matches once it is made, and would add them again. */
function isAlreadyMade(file: string[], { line }: Match, old: Line[], fresh: Line[]): boolean {
  const [before, after] = [bodiesOf(old), bodiesOf(fresh)];
  if (after.trim() === before.trim() || !after.includes(before)) return false;
  const reach = fresh.length - old.length;
  return findMatches(file.slice(Math.max(0, line - reach), line + fresh.length), fresh, 1).length > 0;
}

function replace(file: string[], match: Match, oldLines: Line[], newLines: Line[]): string[] | undefined {
  const { start, old, fresh, before, after } = withWholeLines(file, match, oldLines, newLines);
  const end = start + old.length;
  const actual = file.slice(start, end).map(parseLine);
  const [firstOld = BLANK, firstActual = BLANK] = [old[0], actual[0]];
  const origins = originsOf(old, fresh);
  const hasRest = (index: number) => (index === 0 && before) || (index === old.length - 1 && after);
  const keptAt = (index: number) => {
    const origin = origins.get(index);
    return origin === undefined || hasRest(origin) ? undefined : actual[origin];
  };
  // A model that begins its texts at the first word leaves out that line's indentation, and no other's.
  const mayHaveSkipped = firstOld.body && !firstOld.indent && firstActual.indent && !fresh[0]?.indent;
  const nearby = file.slice(Math.max(0, start - NEARBY_LINES), end + NEARBY_LINES).map(parseLine);
  const indents = fitIndentation({
    pairs: old.flatMap(({ indent, body }, index): [string, string][] =>
      body && !(index === 0 && before) ? [[indent, actual[index]?.indent ?? '']] : [],
    ),
    lines: fresh.map((line, index) => ({ ...line, kept: keptAt(index)?.indent })),
    skipped: before || mayHaveSkipped ? firstActual.indent : undefined,
    next: file
      .slice(end, end + NEARBY_LINES)
      .map(parseLine)
      .find(({ body }) => body),
    // An edit of white space alone is there to change the way of indenting.
    unit: bodiesOf(old) === bodiesOf(fresh) ? undefined : indentUnitOf(nearby),
    isMixed: ['\t', '  '].every((start) => nearby.some(({ indent }) => indent.startsWith(start))),
  });
  if (!indents) return undefined;

  // Trailing spaces that the file lacks are the model's mistake. If it adds them to kept lines, new lines lose theirs
  // too.
  const isStray = (line: Line | undefined, inFile: Line | undefined) =>
    Boolean(line?.trailing && inFile && line.trailing !== inFile.trailing);
  const copiesStraySpaces = fresh.some(
    (line, index) => isStray(line, keptAt(index)) && isStray(old[origins.get(index) ?? -1], keptAt(index)),
  );
  const lines = fresh.map((line, index) => {
    const isLast = index === fresh.length - 1;
    const [origin, kept] = [old[origins.get(index) ?? -1], keptAt(index)];
    const isChanged = origin?.trailing === kept?.trailing && line.trailing !== origin?.trailing;
    const trailing = kept && !isChanged ? kept.trailing : copiesStraySpaces ? '' : line.trailing;
    const head = index === 0 && before ? before + line.indent : indents[index];
    return head + line.body + (isLast && after ? line.trailing + after : trailing);
  });
  // What follows a removal at the start of a line keeps that line's indentation.
  if (after && !before && fresh.length === 1 && !fresh[0]?.body) lines[0] = firstActual.indent + lines[0];
  return [...file.slice(0, start), ...lines, ...file.slice(end)];
}

/**
 * A line end at the edge of the old text touches a line that is no part of the edit. It is dropped from both
 * texts, so that a new text without it does not join two lines. An empty new text removes whole lines.
 */
function withWholeLines(file: string[], { line, before, after }: Match, old: Line[], fresh: Line[]) {
  const touches = (index: number) => !old[index]?.body && file[line + index]?.trim() !== '';
  const dropsFirst = touches(0) && !fresh[0]?.body;
  const dropsLast = touches(old.length - 1);
  const trim = (lines: Line[]) =>
    lines.slice(dropsFirst ? 1 : 0, dropsLast && !lines.at(-1)?.body ? -1 : undefined);
  const head = touches(0) && !dropsFirst ? (file[line] ?? '') : before;
  const isRemoval = fresh.length === 1 && !fresh[0]?.body && old[0]?.body && old.at(-1)?.body;
  const remaining = isRemoval ? [] : trim(fresh);
  return {
    start: line + (dropsFirst ? 1 : 0),
    old: trim(old),
    fresh: remaining.length === 0 && (head || after) ? [BLANK] : remaining,
    before: head,
    after,
  };
}

/** For each new line that the edit leaves as it is, its place in the old text. */
function originsOf(old: Line[], fresh: Line[]): Map<number, number> {
  const keysOf = (lines: Line[]) => lines.map(({ indent, body }) => indent + body);
  const origins = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const run of diffArrays(keysOf(old), keysOf(fresh), { maxEditLength: MOST_COMPARED_LINES }) ?? []) {
    if (!run.added && !run.removed)
      for (let step = 0; step < run.count; step++) origins.set(to + step, from + step);
    if (!run.added) from += run.count;
    if (!run.removed) to += run.count;
  }
  return origins;
}

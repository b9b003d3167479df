import { MASK } from '../core/util';
import { findSecrets, replaceSecrets } from './mask';
import type { Range } from './range';
import { createPause } from './pause';

/** How far from a mask its block is read. */
const BLOCK_LINES = 12;
/** A heading says more about whose value it is than a neighbouring line, which blocks often share. */
const HEADING_WEIGHT = 2 * BLOCK_LINES;
const SECTION = /^\s*\[[^\]]+\]+\s*$/;

/** One mask in a text, with what tells it from the others. */
interface Occurrence {
  offset: number;
  /** From 1. */
  line: number;
  /** Its line without indentation, and its place among that line's masks. */
  wording: string;
  /** The last name before it, in lower case and without separators. */
  name: string;
  /** The lines around it, each with a weight. */
  context: Map<string, number>;
  between: string;
}

/**
 * Puts a file's real credentials back into an edit of its masked text. A mask that cannot be matched to one
 * value is left, and its line is listed in `unresolved`: such a text must not be saved.
 */
export async function restoreSecrets(
  original: string,
  revised: string,
  name: string,
): Promise<{ text: string; unresolved: number[] }> {
  if (!revised.includes(MASK)) return { text: revised, unresolved: [] };
  const ranges = withLiteralMasks(original, await findSecrets(original, name, createPause()));
  const before = occurrencesIn(replaceSecrets(original, ranges).text);
  const after = occurrencesIn(revised);
  const rangeOf = new Map(before.map((occurrence, at) => [occurrence, ranges[at]!]));
  const valueOf = (occurrence: Occurrence) => original.slice(...rangeOf.get(occurrence)!);
  const holdsOnlyLiterals = before.length > 0 && before.every((each) => valueOf(each) === MASK);

  const unresolved: number[] = [];
  let text = '';
  let position = 0;
  for (const mask of after) {
    const source = holdsOnlyLiterals ? before[0] : sourceOf(mask, before, after, valueOf);
    if (!source) {
      unresolved.push(mask.line);
      continue;
    }
    const value = valueOf(source);
    text += revised.slice(position, mask.offset) + value;
    position = mask.offset + MASK.length;
    // The blank lines after the mask of a private key stand for the key's own lines.
    const padding = lineFeedsAt(revised, position) - lineFeedsAt(original, rangeOf.get(source)![1]);
    position += Math.max(0, Math.min(padding, value.split('\n').length - 1));
  }
  return { text: text + revised.slice(position), unresolved };
}

/** A file may hold the mask's own text, which then stands for itself. */
function withLiteralMasks(text: string, secrets: Range[]): Range[] {
  const literals = offsetsOfMasks(text)
    .filter((offset) => !secrets.some(([start, end]) => offset < end && offset + MASK.length > start))
    .map((offset): Range => [offset, offset + MASK.length]);
  return [...secrets, ...literals].sort((a, b) => a[0] - b[0]);
}

/** Matches by the whole line, else by the name alone, else, as for a renamed variable, by the lines on both sides. */
function sourceOf(
  mask: Occurrence,
  before: Occurrence[],
  after: Occurrence[],
  valueOf: (source: Occurrence) => string,
): Occurrence | undefined {
  for (const key of ['wording', 'name', 'between'] as const) {
    const isAlike = (other: Occurrence) => mask[key] !== '' && other[key] === mask[key];
    const candidates = before.filter(isAlike);
    if (candidates.length === 0) continue;
    const peers = after.filter(isAlike);
    const inOrder = peers.length === candidates.length ? candidates[peers.indexOf(mask)] : undefined;
    if (inOrder && likeness(mask, inOrder) === likeness(mask, mask)) return inOrder;
    const scores = candidates.map((candidate) => likeness(mask, candidate));
    const top = Math.max(...scores);
    const best = candidates.filter((_, at) => scores[at] === top);
    if (inOrder && best.includes(inOrder)) return inOrder;
    return new Set(best.map(valueOf)).size === 1 ? best[0] : undefined;
  }
  return undefined;
}

function likeness(mask: Occurrence, other: Occurrence): number {
  let score = 0;
  for (const [line, weight] of mask.context) if (other.context.has(line)) score += weight;
  return score;
}

function occurrencesIn(text: string): Occurrence[] {
  const lines = text.split('\n');
  let lineStart = 0;
  return lines.flatMap((line, at) => {
    const start = lineStart;
    lineStart += line.length + 1;
    return offsetsOfMasks(line).map((column, place) => ({
      offset: start + column,
      line: at + 1,
      wording: `${place} ${line.trim()}`,
      name: (
        line
          .slice(Math.max(0, column - 100), column)
          .match(/[a-z][\w-]{2,}/gi)
          ?.at(-1) ?? ''
      )
        .replace(/[_-]/g, '')
        .toLowerCase(),
      context: contextOf(lines, at),
      between: `${place} ${lines[at - 1]?.trim()}\n${lines[at + 1]?.trim()}`,
    }));
  });
}

/** The headings that a line stands under, by indentation or as an INI section, and the other lines of its block. */
function contextOf(lines: string[], at: number): Map<string, number> {
  const indentOf = (line: string) => line.search(/\S/);
  const own = indentOf(lines[at]!);
  const context = new Map([[`after ${lines[at - 1]?.trim()}`, 0.5]]);
  for (const word of lines[at]!.slice(0, 400).match(/\w+/g) ?? []) context.set(`word ${word}`, 1);
  for (const step of [-1, 1]) {
    for (let distance = 1; distance <= BLOCK_LINES; distance++) {
      const line = lines[at + step * distance] ?? '';
      if (indentOf(line) < own || SECTION.test(line)) break;
      context.set(line.trim(), 1);
    }
  }
  for (let above = at - 1, indent = own; above >= 0; above--) {
    const line = lines[above]!;
    const isSection = SECTION.test(line) && !line.includes(MASK);
    if (!isSection && (line.trim() === '' || indentOf(line) >= indent)) continue;
    context.set(`under ${line.trim()}`, HEADING_WEIGHT);
    indent = indentOf(line);
    if (isSection || indent === 0) break;
  }
  return context;
}

function offsetsOfMasks(text: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(MASK); at >= 0; at = text.indexOf(MASK, at + 1)) offsets.push(at);
  return offsets;
}

function lineFeedsAt(text: string, offset: number): number {
  let end = offset;
  while (text[end] === '\n') end++;
  return end - offset;
}

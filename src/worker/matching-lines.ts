import { GENERALITIES, STOP_WORDS } from '../core/retrieval/stop-words';
import { countNewlines, safeCut } from '../core/retrieval/text';
import { sum } from '../core/util';
import type { TextBlock } from '../files/streamed-file';
import { detached } from '../readers/strings';

/** Words by which people ask about a log or a table as a whole, which its digest answers. */
const ABOUT_THE_WHOLE = new Set(
  'column columns common count event events happen happened kind kinds line lines log logs many most occur occurred occurs often row rows table times'.split(
    ' ',
  ),
);
const MAX_TERMS = 12;
/** A term that has been found this often is common, and from then on counts only on lines that another one finds. */
const COMMON = 300;
/** How many lines are kept from each end of the file for one combination of terms. */
const KEPT = { first: 4, last: 2 };
const CONTEXT = { before: 2, after: 4 };
const END_LINES = 5;
const MAX_LINE_LENGTH = 600;

/** Neighbouring lines of a file. One that is very long is cut. */
export interface Lines {
  firstLine: number;
  lines: string[];
}

export interface Match extends Lines {
  /** The number of the line that matches; the others are its context. */
  line: number;
}

/**
 * The start and end of a file, and the lines that have the rarest of a question's words, the best first. It takes
 * one pass and needs no index, so it serves a file of any size.
 */
export async function matchingLines(
  blocks: AsyncIterable<TextBlock> | Iterable<TextBlock>,
  question: string,
): Promise<{ ends: Lines[]; matches: Match[] }> {
  const terms = termsOf(question).map((source) => ({ source, pattern: new RegExp(source, 'i'), hits: 0 }));
  const byTerms = new Map<number, Match[]>();
  const patternOfRare = () => {
    const rare = terms.filter(({ hits }) => hits < COMMON);
    return rare.length > 0 ? new RegExp(rare.map(({ source }) => source).join('|'), 'gi') : undefined;
  };
  let pattern = patternOfRare();
  const ends: Lines[] = [];
  let latest: TextBlock[] = [];

  for await (const block of blocks) {
    const { text } = block;
    if (ends.length === 0) ends.push(linesAround(block, 0, block.firstLine, 0, END_LINES - 1));
    latest = [...latest.slice(-1), block];
    let line = block.firstLine;
    let counted = 0;
    for (let from = 0; pattern && from < text.length;) {
      pattern.lastIndex = from;
      const at = pattern.exec(text)?.index;
      if (at === undefined) break;
      line += countNewlines(text.slice(counted, at));
      counted = at;
      const around = lineAt(text, at);
      from = around.end;
      const found = terms.map((term) => term.pattern.test(around.text));
      const key = sum([...found.keys()], (index) => (found[index] ? 2 ** index : 0));
      const kept = byTerms.get(key) ?? [];
      if (kept.length === KEPT.first + KEPT.last) kept.splice(KEPT.first, 1);
      kept.push({ ...linesAround(block, at, line, CONTEXT.before, CONTEXT.after), line });
      byTerms.set(key, kept);
      const nowCommon = terms.filter((term, index) => found[index] && ++term.hits === COMMON);
      if (nowCommon.length > 0) pattern = patternOfRare();
    }
  }

  if (latest[0]) {
    // The last block may hold a single line.
    const tail = { ...latest[0], text: latest.map(({ text }) => text).join('') };
    const lastLine = tail.firstLine + countNewlines(tail.text.slice(0, -1));
    ends.push(linesAround(tail, tail.text.length - 1, lastLine, END_LINES - 1, 0));
  }
  const scoreOf = (key: number) =>
    sum([...terms.entries()], ([index, { hits }]) =>
      key & (1 << index) ? Math.log(1 + COMMON / Math.min(hits, COMMON)) : 0,
    );
  const matches = [...byTerms]
    // A further line with the same terms is worth less than the first with others.
    .flatMap(([key, kept]) => kept.map((match, nth) => ({ match, score: scoreOf(key) / (1 + nth / 4) })))
    .sort((a, b) => b.score - a.score);
  return { ends, matches: matches.map(({ match }) => match) };
}

/** Patterns for the words, ids, numbers and times of a question. Those with digits say most, so they go first. */
function termsOf(question: string): string[] {
  const words = question.toLowerCase().match(/[\p{L}\p{N}]+(?:[_.:@/-]+[\p{L}\p{N}]+)*/gu) ?? [];
  const telling = [...new Set(words)].filter(
    (word) =>
      word.length <= 100 &&
      (word.length >= 3 || /[^a-z]./.test(word)) &&
      !STOP_WORDS.has(word) &&
      !GENERALITIES.has(word) &&
      !ABOUT_THE_WHOLE.has(word),
  );
  return telling
    .sort((a, b) => Number(/\d/.test(b)) - Number(/\d/.test(a)) || b.length - a.length)
    .slice(0, MAX_TERMS)
    .map((word) => {
      const stem = word.replace(/(?<=^[a-z]{4,})(?:ed|ing|es|s)$/, '').replaceAll('.', '\\.');
      return /^\d+$/.test(word) ? `(?<!\\d)${word}(?!\\d)` : stem;
    });
}

/** The line that holds an offset or, of a very long one, the part around it. `end` is the offset after that. */
function lineAt(text: string, at: number): { text: string; start: number; end: number } {
  const near = Math.max(0, at - MAX_LINE_LENGTH);
  const window = text.slice(near, at + MAX_LINE_LENGTH);
  const first = at > near ? window.lastIndexOf('\n', at - near - 1) + 1 : 0;
  const last = window.indexOf('\n', at - near);
  const start = safeCut(text, near + first);
  const end = safeCut(text, near + (last < 0 ? window.length : last));
  const [opening, closing] = [
    start > 0 && text[start - 1] !== '\n' ? '…' : '',
    last < 0 && end < text.length ? '…' : '',
  ];
  return { text: opening + text.slice(start, end) + closing, start, end: end + 1 };
}

function linesAround({ text }: TextBlock, at: number, line: number, before: number, after: number): Lines {
  const own = lineAt(text, at);
  const lines = [own.text];
  let firstLine = line;
  for (let { start } = own; line - firstLine < before && text[start - 1] === '\n'; firstLine--) {
    const previous = lineAt(text, start - 1);
    lines.unshift(previous.text);
    start = previous.start;
  }
  for (let { end } = own, added = 0; added < after && end < text.length && text[end - 1] === '\n'; added++) {
    const next = lineAt(text, end);
    lines.push(next.text);
    end = next.end;
  }
  return { firstLine, lines: lines.map(detached) };
}

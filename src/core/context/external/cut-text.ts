import type { WorkerPort } from '../../ports';
import { passageEnd } from '../../retrieval/passages';
import { countNewlines, safeCut } from '../../retrieval/text';
import { formatCount } from '../../util';
import { newId } from '../../util/hash';

export type Searcher = Pick<WorkerPort, 'lastIndexed' | 'index' | 'recall' | 'release'>;

type Range = [start: number, end: number];

const PASSAGE_CHARACTERS = 1000;
/** The start and the end get the rest, and whatever the matching passages leave unused. */
const MATCHES_SHARE = 0.5;
const START_SHARE = 0.55;

/**
 * Cuts a text of `tokens` tokens to its start, its end and the passages that match the queries. `measure` wraps
 * and counts a candidate, since quoting as JSON adds tokens that cannot be known beforehand. The result exceeds
 * `room` only if nothing of the text is left.
 */
export async function cutText<T extends { tokens: number }>(
  { text, tokens }: { text: string; tokens: number },
  room: number,
  queries: string[],
  measure: (cut: string) => Promise<T>,
  searcher: Searcher,
): Promise<T> {
  const matches = await matchingPassages(text, queries, room * MATCHES_SHARE, searcher);
  for (let characters = (text.length * room * 0.97) / tokens; ;) {
    const cut = await measure(joinRanges(text, rangesWithin(text, matches, Math.floor(characters))));
    if (cut.tokens <= room || characters < 1) return cut;
    characters *= (0.95 * room) / cut.tokens;
  }
}

/** Those of the first query first. */
async function matchingPassages(text: string, queries: string[], room: number, searcher: Searcher) {
  const passages: Range[] = [];
  for (let start = 0; start < text.length; start = passages.at(-1)![1])
    passages.push([start, passageEnd(text, start, PASSAGE_CHARACTERS)]);
  const index = newId();
  const messages = passages.map((range, place) => ({
    id: String(place),
    number: place + 1,
    role: 'tool' as const,
    text: text.slice(...range),
  }));
  try {
    await searcher.index(index, messages, true);
    const share = Math.floor(room / queries.length);
    const found: string[] = [];
    for (const question of queries)
      found.push(...(await searcher.recall(index, { question, room: share, exclude: found })).ids);
    return found.map((id) => passages[Number(id)]!);
  } finally {
    await searcher.release([index]);
  }
}

function rangesWithin(text: string, matches: Range[], characters: number): Range[] {
  let left = characters;
  const kept = matches.filter(([start, end]) => {
    const fits = left - (end - start) >= characters * (1 - MATCHES_SHARE) * 0.8;
    if (fits) left -= end - start;
    return fits;
  });
  const startSize = Math.floor(left * START_SHARE);
  const endSize = left - startSize;
  // A cut moves to a line end only while that costs little, since a short line may stand beside a huge one.
  const lineEnd = text.lastIndexOf('\n', startSize - 1) + 1;
  const lineStart = text.indexOf('\n', text.length - endSize) + 1;
  const start = lineEnd > startSize * 0.8 ? lineEnd : safeCut(text, startSize);
  const isNear = lineStart > 0 && text.length - lineStart > endSize * 0.8;
  const end = isNear ? lineStart : safeCut(text, text.length - endSize);
  return [[0, start] as Range, ...kept, [end, text.length] as Range].sort((a, b) => a[0] - b[0]);
}

/** Each gap is named by its lines, so that an agent can ask for them. */
function joinRanges(text: string, ranges: Range[]): string {
  let joined = '';
  let at = 0;
  let line = 1;
  for (const [start, end] of ranges) {
    if (start > at) {
      const lines = countNewlines(text.slice(at, start));
      const gap =
        lines > 1 ? `lines ${line} to ${line + lines - 1}` : `${formatCount(start - at)} characters`;
      joined += `${at === 0 || text[at - 1] === '\n' ? '' : '\n'}[… ${gap} left out to fit the context …]\n`;
      line += lines;
    }
    const shown = text.slice(Math.max(at, start), end);
    joined += shown;
    line += countNewlines(shown);
    at = Math.max(at, end);
  }
  return joined;
}

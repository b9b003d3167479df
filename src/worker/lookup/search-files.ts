import { countNewlines } from '../../core/retrieval/text';
import type { Pause } from '../../files/pause';
import { detached } from '../../readers/strings';
import type { VisibleFile } from './files';
import { LineMatcher } from './line-matcher';
import type { Pattern } from './pattern';

/** A huge file is searched in blocks, so that no ordinary pattern takes long over one. */
const BLOCK_LENGTH = 1 << 19;
/** How much text is held at a time. Each batch has to start a timer thread, so they are not smaller. */
const BATCH_LENGTH = 1 << 25;

/** Whole lines of a file. */
interface Block {
  file: VisibleFile;
  text: string;
  firstLine: number;
}

export interface MatchingLine {
  file: VisibleFile;
  line: number;
  /** Where the first match starts, from 0. */
  column: number;
  text: string;
}

/** All matching lines are counted, but only `limit` of them, from `offset` on, are kept and numbered. */
interface Wanted {
  offset?: number;
  limit: number;
  countsMatches?: boolean;
}

interface Found {
  total: number;
  linesByFile: Map<VisibleFile, number>;
  lines: MatchingLine[];
  /** How often each text was captured, and the first file that has it, if that was wanted. */
  matches: Map<string, { times: number; file: VisibleFile }>;
}

export async function searchFiles(
  files: VisibleFile[],
  pattern: Pattern,
  { offset = 0, limit, countsMatches }: Wanted,
  pause: Pause,
): Promise<Found> {
  const matcher = new LineMatcher(pattern, pause);
  const found: Found = { total: 0, linesByFile: new Map(), lines: [], matches: new Map() };
  for await (const batch of batchesOf(files, pause)) {
    const counts = await matcher.map(batch, ({ text }) => countLines(matcher, text));
    const onPage: { block: Block; from: number; to: number }[] = [];
    for (const [at, block] of batch.entries()) {
      const lines = counts[at];
      if (!lines) continue;
      const [from, to] = [Math.max(0, offset - found.total), Math.min(lines, offset + limit - found.total)];
      if (from < to) onPage.push({ block, from, to });
      found.total += lines;
      add(found.linesByFile, block.file, lines);
    }
    const pages = await matcher.map(onPage, ({ block, from, to }) => linesOf(matcher, block, from, to));
    found.lines = found.lines.concat(pages.flat());
    if (!countsMatches) continue;
    const hits = batch.filter((_, at) => counts[at]);
    const tallies = await matcher.map(hits, ({ file, text }) => ({ file, own: countMatches(matcher, text) }));
    for (const { file, own } of tallies) {
      for (const [captured, times] of own) {
        const known = found.matches.get(captured);
        if (known) known.times += times;
        else found.matches.set(detached(captured), { times, file });
      }
    }
  }
  return found;
}

function add<Key>(counts: Map<Key, number>, key: Key, more: number): void {
  counts.set(key, (counts.get(key) ?? 0) + more);
}

function* blocksOf(file: VisibleFile, part: VisibleFile['content']): Iterable<Block> {
  let { text: rest = '', firstLine = 1 } = part ?? {};
  while (rest !== '') {
    const text = rest.slice(0, rest.indexOf('\n', BLOCK_LENGTH) + 1 || rest.length);
    yield { file, text, firstLine };
    rest = rest.slice(text.length);
    if (rest !== '') firstLine += countNewlines(text);
  }
}

async function* batchesOf(files: VisibleFile[], pause: Pause): AsyncIterable<Block[]> {
  let [batch, length]: [Block[], number] = [[], 0];
  function* fullBatches(file: VisibleFile, part: VisibleFile['content']): Iterable<Block[]> {
    for (const block of blocksOf(file, part)) {
      batch.push(block);
      length += block.text.length;
      if (length < BATCH_LENGTH) continue;
      yield batch;
      [batch, length] = [[], 0];
    }
  }
  for (const file of files) {
    const { content, streamed } = file;
    if (streamed) for await (const part of streamed.blocks(pause)) yield* fullBatches(file, part);
    else {
      const whole = content?.readFullText ? { text: await content.readFullText(pause) } : content;
      // `yield*` would wait once for each of thousands of files.
      for (const full of fullBatches(file, whole)) yield full;
    }
  }
  yield batch;
}

function countLines(matcher: LineMatcher, text: string): number {
  let lines = 0;
  matcher.forEachLine(text, () => lines++);
  return lines;
}

function countMatches(matcher: LineMatcher, text: string): Map<string, number> {
  const counts = new Map<string, number>();
  matcher.forEachLine(text, (line) => {
    for (const { captured } of matcher.matchesIn(line)) if (captured) add(counts, captured, 1);
  });
  return counts;
}

/** The block's matching lines from the `from`th up to the `to`th. */
function linesOf(matcher: LineMatcher, block: Block, from: number, to: number): MatchingLine[] {
  const lines: MatchingLine[] = [];
  let [index, line, numbered] = [0, block.firstLine, 0];
  matcher.forEachLine(block.text, (text, start) => {
    if (index++ < from || index > to) return;
    line += countNewlines(block.text.slice(numbered, start));
    numbered = start;
    const [first] = matcher.matchesIn(text);
    lines.push({ file: block.file, line, column: first?.column ?? 0, text: detached(text) });
  });
  return lines;
}

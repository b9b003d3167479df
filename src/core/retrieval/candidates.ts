import { sum } from '../util';
import { chunksOf, type Chunk } from './chunks';
import { textLength } from './file-index';
import { passageAt, wholeFile, type Passage, type SearchCorpus } from './search-corpus';

/** A longer file is not source code, and is cut only within its best passages. */
const LONGEST_OUTLINED = 500_000;

/** The lines around a chunk that go with it, unless they are long. A file this short goes whole. */
const CONTEXT = { lines: 3, characters: 400, wholeFile: 1500 };

/** A chunk of one of the best passages. */
export interface Candidate extends Chunk, Passage {
  text: string;
  isCode: boolean;
  /** The number of the passage that holds most of it. */
  passage: number;
  /** Which candidate opens the definition around it, or -1. */
  parentAt: number;
}

/** The chunks that overlap any of the passages, a file at a time and from top to bottom. */
export function candidatesIn(corpus: SearchCorpus, passages: number[]): Candidate[] {
  const byFile = new Map<number, number[]>();
  for (const passage of passages.toSorted((a, b) => a - b)) {
    const file = corpus.fileOf[passage]!;
    (byFile.get(file) ?? byFile.set(file, []).get(file)!).push(passage);
  }
  const candidates: Candidate[] = [];
  for (const [file, numbers] of byFile) {
    const { text, index, kind } = corpus.files[file]!.file;
    const isCode = kind !== 'prose' && textLength(index) <= LONGEST_OUTLINED;
    const spans = numbers.map((number) => passageAt(corpus, number));
    for (const region of textLength(index) > LONGEST_OUTLINED ? spans : [wholeFile(corpus, file)]) {
      const chunks = chunksOf(text, region);
      const overlapped = chunks.map((chunk) => {
        const overlaps = spans.map(
          ({ start, end }) => Math.min(end, chunk.end) - Math.max(start, chunk.start),
        );
        const most = Math.max(...overlaps);
        return most > 0 ? numbers[overlaps.indexOf(most)] : undefined;
      });
      const kept = new Map<number, number>();
      chunks.forEach((chunk, at) => {
        // A doc comment that matches brings the code below it.
        const passage = overlapped[at] ?? (chunks[at - 1]?.part === -1 ? overlapped[at - 1] : undefined);
        if (passage === undefined) return;
        kept.set(at, candidates.length);
        const parentAt = kept.get(chunk.parentChunk) ?? -1;
        candidates.push({
          ...chunk,
          file,
          passage,
          parentAt,
          isCode,
          text: text.slice(chunk.start, chunk.end),
        });
      });
    }
  }
  return candidates;
}

/** A chunk with the lines on either side, which show where it stands and let an edit be placed. */
export function withContext(corpus: SearchCorpus, chunk: Passage): Passage {
  const { file, column } = chunk;
  const { text } = corpus.files[file]!.file;
  if (text.length <= CONTEXT.wholeFile) return wholeFile(corpus, file);
  const from = Math.max(0, chunk.start - CONTEXT.characters);
  const above = text
    .slice(from, chunk.start)
    .split('\n')
    .slice(from > 0 ? 1 : 0, -1);
  const before = column === 1 ? above.slice(-CONTEXT.lines) : [];
  const after = text
    .slice(chunk.end, chunk.end + CONTEXT.characters)
    .split('\n')
    .slice(0, -1)
    .slice(0, CONTEXT.lines);
  const lengthOf = (lines: string[]) => sum(lines, (line) => line.length + 1);
  return {
    file,
    column,
    line: chunk.line - before.length,
    start: chunk.start - lengthOf(before),
    end: chunk.end + lengthOf(after),
  };
}

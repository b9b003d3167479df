import { definitionsIn } from './definitions';
import type { Span } from './file-index';
import { passageEnd } from './passages';
import { advance, type Position } from './text';

/** In characters. Shorter definitions are joined, and longer ones are cut, as is a long doc comment from its code. */
const SIZE = { least: 250, most: 1400, comment: 700 };
/** A line that belongs to the definition below it: a comment, a decorator or an attribute. */
const PREAMBLE = /^\s*(?:\/\/|\/\*|\*|#|@|--|\[[A-Z])/;
const TYPE_KEYWORD = /\b(?:class|struct|interface|trait|enum|protocol|record|module|type) /;
const MAX_PREAMBLE_LINES = 200;

/** A definition with its doc comment, a part of a long one, or a run of short ones. */
export interface Chunk extends Span {
  /** What it defines, or else the definition that it continues. */
  names: string[];
  /** The number of the chunk that opens the definition around those, such as a method's class, or -1. */
  parentChunk: number;
  /** Where its definition begins, which the parts of a long one share. */
  definition: number;
  /** Of a long definition: 0 for the part with its first line, and below that for its doc comment. */
  part: number;
  /** It opens a class or another type. */
  isType: boolean;
}

/** Cuts a span of a text at its definitions, in any common language. The chunks cover it exactly. */
export function chunksOf(text: string, span: Span): Chunk[] {
  const chunks: Chunk[] = [];
  const open: { indent: number; chunk: number }[] = [];
  let position: Position = span;
  let current = { names: [] as string[], parentChunk: -1, definition: span.start, isType: false };

  function close(end: number, isComment = false): void {
    for (let part = 0; position.start < end; part++) {
      const length = end - position.start;
      const size = Math.ceil((length / Math.ceil(length / SIZE.most)) * 1.25);
      const cut = length <= SIZE.most ? end : passageEnd(text.slice(0, end), position.start, size);
      const isType = current.isType && part === 0 && !isComment;
      chunks.push({ ...position, end: cut, ...current, part: isComment ? -1 : part, isType });
      position = advance(text, position, cut);
    }
  }

  for (const { name, start: offset } of definitionsIn(text.slice(span.start, span.end))) {
    const start = span.start + offset;
    const line = text.slice(start, start + 120).split('\n', 1)[0]!;
    const indent = line.search(/\S/);
    while (open.length > 0 && open.at(-1)!.indent >= indent) open.pop();
    const begins = preambleStart(text, start, position.start);
    const hasLongComment = start - begins > SIZE.comment;
    if (hasLongComment || begins - position.start >= SIZE.least) {
      close(begins);
      current = { names: [], parentChunk: open.at(-1)?.chunk ?? -1, definition: begins, isType: false };
    }
    current.names.push(name);
    current.isType ||= TYPE_KEYWORD.test(line);
    if (hasLongComment) close(start, true);
    open.push({ indent, chunk: chunks.length });
  }
  close(span.end);
  return chunks;
}

function preambleStart(text: string, definition: number, least: number): number {
  let start = definition;
  for (let lines = 0; lines < MAX_PREAMBLE_LINES && start > least + 1; lines++) {
    const above = text.lastIndexOf('\n', start - 2) + 1;
    if (!PREAMBLE.test(text.slice(above, Math.min(start, above + 40)))) break;
    start = above;
  }
  return start;
}

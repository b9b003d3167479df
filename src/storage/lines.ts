import { isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { yieldToEventLoop } from '../core/util/yield';
import type { OpenFile } from './blocking-file';

const NEWLINE = 0x0a;

/** The thread is given back after each chunk, whose lines take a few milliseconds to parse. */
export const CHUNK_BYTES = 1 << 18;
const DECODED_AT_ONCE = 6 * CHUNK_BYTES;
const RARE_SHARE = 0.002;

export interface Line {
  /** Without the newline, in the pieces in which it was read. */
  pieces: Buffer[];
  /** The offset after the line and its newline. */
  end: number;
  /** False for a last line with no newline, which may be torn or still being written. */
  isEnded: boolean;
}

/** The lines from `offset` up to `size`, in one batch for each chunk read. */
export async function* linesOf(
  file: OpenFile,
  offset: number,
  size: number,
  chunkBytes = CHUNK_BYTES,
): AsyncGenerator<Line[]> {
  let pieces: Buffer[] = [];
  while (offset < size) {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, size - offset));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    if (bytesRead === 0) break;
    const chunk = buffer.subarray(0, bytesRead);
    const lines: Line[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (end > start) pieces.push(chunk.subarray(start, end));
      start = end + 1;
      lines.push({ pieces, end: offset + start, isEnded: true });
      pieces = [];
    }
    if (start < bytesRead) pieces.push(chunk.subarray(start));
    offset += bytesRead;
    yield lines;
  }
  if (pieces.length > 0) yield [{ pieces, end: offset, isEnded: false }];
}

/**
 * A value as JSON. One character beyond ASCII makes all of a line half as fast to read, so where such characters are
 * as rare as in source code, they are escaped.
 */
export function lineOf(value: object): string {
  const json = JSON.stringify(value);
  const extraBytes = Buffer.byteLength(json) - json.length;
  if (extraBytes === 0 || extraBytes > json.length * RARE_SHARE) return json;
  return json.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The line's JSON value, or `undefined` if it has none. A long line is decoded with pauses. */
export async function valueOf({ pieces }: Line): Promise<unknown> {
  const bytes = pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
  if (!isUtf8(bytes)) return undefined;
  const text = bytes.length <= DECODED_AT_ONCE ? bytes.toString() : await decodeWithPauses(pieces);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function decodeWithPauses(pieces: Buffer[]): Promise<string> {
  const decoder = new StringDecoder();
  let text = '';
  for (const piece of pieces) {
    text += decoder.write(piece);
    await yieldToEventLoop();
  }
  return text;
}

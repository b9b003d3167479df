import { open, writeFile } from 'node:fs/promises';
import { CHUNK_BYTES, linesOf, valueOf } from './lines';

const OPENING = /^\{"format":"leeway-export","version":\d+,"entries":\[$/;
const COMMA = 0x2c;

/** The pieces are made as they are written, so other work runs between the chunks. */
export function writeExportFile(path: string, pieces: Iterable<string>): Promise<void> {
  return writeFile(path, joinedInChunks(pieces));
}

/** A write for each message would take most of the time. */
function* joinedInChunks(pieces: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_BYTES) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/**
 * Reads a JSON export a line at a time, so that it may be larger than a string can be. Gives `undefined` for any
 * other file, and for an export that has been reformatted or damaged.
 */
export async function readExportFile(path: string): Promise<object | undefined> {
  const file = await open(path).catch(() => undefined);
  if (!file) return undefined;
  try {
    const stats = await file.stat();
    const { buffer, bytesRead } = stats.isFile() ? await file.read(Buffer.alloc(80), 0, 80, 0) : {};
    const [opening = ''] = buffer?.toString('latin1', 0, bytesRead).split('\n') ?? [];
    if (!OPENING.test(opening)) return undefined;
    const document = JSON.parse(`${opening}]}`) as { entries: unknown[] };
    for await (const lines of linesOf(file, opening.length + 1, stats.size)) {
      for (const line of lines) {
        const last = line.pieces.pop() ?? Buffer.alloc(0);
        if (line.end === stats.size && line.pieces.length === 0 && last.toString() === ']}') return document;
        line.pieces.push(last.at(-1) === COMMA ? last.subarray(0, -1) : last);
        const entry = await valueOf(line);
        if (entry === undefined) return undefined;
        document.entries.push(entry);
      }
    }
    return undefined;
  } finally {
    await file.close();
  }
}

import { closeSync, createReadStream, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { formatCount, phrase } from '../core/util';
import { BLOCK_BYTES, MAX_FILE_BYTES, MAX_HELD_BYTES, MEGABYTE } from './limits';
import { Unreadable, type Bytes } from './reader';

/**
 * A stream ends where the file ended now, so that every pass over a log that is still growing sees the same lines.
 * `listedSize` spares asking for the size again, which for a short file takes as long as reading it.
 */
export function bytesOfFile(location: string, listedSize = Infinity): Bytes {
  const file = openSync(location, 'r');
  try {
    if (listedSize <= MAX_HELD_BYTES) {
      // One more byte shows a file that has grown.
      const head = Buffer.allocUnsafe(listedSize + 1);
      if (readSync(file, head, 0, head.length, 0) === listedSize) return { head: head.subarray(0, -1) };
    }
    const { size } = fstatSync(file);
    // The files of /proc have content, but no size.
    if (size === 0) return { head: readFileSync(file) };
    if (size <= MAX_HELD_BYTES) return { head: readStart(file, size) };
    const head = readStart(file, BLOCK_BYTES);
    const stream = () => createReadStream(location, { end: size - 1, highWaterMark: BLOCK_BYTES });
    return { head, large: { size, stream } };
  } finally {
    closeSync(file);
  }
}

function readStart(file: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  for (let filled = 0, more; filled < length; filled += more) {
    more = readSync(file, bytes, filled, length - filled, null);
    if (more === 0) return bytes.subarray(0, filled);
  }
  return bytes;
}

/** For a reader that needs the whole file at once. */
export async function allBytes({ head, large }: Bytes): Promise<Buffer> {
  if (!large) return head;
  if (large.size > MAX_FILE_BYTES) {
    throw new Unreadable(
      phrase(
        'larger than {0} MB, the limit for a file that is not a log, a table or JSON',
        formatCount(MAX_FILE_BYTES / MEGABYTE),
      ),
    );
  }
  const bytes = Buffer.allocUnsafe(large.size);
  let length = 0;
  for await (const chunk of large.stream()) length += chunk.copy(bytes, length);
  return bytes.subarray(0, length);
}

export function unpacksPastLimit(): Unreadable {
  return new Unreadable(
    phrase('it unpacks to more than {0} MB, the limit for a compressed file', MAX_FILE_BYTES / MEGABYTE),
  );
}

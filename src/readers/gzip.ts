import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { phrase } from '../core/util';
import { unpacksPastLimit } from './bytes';
import { BLOCK_BYTES, MAX_FILE_BYTES, MAX_HELD_BYTES } from './limits';
import { Unreadable, type Input } from './reader';

/**
 * The file inside a `.gz`. It is unpacked once here, keeping little, so that one that is damaged or too large
 * is refused before any reader spends time on it. The size in its trailer wraps at 4 GB, and cannot be trusted.
 */
export async function unpack(input: Input): Promise<Input> {
  const stream = (): AsyncIterable<Buffer> =>
    // The iteration below rejects with any error of the pipeline.
    pipeline(
      Readable.from(input.large?.stream() ?? [input.head]),
      createGunzip({ chunkSize: BLOCK_BYTES }),
      () => {},
    );
  const kept: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream()) {
      if (size <= MAX_HELD_BYTES) kept.push(chunk);
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw unpacksPastLimit();
      await input.pause();
    }
  } catch (error) {
    const isZlibError = error instanceof Error && 'code' in error && String(error.code).startsWith('Z_');
    throw isZlibError ? new Unreadable(phrase('a damaged gzip file ({0})', error.message)) : error;
  }
  const isHeld = size <= MAX_HELD_BYTES;
  return {
    ...input,
    name: input.name.replace(/\.gz$/i, ''),
    head: Buffer.concat(kept, isHeld ? size : BLOCK_BYTES),
    large: isHeld ? undefined : { size, stream },
  };
}

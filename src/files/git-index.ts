import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// The layout is that of git's gitformat-index manual, versions 2 to 4.
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const EXTENDED_FLAG = 0x4000;

/**
 * The paths that a repository tracks, and their folders with a closing slash. If the index cannot be read,
 * nothing counts as tracked, so every ignore rule holds.
 */
export function readTrackedPaths(gitDir: string, hashBytes: number): Set<string> {
  const tracked = new Set<string>();
  try {
    for (const path of readIndex(gitDir, hashBytes)) {
      tracked.add(path);
      for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
        const folder = path.slice(0, end + 1);
        if (tracked.has(folder)) break;
        tracked.add(folder);
      }
    }
  } catch {
    tracked.clear();
  }
  return tracked;
}

/** Of a split index this gives only the recent entries, which errs toward hiding a file. */
function* readIndex(gitDir: string, hashBytes: number): Generator<string> {
  const bytes = readFileSync(join(gitDir, 'index'));
  if (bytes.toString('latin1', 0, 4) !== 'DIRC') return;
  const sharesPrefixes = bytes.readUInt32BE(4) === 4;
  let previous: Buffer = Buffer.alloc(0);
  let at = HEADER_BYTES;
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const start = at;
    at += STAT_BYTES + hashBytes;
    at += bytes.readUInt16BE(at) & EXTENDED_FLAG ? 4 : 2;
    if (sharesPrefixes) {
      let dropped = bytes.readUInt8(at) & 0x7f;
      while (bytes.readUInt8(at++) & 0x80) dropped = ((dropped + 1) << 7) | (bytes.readUInt8(at) & 0x7f);
      const end = bytes.indexOf(0, at);
      previous = Buffer.concat([previous.subarray(0, previous.length - dropped), bytes.subarray(at, end)]);
      yield previous.toString();
      at = end + 1;
    } else {
      const end = bytes.indexOf(0, at);
      yield bytes.toString('utf8', at, end);
      // Each entry is padded to a multiple of eight bytes.
      at = start + ((end - start + 8) & ~7);
    }
  }
}

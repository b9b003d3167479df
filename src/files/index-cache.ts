import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import writeFileAtomic from 'write-file-atomic';
import { termOf } from '../core/retrieval/scanner';
import { MEGABYTE } from '../readers/limits';
import type { Analysis } from './analysis';
import { hashOf } from './hash';

const LIMITS = { bytes: 512 * MEGABYTE, ageMs: 30 * 24 * 60 * 60 * 1000 };
/** An attachment is stored in this many files, so that a change to one source file rewrites only a part. */
const SHARDS = 16;
const CHECKSUM_BYTES = 32;

/** What is stored of one file. All of it derives from the masked text. */
export interface CachedFile {
  path: string;
  /** The entry holds only while the file has this stamp. */
  stamp: string;
  analysis: Analysis;
  /** The masked text, compressed, if the file's own bytes are not that text. */
  compressed: Uint8Array | undefined;
  /** The file has more text than is sent, which the model's tools read from the disk. */
  hasFullText: boolean;
}

/**
 * Keeps the counts and indexes of attachments between runs. Nothing depends on it: whatever is missing, damaged
 * or from another build is worked out again, and a failure to write is passed over.
 */
export class IndexCache {
  private buildId: string | undefined;

  /** `buildFile` is the code that reads, masks and indexes. What another version of it stored is not used. */
  constructor(
    private readonly folder: string,
    private readonly buildFile: string,
    private readonly limits = LIMITS,
  ) {}

  load(key: string): Map<string, CachedFile> {
    const files = new Map<string, CachedFile>();
    for (let shard = 0; shard < SHARDS; shard++) {
      ignoringDiskErrors(() => {
        const path = this.pathOf(key, shard);
        const bytes = readFileSync(path);
        const body = bytes.subarray(CHECKSUM_BYTES);
        if (!this.checksumOf(body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return;
        for (const file of deserialize(body) as CachedFile[]) files.set(file.path, file);
        utimesSync(path, new Date(), new Date());
      });
    }
    return files;
  }

  /** Rewrites the parts that hold any of the `changed` paths. `entryOf` is asked only about the paths in those. */
  save(
    key: string,
    paths: string[],
    changed: string[],
    entryOf: (path: string) => CachedFile | undefined,
  ): void {
    if (changed.length === 0) return;
    const shards = new Map(changed.map((path) => [shardOf(path), [] as string[]]));
    for (const path of paths) shards.get(shardOf(path))?.push(path);
    ignoringDiskErrors(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      for (const [shard, members] of shards) {
        const body = serialize(members.flatMap((path) => entryOf(path) ?? []));
        const bytes = Buffer.concat([this.checksumOf(body), body]);
        writeFileAtomic.sync(this.pathOf(key, shard), bytes, { mode: 0o600, fsync: false });
      }
      this.evict();
    });
  }

  /** Deletes what has not been used for long, and then the least recently used until the rest fits. */
  private evict(): void {
    const files = readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? [{ path, size: stats.size, usedAt: stats.mtimeMs }] : [];
    });
    let bytes = 0;
    for (const { path, size, usedAt } of files.sort((a, b) => b.usedAt - a.usedAt)) {
      bytes += size;
      if (bytes > this.limits.bytes || Date.now() - usedAt > this.limits.ageMs) rmSync(path, { force: true });
    }
  }

  private pathOf(key: string, shard: number): string {
    return join(this.folder, `${hashOf(key)}-${shard}`);
  }

  private checksumOf(body: Uint8Array): Buffer {
    // The serialised form belongs to a version of V8, and the editor's may differ from the command's.
    this.buildId ??= `${hashOf(readFileSync(this.buildFile))} ${process.versions.v8}`;
    return createHash('sha256').update(this.buildId).update(body).digest();
  }
}

function shardOf(path: string): number {
  return termOf(path) % SHARDS;
}

function ignoringDiskErrors(action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
  }
}

import { isDeepStrictEqual } from 'node:util';
import type { ReadOptions } from '../core/ports';
import { FileIndex } from '../core/retrieval/file-index';
import type { Attachment } from '../core/types';
import { Queue } from '../core/util';
import type { Counters } from '../files/count';
import { createPause } from '../files/pause';
import { takeSnapshot, type Cache, type Snapshot } from '../files/snapshot';

/** Each chat that is reading an attachment needs one version. They share the text of unchanged files. */
const KEPT_VERSIONS = 4;

/**
 * What the worker keeps of one attachment. Scans run one after another over one cache, so those that overlap
 * share the work, and stopping one does not stop the rest.
 */
export class Holding {
  private readonly cache: Cache = new Map();
  private readonly scans = new Queue();
  private scansStarted = 0;
  private latest: { snapshot: Snapshot; options: ReadOptions; number: number } | undefined;
  /** By hash, the one used last at the end. */
  private readonly kept = new Map<string, Snapshot>();

  readonly index: FileIndex;
  private readonly updates = new Queue();
  /** The hash of the scan that the index holds; undefined while it is changing. */
  private indexed: string | undefined;

  constructor(private readonly counters: Counters) {
    this.index = new FileIndex(counters.count);
  }

  get snapshot(): Snapshot | undefined {
    return this.latest?.snapshot;
  }

  get isIndexed(): boolean {
    return this.indexed === this.snapshot?.scan.hash;
  }

  /** The snapshot with this hash, which later scans then leave in reach. */
  keep(hash: string): Snapshot | undefined {
    const snapshot = this.snapshot?.scan.hash === hash ? this.snapshot : this.kept.get(hash);
    if (!snapshot) return undefined;
    this.kept.delete(hash);
    this.kept.set(hash, snapshot);
    for (const old of [...this.kept.keys()].slice(0, -KEPT_VERSIONS)) this.kept.delete(old);
    return snapshot;
  }

  scan(attachment: Attachment, options: ReadOptions, signal?: AbortSignal): Promise<Snapshot> {
    const askedAfter = this.scansStarted;
    return this.scans.run(async () => {
      // A scan that began after this one was asked for has seen all that this one would.
      const { latest } = this;
      if (latest && latest.number > askedAfter && isDeepStrictEqual(latest.options, options)) {
        return latest.snapshot;
      }
      const number = ++this.scansStarted;
      const snapshot = await takeSnapshot(
        attachment,
        options,
        this.cache,
        this.counters,
        createPause(signal),
      );
      this.latest = { snapshot, options, number };
      return snapshot;
    }, signal);
  }

  updateIndex(signal?: AbortSignal): Promise<void> {
    return this.updates.run(async () => {
      const { snapshot } = this;
      if (!snapshot || this.isIndexed) return;
      this.indexed = undefined;
      await this.index.update(snapshot.files, createPause(signal));
      this.indexed = snapshot.scan.hash;
    }, signal);
  }
}

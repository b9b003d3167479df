import { isDeepStrictEqual } from 'node:util';
import type { ReadOptions } from '../core/ports';
import type { Attachment, Scan } from '../core/types';
import { Queue } from '../core/util';
import { createPause } from '../files/pause';
import type { FileServices } from '../files/services';
import { SnapshotReader, totalledScan, type Snapshot } from '../files/snapshot';
import { digestedTokens } from './digests';

/** Each chat that is reading an attachment needs one version. They share the text of unchanged files. */
const KEPT_VERSIONS = 4;

export interface ScanResult {
  snapshot: Snapshot;
  scan: Scan;
  options: ReadOptions;
}

/**
 * What the worker keeps of one attachment. Scans run one after another over one cache, so those that overlap
 * share the work, and stopping one does not stop the rest.
 */
export class AttachmentCache {
  latest: (ScanResult & { number: number }) | undefined;
  private readonly reader: SnapshotReader;
  private readonly scans = new Queue();
  private scansStarted = 0;
  /** By hash, the one used last at the end. */
  private readonly kept = new Map<string, Snapshot>();

  constructor(private readonly services: FileServices) {
    this.reader = new SnapshotReader(services);
  }

  /** The snapshot with this hash, which later scans then leave in reach. */
  keep(hash: string): Snapshot | undefined {
    const snapshot = this.latest?.scan.hash === hash ? this.latest.snapshot : this.kept.get(hash);
    if (!snapshot) return undefined;
    if (!this.kept.delete(hash)) for (const file of snapshot.files) file.keepText();
    this.kept.set(hash, snapshot);
    for (const old of [...this.kept.keys()].slice(0, -KEPT_VERSIONS)) this.kept.delete(old);
    return snapshot;
  }

  scan(attachment: Attachment, options: ReadOptions, signal?: AbortSignal): Promise<ScanResult> {
    const askedAfter = this.scansStarted;
    return this.scans.run(async () => {
      // A scan that began after this one was asked for has seen all that this one would.
      const { latest } = this;
      if (latest && latest.number > askedAfter && isDeepStrictEqual(latest.options, options)) return latest;
      const number = ++this.scansStarted;
      const pause = createPause(signal);
      const snapshot = await this.reader.take(attachment, options, pause);
      const focusTokens = await digestedTokens(snapshot, this.services.count, pause);
      const scan = { ...totalledScan(snapshot), ...(focusTokens && { focusTokens }) };
      return (this.latest = { snapshot, scan, options, number });
    }, signal);
  }
}

import type { ReadOptions, Version } from '../core/ports';
import { buildCorpus, type SearchCorpus } from '../core/retrieval/search-corpus';
import type { Attachment } from '../core/types';
import type { FileServices } from '../files/services';
import type { Snapshot } from '../files/snapshot';
import { FileChanged } from '../files/snapshot-file';
import { AttachmentCache, type ScanResult } from './attachment-cache';

const MAX_RESCANS = 2;

/** Two chats may hold one source under different labels, or one of them unmasked. They share no text. */
function variantOf({ source, label, allowSecret = false }: Attachment): string {
  return JSON.stringify([allowSecret, label, source.kind === 'path' ? source : source.kind]);
}

/** The latest scan of each attachment that the worker holds. */
export class AttachmentScans {
  private readonly byId = new Map<string, Map<string, AttachmentCache>>();
  /** For an attachment that one chat released while another still uses it. */
  private latestOptions: ReadOptions = {};
  private lastCorpus: SearchCorpus | undefined;

  constructor(private readonly services: FileServices) {}

  scan(attachment: Attachment, options: ReadOptions, signal?: AbortSignal): Promise<ScanResult> {
    if (attachment.source.kind === 'path') this.latestOptions = options;
    return this.cacheOf(attachment).scan(attachment, options, signal);
  }

  /** Calls `use` with the latest snapshots, and again with new ones if a file that it reads has changed since. */
  async withSnapshots<T>(
    attachments: Attachment[],
    signal: AbortSignal | undefined,
    use: (snapshots: Snapshot[]) => T | Promise<T>,
  ): Promise<T> {
    for (let rescans = 0; ; rescans++) {
      const scans = await Promise.all(
        attachments.map(async (attachment) => {
          const cache = this.cacheOf(attachment);
          if (rescans === 0 && cache.latest) return cache.latest;
          return cache.scan(attachment, cache.latest?.options ?? this.latestOptions, signal);
        }),
      );
      try {
        return await use(scans.map(({ snapshot }) => snapshot));
      } catch (error) {
        if (!(error instanceof FileChanged) || rescans === MAX_RESCANS) throw error;
      }
    }
  }

  versions(versions: Version[]): Promise<Snapshot[]> {
    const attachments = versions.map(({ attachment }) => attachment);
    return this.withSnapshots(attachments, undefined, () => undefined).then(() =>
      versions.map(({ attachment, scan }) => {
        const snapshot = this.cacheOf(attachment).keep(scan.hash);
        if (!snapshot) throw new FileChanged(attachment.label);
        return snapshot;
      }),
    );
  }

  /** A chat asks about the same files again and again, so the last corpus is kept. */
  corpusOf(snapshots: Snapshot[]): SearchCorpus {
    const files = snapshots.flatMap((snapshot) => snapshot.files);
    const last = this.lastCorpus;
    if (last?.files.length === files.length && files.every((file, at) => file === last.files[at]!.file))
      return last;
    return (this.lastCorpus = buildCorpus(snapshots.map((snapshot) => snapshot.files)));
  }

  release(id: string): void {
    if (this.byId.delete(id)) this.lastCorpus = undefined;
  }

  private cacheOf(attachment: Attachment): AttachmentCache {
    const variants = this.byId.get(attachment.id) ?? new Map<string, AttachmentCache>();
    const cache = variants.get(variantOf(attachment)) ?? new AttachmentCache(this.services);
    this.byId.set(attachment.id, variants.set(variantOf(attachment), cache));
    return cache;
  }
}

import * as l10n from '@vscode/l10n';
import type { ReadOptions, Version } from '../core/ports';
import type { FileIndex } from '../core/retrieval/file-index';
import type { Attachment } from '../core/types';
import { LeewayError } from '../core/util';
import type { Counters } from '../files/count';
import type { Snapshot } from '../files/snapshot';
import { Holding } from './holding';

/** Two chats may hold one source under different labels, or one of them unmasked. They share no text. */
function variantOf({ label, allowSecret = false }: Attachment): string {
  return `${allowSecret} ${label}`;
}

/** All the attachments that the worker holds. */
export class Holdings {
  private readonly byId = new Map<string, Map<string, Holding>>();
  /** For an attachment that one chat released while another still uses it. */
  private latestOptions: ReadOptions = {};

  constructor(private readonly counters: Counters) {}

  scan(attachment: Attachment, options: ReadOptions, signal?: AbortSignal): Promise<Snapshot> {
    if (attachment.source.kind === 'path') this.latestOptions = options;
    return this.holding(attachment).scan(attachment, options, signal);
  }

  async snapshots(attachments: Attachment[], signal?: AbortSignal): Promise<Snapshot[]> {
    return Promise.all(
      attachments.map(async (attachment) => {
        const holding = this.holding(attachment);
        return holding.snapshot ?? holding.scan(attachment, this.latestOptions, signal);
      }),
    );
  }

  async versions(versions: Version[]): Promise<Snapshot[]> {
    await this.snapshots(versions.map(({ attachment }) => attachment));
    return versions.map(({ attachment, scan }) => {
      const snapshot = this.holding(attachment).keep(scan.hash);
      if (snapshot) return snapshot;
      throw new LeewayError(
        l10n.t('{0} has changed since it was counted. Retry reads it as it is now.', attachment.label),
      );
    });
  }

  /** Calls `use` at a moment when every index is whole and matches its latest scan. */
  async withIndexes<T>(
    attachments: Attachment[],
    signal: AbortSignal | undefined,
    use: (indexes: FileIndex[], snapshots: Snapshot[]) => T,
  ): Promise<T> {
    const holdings = attachments.map((attachment) => this.holding(attachment));
    const snapshots = await this.snapshots(attachments, signal);
    do {
      for (const holding of holdings) await holding.updateIndex(signal);
    } while (!holdings.every((holding) => holding.isIndexed));
    const indexes = holdings.map((holding) => holding.index);
    return use(indexes, snapshots);
  }

  release(id: string): void {
    this.byId.delete(id);
  }

  private holding(attachment: Attachment): Holding {
    const variants = this.byId.get(attachment.id) ?? new Map<string, Holding>();
    const holding = variants.get(variantOf(attachment)) ?? new Holding(this.counters);
    this.byId.set(attachment.id, variants.set(variantOf(attachment), holding));
    return holding;
  }
}

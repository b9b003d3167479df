import type { Clock, FileStore, Host } from '../ports';
import type { Attachment, Scan } from '../types';
import { wordingOf, type Wording } from '../util';

/** The meter reuses a scan for this many times as long as it took, so typing never keeps a large folder being read. */
const REUSE_FACTOR = 20;

export interface Scans {
  scans: Map<string, Scan>;
  /** Why the others cannot be read. */
  errors: Map<string, Wording>;
}

/** The latest scan of each of one chat's attachments. */
export class AttachmentScans {
  private readonly known = new Map<string, { attachment: Attachment; scan: Scan; staleAt: number }>();
  private isClosed = false;

  constructor(
    private readonly host: Pick<Host, 'readOptions'>,
    private readonly files: FileStore,
    private readonly clock: Clock,
    private readonly openScans: Set<AttachmentScans>,
  ) {}

  /** A send has every attachment read again; the meter reuses recent scans. */
  async scan(
    attachments: Attachment[],
    readAgain: (id: string) => boolean,
    signal?: AbortSignal,
  ): Promise<Scans> {
    const { files, clock } = this;
    const result: Scans = { scans: new Map(), errors: new Map() };
    const options = attachments.length > 0 ? this.host.readOptions() : {};
    for (const attachment of attachments) {
      const { id, source, label, allowSecret } = attachment;
      const known = this.known.get(id);
      const same =
        known?.attachment.label === label &&
        known.attachment.allowSecret === allowSecret &&
        (source.kind !== 'path' || JSON.stringify(source) === JSON.stringify(known.attachment.source));
      if (same && !readAgain(id) && (source.kind !== 'path' || clock.now() < known.staleAt)) {
        result.scans.set(id, known.scan);
        continue;
      }
      try {
        const started = clock.now();
        const scan = await files.scan(attachment, options, signal);
        this.known.set(id, { attachment, scan, staleAt: started + (clock.now() - started) * REUSE_FACTOR });
        this.openScans.add(this);
        result.scans.set(id, scan);
      } catch (error) {
        signal?.throwIfAborted();
        this.known.delete(id);
        result.errors.set(id, wordingOf(error));
      }
    }
    // A measurement may outlast its chat.
    if (this.isClosed) await this.close();
    return result;
  }

  /** Has the meter read the attachments again, however recent their scans are. */
  expire(): void {
    for (const known of this.known.values()) known.staleAt = 0;
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.keepOnly(new Set());
  }

  tokensOf(id: string): number | undefined {
    return this.known.get(id)?.scan.tokens;
  }

  /** Frees what was read for attachments that are no longer in the chat or its draft, nor in another open chat. */
  async keepOnly(wanted: Pick<ReadonlySet<string>, 'has'>): Promise<void> {
    const ids = [...this.known.keys()].filter((id) => !wanted.has(id));
    for (const id of ids) this.known.delete(id);
    const { files, openScans } = this;
    if (this.known.size === 0) openScans.delete(this);
    const unused = ids.filter((id) => ![...openScans].some(({ known }) => known.has(id)));
    if (unused.length > 0) await files.release(unused);
  }
}

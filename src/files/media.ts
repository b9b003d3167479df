import type { Count } from '../core/retrieval/text';
import type { Media } from '../core/types';
import { Unreadable } from '../readers/reader';
import { countLong } from './count';
import { hashOf } from './hash';
import type { Pause } from './pause';

/** The most that Gemini counts at its default media resolution. A page's embedded text costs nothing. */
const IMAGE_TOKENS = 1120;
const PAGE_TOKENS = 560;

const PDF = 'application/pdf';
const REMEMBERED_PDFS = 256;

/** Counts media as Gemini does, which has nothing to do with its size in bytes. */
export class MediaCounter {
  private readonly pdfTokens = new Map<string, number>();

  constructor(private readonly count: Count) {}

  /** Rejects with `Unreadable` for a PDF that Gemini could not read either. */
  async tokens({ mimeType, data }: Media, pause: Pause): Promise<number> {
    if (mimeType.startsWith('text/')) {
      return countLong(Buffer.from(data, 'base64').toString(), this.count, pause);
    }
    if (mimeType !== PDF) return IMAGE_TOKENS;
    const hash = hashOf(data);
    const tokens = this.pdfTokens.get(hash) ?? (await this.countPdf(Buffer.from(data, 'base64'), pause));
    if (this.pdfTokens.size >= REMEMBERED_PDFS) this.pdfTokens.clear();
    this.pdfTokens.set(hash, tokens);
    return tokens;
  }

  /** For media that is already in a chat, which must stay usable: a PDF that will not open counts as a page. */
  async tokensInHistory(media: Media, pause: Pause): Promise<number> {
    try {
      return await this.tokens(media, pause);
    } catch (error) {
      if (error instanceof Unreadable) return PAGE_TOKENS;
      throw error;
    }
  }

  private async countPdf(bytes: Buffer, pause: Pause): Promise<number> {
    return PAGE_TOKENS * (await (await import('../readers/pdf')).countPages(bytes, pause));
  }
}

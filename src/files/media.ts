import * as l10n from '@vscode/l10n';
import type { Count } from '../core/retrieval/text';
import type { Media } from '../core/types';
import { formatCount, messageOf } from '../core/util';
import { countLong } from './count';
import { hashOf } from './hash';
import { MAX_MEDIA_BYTES, MAX_PDF_PAGES, MEGABYTE } from './limits';
import type { Pause } from './pause';
import { Unreadable } from './unreadable';

/** Gemini's figures at its default media resolution. A page's embedded text is charged on top. */
const IMAGE_TOKENS = 1120;
const PAGE_TOKENS = 560;

const PDF = 'application/pdf';
const REMEMBERED_PDFS = 256;

interface Format {
  mimeType: string;
  /** Of the first bytes, read as Latin-1. */
  signature: RegExp;
  isComplete?(bytes: Buffer): boolean;
}

/** The formats that Gemini takes. One that it would reject must not get into a chat's history. */
/* oxlint-disable no-control-regex */
const FORMATS: Format[] = [
  { mimeType: 'image/png', signature: /^\x89PNG\r\n\x1a\n/, isComplete: (bytes) => bytes.includes('IEND') },
  {
    mimeType: 'image/jpeg',
    signature: /^\xff\xd8\xff/,
    isComplete: (bytes) => bytes.includes('ffd9', 0, 'hex'),
  },
  {
    mimeType: 'image/webp',
    signature: /^RIFF[^]{4}WEBP/,
    isComplete: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
  },
  { mimeType: 'image/heic', signature: /^\x00[^]{3}ftyphe[iv][cx]/ },
  { mimeType: 'image/heif', signature: /^\x00[^]{3}ftypm[is]f1/ },
  { mimeType: PDF, signature: /^\s*%PDF-\d/ },
];
/* oxlint-enable no-control-regex */

/** The media type of an image or PDF that can be sent; undefined for anything else. */
export function mediaTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 32);
  const format = FORMATS.find(({ signature }) => signature.test(start));
  if (!format) return undefined;
  if (bytes.length > MAX_MEDIA_BYTES) {
    throw new Unreadable(
      l10n.t('larger than {0} MB, the limit for an image or PDF', MAX_MEDIA_BYTES / MEGABYTE),
    );
  }
  if (format.isComplete?.(bytes) === false) throw new Unreadable(l10n.t('an image that is cut short'));
  return format.mimeType;
}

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
    const { getDocumentProxy, getResolvedPDFJS } = await import('unpdf');
    // Loaded apart, so that a fault of ours is not blamed on the file.
    await getResolvedPDFJS();
    // PDF.js prints its warnings on stdout, where the CLI's answer goes.
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch(refusePdf);
    try {
      if (pdf.numPages > MAX_PDF_PAGES) {
        throw new Unreadable(l10n.t("more than {0} pages, Gemini's limit", formatCount(MAX_PDF_PAGES)));
      }
      let tokens = pdf.numPages * PAGE_TOKENS;
      for (let number = 1; number <= pdf.numPages; number++) {
        const page = await pdf.getPage(number).catch(refusePdf);
        const { items } = await page.getTextContent().catch(refusePdf);
        const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
        tokens += this.count(text.join(''));
        await pause();
      }
      return tokens;
    } finally {
      await pdf.loadingTask.destroy();
    }
  }
}

function refusePdf(error: unknown): never {
  throw new Unreadable(
    error instanceof Error && error.name === 'PasswordException'
      ? l10n.t('a PDF that needs a password')
      : l10n.t('a damaged PDF ({0})', messageOf(error).replace(/\.$/, '')),
  );
}

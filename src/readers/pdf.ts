import { createInflate } from 'node:zlib';
import { formatCount, messageOf, phrase } from '../core/util';
import { allBytes, unpacksPastLimit } from './bytes';
import { BLOCK_BYTES, MAX_FILE_BYTES, MAX_MEDIA_BYTES, MAX_PDF_PAGES, MEGABYTE } from './limits';
import { Unreadable, type Body, type Input, type TextBody } from './reader';

/** A PDF that the user named goes as media, pictures and all, where Gemini takes it. Any other goes as its text. */
export async function readPdf(input: Input): Promise<Body> {
  const bytes = await allBytes(input);
  const pages = await textOfPages(bytes, input.pause);
  const asText = pages.some((page) => page.trim() !== '') ? bodyOfPages(pages) : undefined;
  if (input.isNamed && bytes.length <= MAX_MEDIA_BYTES && pages.length <= MAX_PDF_PAGES)
    return { kind: 'media', media: { mimeType: 'application/pdf', data: bytes.toString('base64') }, asText };
  if (asText) return asText;
  throw new Unreadable(
    input.isNamed
      ? phrase(
          'a PDF with no text, and too large to go as pictures (more than {0} pages or {1} MB)',
          formatCount(MAX_PDF_PAGES),
          MAX_MEDIA_BYTES / MEGABYTE,
        )
      : phrase('a PDF with no text, such as a scan; attach it by name to send it'),
  );
}

function bodyOfPages(pages: string[]): TextBody {
  const text = pages
    .map((page, index) =>
      page.trim() ? `[Page ${index + 1}]\n${page.trimEnd()}\n` : `[Page ${index + 1} has no text]\n`,
    )
    .join('');
  return { kind: 'text', text, facts: { format: 'pdf', parts: pages.length } };
}

/** Rejects with `Unreadable` for a PDF that Gemini could not read either. */
async function openPdf(bytes: Buffer, pause: Input['pause']) {
  await checkUnpackedSize(bytes, pause);
  const { getDocumentProxy, getResolvedPDFJS } = await import('unpdf');
  // Loaded apart, so that a fault of ours is not blamed on the file.
  await getResolvedPDFJS();
  // PDF.js prints its warnings on stdout, where the CLI's answer goes.
  return getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch(refusePdf);
}

export async function countPages(bytes: Buffer, pause: Input['pause']): Promise<number> {
  const { numPages, loadingTask } = await openPdf(bytes, pause);
  await loadingTask.destroy();
  return numPages;
}

async function textOfPages(bytes: Buffer, pause: Input['pause']): Promise<string[]> {
  const pdf = await openPdf(bytes, pause);
  try {
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number).catch(refusePdf);
      const { items } = await page.getTextContent().catch(refusePdf);
      pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
      page.cleanup();
      await pause();
    }
    return pages;
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** PDF.js unpacks a stream in one piece, with no limit. Deflate gains at most 1,032 to 1, so only long streams are tried. */
async function checkUnpackedSize(bytes: Buffer, pause: Input['pause']): Promise<void> {
  for (let at = bytes.indexOf('stream'); at >= 0;) {
    const start = bytes.indexOf('\n', at) + 1;
    const end = bytes.indexOf('endstream', start);
    if (start === 0 || end < 0) return;
    // Pictures are not unpacked for their text.
    const isPicture = /\/Subtype\s*\/Image/.test(bytes.toString('latin1', Math.max(0, at - 400), at));
    const isLong = end - start > MAX_FILE_BYTES / 1032;
    if (isLong && !isPicture && (await inflatesPastLimit(bytes.subarray(start, end))))
      throw unpacksPastLimit();
    await pause();
    at = bytes.indexOf('stream', end + 'endstream'.length);
  }
}

function inflatesPastLimit(stream: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const inflate = createInflate({ chunkSize: BLOCK_BYTES });
    let size = 0;
    inflate.on('data', (chunk: Buffer) => (size += chunk.length) > MAX_FILE_BYTES && inflate.destroy());
    // A stream in another filter, or a damaged one, is for PDF.js to judge.
    inflate.on('error', () => {}).on('close', () => resolve(size > MAX_FILE_BYTES));
    inflate.end(stream);
  });
}

function refusePdf(error: unknown): never {
  throw new Unreadable(
    error instanceof Error && error.name === 'PasswordException'
      ? phrase('a PDF that needs a password')
      : phrase('a damaged PDF ({0})', messageOf(error).replace(/\.$/, '')),
  );
}

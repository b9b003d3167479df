import { isAscii, isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { LeewayError, phrase } from '../core/util';
import { Unreadable, type Decoded } from './reader';

/** UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
const BYTE_ORDER_MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const;

/** VS Code's `utf8bom` differs from `utf8` only in how files are saved. */
const UTF_8 = /^utf[-_]?8(?:[-_]?(?:bom|sig))?$/i;
const WIDE = /^(?:utf[-_]?(?:16|32)|ucs)/i;

/** Control codes that no text holds. Bells, backspaces and escapes do occur in terminal output. */
// oxlint-disable-next-line no-control-regex
const CONTROL_CODES = /[\x00-\x06\x0e-\x1a\x1c-\x1f]/g;
const UNREADABLE = /\ufffd/g;
/** As far as git looks to tell a binary file. */
const SAMPLE_LENGTH = 8000;
/** A tenth of random bytes are control codes, and half of the bytes of UTF-16. */
const MAX_CONTROL_SHARE = 0.04;
/** Western text in the wrong encoding loses a few letters in a hundred; other scripts lose most. */
const MAX_UNREADABLE_SHARE = 1 / 3;

export const isUtf8Encoding = (name: string): boolean => UTF_8.test(name);

export async function checkEncoding(encoding = 'utf-8'): Promise<void> {
  if (isUtf8Encoding(encoding) || (await import('iconv-lite')).encodingExists(encoding)) return;
  throw new LeewayError(
    phrase('Unknown encoding "{0}". Use a name such as utf8, utf16le, windows1252 or shiftjis.', encoding),
  );
}

export function markedEncoding(bytes: Buffer): string | undefined {
  // No mark begins with printable ASCII, as nearly every file does.
  if (bytes[0]! >= 0x20 && bytes[0]! < 0x80) return undefined;
  const start = bytes.toString('hex', 0, 4);
  return BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1];
}

/** The encoding that a file is read in: that of its byte order mark, or else the given one. Nothing is guessed. */
export function encodingOf(bytes: Buffer, chosen = 'utf-8'): string {
  return markedEncoding(bytes) ?? chosen;
}

/** A file's text. A stray byte becomes U+FFFD and is counted; a file that is mostly such bytes is refused. */
export async function decode(bytes: Buffer, chosen?: string): Promise<Decoded> {
  const decoded = (await createDecoder(bytes, chosen))(bytes, true);
  refuseUnreadable(decoded, bytes, chosen);
  return decoded;
}

/** As `decode`, a chunk at a time. Whether the file is text at all is judged by `head`, its start. */
export async function* decodeStream(
  head: Buffer,
  chunks: AsyncIterable<Buffer>,
  chosen?: string,
): AsyncGenerator<Decoded> {
  const decodeNext = await createDecoder(head, chosen);
  for await (const chunk of chunks) yield decodeNext(chunk, false);
  yield decodeNext(Buffer.alloc(0), true);
}

async function createDecoder(head: Buffer, chosen: string | undefined) {
  const encoding = encodingOf(head, chosen);
  const isUtf8Text = isUtf8Encoding(encoding);
  if (!isUtf8Text && !markedEncoding(head)) refuseUtf8(head, encoding);
  // Node's own decoder reads UTF-8, so that iconv-lite and its tables load only for other encodings.
  const decoder = isUtf8Text ? new StringDecoder() : (await import('iconv-lite')).getDecoder(encoding);
  let isFirst = true;
  let endedWithReturn = false;
  return (bytes: Buffer, isLast: boolean): Decoded => {
    let text = decoder.write(bytes) + ((isLast && decoder.end()) || '');
    if (isFirst ? text[0] === '\ufeff' : endedWithReturn && text[0] === '\n') text = text.slice(1);
    isFirst = false;
    endedWithReturn = text.endsWith('\r');
    if (text.includes('\0')) text = text.replaceAll('\0', '\ufffd');
    const replaced = text.includes('\ufffd') ? countMatches(text, UNREADABLE) : 0;
    // A file may hold U+FFFD itself, and those were read correctly.
    const genuine = replaced > 0 && isUtf8Text ? countMatches(bytes.toString('latin1'), /\xef\xbf\xbd/g) : 0;
    return { text: withLineFeeds(text), unreadable: replaced - genuine };
  };
}

function countMatches(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

/** JSON is UTF-8 unless its byte order mark says otherwise. An import must lose nothing, so no byte may be stray. */
export async function decodeJson(bytes: Buffer): Promise<string> {
  const decoded = markedEncoding(bytes) || isUtf8(bytes) ? await decode(bytes) : undefined;
  if (decoded?.unreadable === 0) return decoded.text;
  throw new Unreadable(phrase('not valid UTF-8; save it as UTF-8 to import it'));
}

function isBinary(sample: string): boolean {
  return countMatches(sample, CONTROL_CODES) > Math.max(1, sample.length * MAX_CONTROL_SHARE);
}

function refuseUnreadable({ text, unreadable }: Decoded, bytes: Buffer, chosen: string | undefined): void {
  const encoding = encodingOf(bytes, chosen);
  const isMarked = markedEncoding(bytes) !== undefined;
  const isWide = WIDE.test(encoding);
  if (isBinary(isWide ? text.slice(0, SAMPLE_LENGTH) : bytes.toString('latin1', 0, SAMPLE_LENGTH))) {
    throw new Unreadable(
      isMarked || isWide
        ? phrase('a binary file')
        : phrase('a binary file (it holds NUL or control bytes), or UTF-16 with no byte order mark'),
    );
  }
  if (unreadable <= text.length * MAX_UNREADABLE_SHARE) return;
  throw new Unreadable(
    isMarked
      ? phrase('not valid {0}, though its byte order mark says so', encoding)
      : phrase('not valid {0}; name its encoding in files.encoding or with --encoding', encoding),
  );
}

/** UTF-8 would decode in another encoding without an error, into nonsense. */
function refuseUtf8(bytes: Buffer, encoding: string): void {
  const wouldChange = WIDE.test(encoding)
    ? !/[\x00-\x08]/.test(bytes.toString('latin1', 0, SAMPLE_LENGTH)) // oxlint-disable-line no-control-regex
    : !isAscii(bytes);
  if (bytes.length > 0 && wouldChange && isUtf8(bytes)) {
    throw new Unreadable(phrase('UTF-8 text, which the chosen encoding, {0}, would garble', encoding));
  }
}

export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

import { isAscii, isUtf8 } from 'node:buffer';
import * as l10n from '@vscode/l10n';
import { LeewayError } from '../core/util';
import { Unreadable } from './unreadable';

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

/** A NUL, or a control code in every other place, as in Cyrillic or Arabic UTF-16 read a byte at a time. */
// oxlint-disable-next-line no-control-regex
const NOT_TEXT = /\x00|(?:[\x01-\x08][^]){4}/;
/** As far as git looks to tell a binary file. */
const SAMPLE_LENGTH = 8000;

/** Node's own decoder reads UTF-8, so that iconv-lite and its tables load only for other encodings. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function checkEncoding(encoding = 'utf-8'): Promise<void> {
  if (UTF_8.test(encoding) || (await import('iconv-lite')).encodingExists(encoding)) return;
  throw new LeewayError(
    l10n.t('Unknown encoding "{0}". Use a name such as utf8, utf16le, windows1252 or shiftjis.', encoding),
  );
}

export function markedEncoding(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 4);
  return BYTE_ORDER_MARKS.find(([mark]) => start.startsWith(mark))?.[1];
}

/** A file's text with LF line ends, by its byte order mark or else the given encoding. Nothing is guessed. */
export async function decode(bytes: Buffer, chosen = 'utf-8'): Promise<string> {
  const marked = markedEncoding(bytes);
  const encoding = marked ?? chosen;
  if (!marked) refuseMismatch(bytes, encoding);
  const iconv = UTF_8.test(encoding) ? undefined : await import('iconv-lite');
  let text: string;
  try {
    text = iconv ? iconv.decode(bytes, encoding, { fatal: true }) : utf8.decode(bytes);
  } catch {
    throw new Unreadable(
      marked
        ? l10n.t('not valid {0}, though its byte order mark says so', encoding)
        : l10n.t('not valid {0}; name its encoding in files.encoding or with --encoding', encoding),
    );
  }
  // Unmarked UTF-8 has been looked at already, as bytes.
  if ((marked || iconv) && NOT_TEXT.test(text.slice(0, SAMPLE_LENGTH)))
    throw new Unreadable(l10n.t('a binary file'));
  return withLineFeeds(text);
}

/** JSON is UTF-8 unless its byte order mark says otherwise, so no setting can mend one that is neither. */
export async function decodeJson(bytes: Buffer): Promise<string> {
  if (markedEncoding(bytes) || isUtf8(bytes)) return decode(bytes);
  throw new Unreadable(l10n.t('not valid UTF-8; save it as UTF-8 to import it'));
}

/** These cases would decode without an error, into nonsense. */
function refuseMismatch(bytes: Buffer, encoding: string): void {
  const wide = WIDE.test(encoding);
  const narrowText = !NOT_TEXT.test(bytes.toString('latin1', 0, SAMPLE_LENGTH));
  if (!wide && !narrowText) {
    throw new Unreadable(
      l10n.t('a binary file (it holds NUL or control bytes), or UTF-16 with no byte order mark'),
    );
  }
  if (UTF_8.test(encoding) || bytes.length === 0) return;
  if ((wide ? narrowText : !isAscii(bytes)) && isUtf8(bytes)) {
    throw new Unreadable(l10n.t('UTF-8 text, which the chosen encoding, {0}, would garble', encoding));
  }
}

export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

import { formatCount } from '../core/util';

const LOCKFILE =
  /(?:\.lock|[.-]lock\.(?:json|ya?ml)|\.lockfile|(?:^|[\\/])(?:npm-shrinkwrap\.json|go\.(?:work\.)?sum))$/i;
const SOURCE_MAP = /\.(?:[cm]?[jt]s|css)\.map$/i;
const BUNDLE = /[.-](?:min|bundle)\.(?:[cm]?js|css)$/i;
const MINIFIABLE = /\.(?:[cm]?js|css)$/i;
/** A shorter file costs little more than its note. */
const LEAST_GENERATED = 300;
const MINIFIED_LINE = 500;

const DATA_URI =
  /(data:[\w.+-]+\/[\w.+-]+(?:;[\w=.-]{1,40}){0,3},)((?<=;base64,)(?:[A-Za-z0-9+/=]+(?:\n(?=[A-Za-z0-9+/=]{40}))?)+|(?<=image\/[^,]{1,60},)[^"`\s)]+)/g;
const LEAST_DATA_URI = 200;
/** Longer than any key or certificate, which people do ask about. */
const LEAST_BASE64 = 4096;
const BASE64_RUN = /[A-Za-z0-9+/=\n]*/y;

/** What a tool wrote this file as, if it is bulk that nobody reads. */
export function generatedKindOf(name: string, text: string): string | undefined {
  if (text.length < LEAST_GENERATED) return undefined;
  if (LOCKFILE.test(name)) return 'lockfile';
  if (SOURCE_MAP.test(name)) return 'source map';
  if (BUNDLE.test(name)) return 'minified bundle';
  if (!MINIFIABLE.test(name)) return undefined;
  const sample = text.slice(0, 20_000);
  // A long string or table in code that a person wrote has few statements, and most lines around it are short.
  const isMinified =
    sample.length > 2 * MINIFIED_LINE &&
    hasFewerLines(sample, sample.length / MINIFIED_LINE) &&
    sample.split(/[;{](?=\S)/).length > sample.length / 200;
  return isMinified ? 'minified bundle' : undefined;
}

function hasFewerLines(text: string, limit: number): boolean {
  for (let lines = 1, at = -1; lines < limit; lines++) if ((at = text.indexOf('\n', at + 1)) < 0) return true;
  return false;
}

/** Replaces data URIs and long runs of base64 with notes. Every line keeps its number. */
export function withoutEncodedData(original: string): { text: string; runs: number } {
  let runs = 0;
  const noteFor = (data: string) => {
    runs++;
    return `[${formatCount(data.length)} characters of encoded data left out]${data.replace(/[^\n]+/g, '')}`;
  };
  const text = original.replace(DATA_URI, (uri: string, type: string, data: string) =>
    data.length < LEAST_DATA_URI ? uri : type + noteFor(data),
  );

  const pieces: string[] = [];
  let copied = 0;
  // Every run that is long enough covers one of these places, so most of the text is never looked at.
  for (let at = LEAST_BASE64 - 1; at < text.length; at += LEAST_BASE64) {
    const [start, end] = base64Around(text, at, copied);
    if (end - start >= LEAST_BASE64 && looksEncoded(text.slice(start, start + LEAST_BASE64))) {
      pieces.push(text.slice(copied, start), noteFor(text.slice(start, end)));
      copied = end;
    }
    at = Math.max(at, end);
  }
  return { text: pieces.join('') + text.slice(copied), runs };
}

function base64Around(text: string, at: number, least: number): [start: number, end: number] {
  let start = at;
  while (start > least && /[A-Za-z0-9+/=\n]/.test(text[start - 1]!)) start--;
  BASE64_RUN.lastIndex = at;
  BASE64_RUN.test(text);
  let end = BASE64_RUN.lastIndex;
  if (end - start < LEAST_BASE64) return [start, end];
  // The run may have taken in the last word of the line before it, and the first word of the line after.
  const before = /^.{0,39}\n+/.exec(text.slice(start, start + 80));
  const after = /\n+(?:.{0,39})$/.exec(text.slice(end - 80, end));
  if (after && end < text.length) end -= after[0].length;
  return [start + (before?.[0].length ?? 0), end];
}

/** A list of words, numbers or hashes, or a gene sequence, uses the same characters but is not this mixed or this wide. */
function looksEncoded(sample: string): boolean {
  const lines = sample.split('\n');
  const isWrapped = lines.length < 3 || (lines[1]!.length >= 60 && lines[1]!.length === lines[2]!.length);
  return isWrapped && new Set(sample).size >= 50;
}

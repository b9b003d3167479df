/**
 * An error may be an object, JSON inside JSON, cut short, or printed by a Python or Go client. Every form is
 * flattened to one JSON-like text of bounded size, in which Google's fields are found by name.
 */

const MOST_CHARACTERS = 64_000;
const LONGEST_PARSED = 4_000_000;
const MOST_VALUES = 2000;
const LONGEST_MESSAGE = 600;

/** These hold the request, whose words are the user's and say nothing about the failure. */
const UNRELATED = /^(?:stack|config|req|request|requestBody\w*|contents|messages|prompt|input|socket)$/;

const STATUS_NAMES: Record<string, number> = {
  INVALID_ARGUMENT: 400,
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  RESOURCE_EXHAUSTED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
  DEADLINE_EXCEEDED: 504,
};

export class ErrorReport {
  /** Every layer and field of the error. */
  readonly text: string;
  readonly message: string;
  readonly status: number | undefined;

  /** `secrets` are hidden before the message is shortened, so that no half of one is left. */
  constructor(error: unknown, status?: number, secrets: readonly string[] = []) {
    this.text = secrets.reduce(hide, flatten(error));
    this.message = innermostMessage(this.text);
    this.status =
      status ??
      findNumber(this.text, /(?:^\[?|\b(?:code|status|status_?code|HTTP|error)\W{1,4})(?=[45]\d\d\b)#/) ??
      Object.entries(STATUS_NAMES).find(([name]) => new RegExp(`\\b${name}\\b`).test(this.text))?.[1];
  }

  static of(error: unknown, status?: number): ErrorReport {
    return error instanceof ErrorReport ? error : new ErrorReport(error, status);
  }
}

/** A gateway may take any key, such as "k". So short a one is hidden only as a whole word, or it would break others. */
function hide(text: string, secret: string): string {
  return text.replaceAll(/^\w{1,7}$/.test(secret) ? new RegExp(`\\b${secret}\\b`, 'g') : secret, '[hidden]');
}

function flatten(error: unknown): string {
  const pieces: string[] = [];
  const seen = new Set<object>();
  const pending: [key: string, value: unknown][] = [['', error]];
  const end = Symbol('end');
  while (pending.length > 0 && pieces.length < MOST_VALUES) {
    const [key, given] = pending.pop()!;
    const value = parsed(given);
    const label = key && `"${key}": `;
    if (value === end) pieces.push('},');
    else if (typeof value === 'number') pieces.push(`${label}${value},`);
    else if (typeof value === 'string') pieces.push(label ? `${label}"${ends(value)}",` : ends(value));
    else if (typeof value === 'object' && value !== null && !seen.has(value)) {
      seen.add(value);
      pieces.push(`${label}{`);
      pending.push(['', end], ...fieldsOf(value).reverse());
    }
  }
  return ends(pieces.reduce((text, piece) => `${text}\n${piece}`, ''))
    .replace(/\\+(u[\da-f]{4}|[nrt"'/])?/g, unescape)
    .trim();
}

/** The sentence that says what went wrong, from the deepest of the layers that wrap it. */
function innermostMessage(text: string): string {
  const sentence =
    lastField(text, 'message|msg|detail|error_description') ??
    lastField(text, 'error') ??
    (/\p{L}/u.test(text) ? text : '');
  const isPage = /<(?:html|body)\b/i.test(sentence);
  const plain = (
    isPage ? (/<title>([^<]*)/i.exec(sentence)?.[1] ?? sentence.replace(/<[^<>]*>/g, ' ')) : sentence
  )
    .replace(/\b(?:AIza|ya29\.)[\w.-]{20,}/g, '[hidden]')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return plain.length > LONGEST_MESSAGE ? `${plain.slice(0, LONGEST_MESSAGE)}…` : plain;
}

/** A whole number that stands alone, as in "1,048,576" and not in "gemini-2.5". It is one group. */
export const NUMBER = String.raw`(?<![\w.-]|\d,)((?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15}))(?![\w%]|[.,]\d)`;

/** The number that the first matching pattern captures. In a pattern, `#` stands for the number. */
export function findNumber(text: string, ...patterns: RegExp[]): number | undefined {
  for (const pattern of patterns) {
    const digits = new RegExp(pattern.source.replace('#', NUMBER), 'i').exec(text)?.[1];
    if (digits) return Number(digits.replaceAll(',', ''));
  }
  return undefined;
}

/** Only in a body that is parsed can an echo of the request be told from the error, and left out. */
function parsed(error: unknown): unknown {
  if (typeof error !== 'string' || error.length > LONGEST_PARSED || !/^\s*[{[]/.test(error)) return error;
  try {
    return JSON.parse(error);
  } catch {
    return error;
  }
}

function fieldsOf(value: object): [string, unknown][] {
  try {
    if (ArrayBuffer.isView(value)) return [];
    if (Array.isArray(value)) return value.slice(0, MOST_VALUES).map((item) => ['', item]);
    // An Error's own fields are not enumerable. Its cause comes last, so that it counts as the innermost.
    const keys = new Set(['name', 'message', ...Object.keys(value).slice(0, MOST_VALUES), 'errors', 'cause']);
    return [...keys].filter((key) => !UNRELATED.test(key)).map((key) => [ends(key), Reflect.get(value, key)]);
  } catch {
    // A getter threw. The rest of the error may still tell what happened.
    return [];
  }
}

function ends(text: string): string {
  const half = MOST_CHARACTERS / 2;
  return text.length > MOST_CHARACTERS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
}

/** Each layer of encoding doubles the backslashes, so a run of any length is one escape. */
function unescape(match: string, escaped: string | undefined): string {
  if (!escaped) return match;
  if (escaped.startsWith('u')) return String.fromCharCode(parseInt(escaped.slice(1), 16));
  return 'nrt'.includes(escaped) ? '\n' : escaped;
}

function lastField(text: string, names: string): string | undefined {
  const openings = [
    ...text.matchAll(new RegExp(String.raw`\b(?:${names})["']?\s{0,3}[:=]\s{0,3}(["'])(?!\1)`, 'gi')),
  ];
  const last = openings.at(-1);
  if (!last) return undefined;
  const rest = text.slice(last.index + last[0].length);
  // Quotes inside the value have lost their escapes, so it ends only where a field or a bracket follows.
  const closing = new RegExp(
    String.raw`${last[1]}(?:,?\s{0,200}(?:[}\]]|$)|,\s{0,200}["']?[\w@-]{1,60}["']?\s?[:=])`,
  );
  const end = rest.search(closing);
  return end < 0 ? rest : rest.slice(0, end);
}

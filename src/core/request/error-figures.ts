import { anyOf, findNumber } from './error-text';

interface Sizes {
  tokens?: number;
  limit?: number;
}

/** Only filler may stand between a word and its number, or a status code would pass for a limit. */
const LIMIT =
  /\b(?:max(?:imum)?|limit|allowed|context|up to|at most|accepts|supports|exceeds?|than|window)(?:[\s:=("'_]|of|is|the|tokens?|allowed|length|size|window|number|input|prompt|only|for this model|model){1,16}#(?!\)? (?:tokens\)? )?(?:exceed|is \w+er than))/;

/** These stand beside the same words and signs as sizes do, and a limit read from one would be learned. */
const OTHER_NUMBERS = new RegExp(
  anyOf(
    // Status codes and dates.
    /(?:^|\b(?:code|status|error|HTTP|message)\W{1,4})[45]\d\d\b(?![,.]\d| tokens)|\d{1,4}\/\d\d?\/\d{1,4}/,
    // The room that was asked for the reply and for thinking: "max_tokens=8192".
    /max_?(?:output_?|completion_?|new_?)?tokens(?:[\s:=("'`]|of){1,6}\d[\d,]{0,15}/,
    /(?:thinking|reasoning).?(?:token.)?budget(?:[\s:=("'`]|of){1,6}\d[\d,]{0,15}/,
    // The amount of the excess: "by 12000 tokens", "12000 tokens over the limit."
    /\bby \d[\d,]{0,15}|\d[\d,]{0,15} tokens (?=too (?:many|long)|(?:over|above) the [a-z ]{0,30}(?:[.("]|$))/,
  ),
  'gi',
);

/** A smaller figure is a year or a code, and one further from its partner is an id. */
const PAIR = { least: 4000, mostApart: 100 };

/** "1 048 576", "1.048.576" and "1.2M" as plain digits. */
function withPlainNumbers(text: string): string {
  return text
    .replace(/(?<![\w.,-])\d{1,3}([. \u00a0\u202f])\d{3}(?:\1\d{3}){0,3}\b/g, (number) =>
      number.replace(/\D/g, ''),
    )
    .replace(/(?<![\w.,-])(\d{1,3}(?:\.\d{1,3})?)(?:M| million)\b/g, (_, millions) =>
      String(Math.round(Number(millions) * 1e6)),
    );
}

function figuresOnly(words: string): string {
  return withPlainNumbers(words.replace(OTHER_NUMBERS, ''));
}

/** The sizes of what is known to be an overflow. Its own sentence counts before the fields around it. */
export function sizesOfOverflow(text: string, message: string): Sizes {
  const stated = { ...overflowSizes(text), ...overflowSizes(message) };
  const pair = /output|completion/i.test(message) ? undefined : pairIn(message);
  const agrees =
    pair && (stated.limit ?? pair.limit) === pair.limit && (stated.tokens ?? pair.tokens) === pair.tokens;
  return agrees ? pair : stated;
}

/** Whatever the words and their order, the larger of a lone pair of figures is the request. */
export function pairIn(sentence: string): Required<Sizes> | undefined {
  const figures =
    figuresOnly(sentence).match(/(?<![\w.,-])(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?!\w|[.,]\d)/g) ?? [];
  const large = figures
    .map((figure) => Number(figure.replaceAll(',', '')))
    .filter((size) => size >= PAIR.least);
  const [limit = 0, tokens = 0, ...more] = [...new Set(large)].sort((a, b) => a - b);
  return tokens > 0 && more.length === 0 && tokens <= limit * PAIR.mostApart ? { tokens, limit } : undefined;
}

/** The sizes that are named as such, by the words or the fields beside them. */
export function overflowSizes(words: string): Sizes {
  const text = figuresOnly(words);
  const limit = findNumber(
    text,
    /(?:n_ctx|token_?limit|max_?(?:input|prompt|context)_?(?:tokens|length))\W{1,4}#/,
    /(?:<= ?|be \[\d, ?)#/,
    /(?:\d|tokens) ?[>/] ?#/,
    /\blimit[ (]{1,2}#/,
    LIMIT,
    /#[ -](?:tokens? )?(?:max|limit|context|(?:are|is) allowed)/,
  );
  const candidates = [
    /\b(?:n_)?(?:input|prompt)_?(?:tokens|token_?count)\W{1,4}#/,
    /#(?: tokens)? ?(?:[>/]|\+ \d{1,9} >) ?\d/,
    /#\)? (?:tokens\)? )?(?:exceed|is \w+er than)/,
    /\b(?:token count|request(?:ed)?|resulted in|contains|has|got|received|given|actual|found|used|sent|too (?:long|high)|(?<!max(?:imum)? )(?:input|prompt) (?:is|length|tokens))(?:[\s:=(]|of|is|was|about|tokens){1,6}#/,
    /#(?: input| prompt)? tokens/,
  ].map((pattern) => findNumber(text, pattern));
  // The room asked for the reply may be named too, and nearer to the word "exceeds".
  const others = candidates.filter((size) => size !== undefined).filter((size) => size !== limit);
  return sizes(others.find((size) => size > (limit ?? 0)) ?? others[0], limit);
}

export function outputSizes(text: string): Sizes {
  const exclusive = findNumber(text, /to # \(exclusive/, /range[^.\n]{0,20}\[\d{1,9}, ?#\)/);
  const limit = exclusive
    ? exclusive - 1
    : findNumber(
        text,
        /to # \(inclusive/,
        /(?:>|<=|equal to|at most|up to|between \d{1,9} and|\[\d{1,9},) ?#/,
        /(?:maximum|limit|allowed)[a-z :(]{0,40}#/,
      );
  const asked = findNumber(text, /tokens\W{1,4}(?:value of |is too large: )?#/);
  return sizes(asked === limit ? undefined : asked, limit);
}

export function payloadLimit(text: string): { limitBytes?: number } {
  const match = /(?:limit|max(?:imum)?)[a-z :(]{0,40}(\d[\d,]{0,15}(?:\.\d{1,3})?) ?(?:([KMG])(i?)B)?/i.exec(
    text,
  );
  if (!match) return {};
  const [, digits = '', prefix, binary] = match;
  const unit = prefix ? (binary ? 1024 : 1000) ** ('KMG'.indexOf(prefix.toUpperCase()) + 1) : 1;
  const limitBytes = Math.floor(Number(digits.replaceAll(',', '')) * unit);
  // A limit this small counts pages or images.
  return limitBytes < 10_000 ? {} : { limitBytes };
}

/** Zero is no size that a request could be fitted to. */
function sizes(tokens: number | undefined, limit: number | undefined): Sizes {
  return { ...(tokens ? { tokens } : {}), ...(limit ? { limit } : {}) };
}

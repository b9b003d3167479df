import { anyOf, findNumber } from './error-text';

interface Sizes {
  tokens?: number;
  limit?: number;
}

const OVERFLOW = anyOf(
  // "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
  /\btokens?\b[^.\n]{0,60}\b(?:exceed|(?:greater|more|larger) than|over the|above the)/,
  // "Your input exceeds the context window of this model." "Message exceeds token limit."
  /(?:exceed|(?:longer|larger|greater|more) than|too (?:long|large|big) for|not fit|beyond)[^.\n]{0,60}(?:context (?:window|length|size|limit)|(?:model(?:'s)?|maximum|the) context\b(?! deadline)|\btokens?\b|(?:input|prompt|model|sequence) (?:length|limit))/,
  // "context_length_exceeded", "ContextWindowExceededError", "model_max_prompt_tokens_exceeded"
  /(?:context.?(?:window|length|size|limit)|tokens?.?limit|prompt.?tokens).{0,12}(?:exceed|overflow|reached|full)|exceed.context|context.overflow/,
  // "Input length 200000 exceeds maximum 131072." "The model ran out of context."
  /(?:input|prompt) (?:(?:length|text|size)[^.\n]{0,30})?(?:exceed|is (?:larger|longer) than)|out of context(?! ?\w)|request is too long(?![\w-])/,
  // "prompt is too long: 210194 tokens > 200000 maximum"
  /(?:input|prompt|context|conversation|history|messages?|token count)\W(?:(?:is|was|are|has|grown|become) ){0,2}too.(?:long|large|big|high)|too many (?:input |prompt |total )?tokens/,
  // "This model's maximum context length is 128000 tokens."
  /maximum (?:context|prompt|input) (?:length|window|size)|(?:reduce|shorten) (?:the (?:length|size) of )?(?:the|your) (?:messages|prompt|input)/,
  // "Request too large for model. Max size: 8000 tokens." "Range of input length should be [1, 129024]"
  /request (?:is )?too (?:long|large)[^\n]{0,80}\btokens\b|range of input length/,
  // "the input token count is 135000 but model only supports up to 131072"
  /(?:input|prompt) token count[^.\n]{0,60}(?:supports|limit|maximum)/,
);

/** An allowance over time is a quota, however it is worded. */
const PERIOD =
  /per.?(?:sec|min|hour|day)|\/\s?min|\b[TR]P[MD]\b|daily|monthly|today|(?:this|last|past) (?:\d{1,4} )?(?:second|minute|hour)/i;
const OVER_TIME = anyOf(
  PERIOD,
  /quota|rate.?limit|throttl|please wait|slow down|(?:retry|again) (?:in|after) [\d.]{1,20} ?[smh]|first token/,
);

/** Words that can only be about the size of one request, and not about a busy server or a rate. */
const WINDOW =
  /context.?(?:window|length|size|limit)|(?:input|prompt).(?:token count|is too long)|maximum number of tokens/i;
const OUTPUT =
  /max_?(?:output_?|completion_?|new_?)?tokens|(?:output|completion|response|answer|candidate) (?:token|limit|length)/i;
const INPUT = /\b(?:inputs?|prompt|context)\b/i;

const PAYLOAD = anyOf(
  // "Request payload size exceeds the limit: 314572800 bytes." "Maximum request body size 1048576 exceeded"
  /(?:payload|body|entity|file|image|document|inline.?data|request size)[^.\n]{0,50}(?:exceed|too.?(?:large|big))/,
  /(?:exceed|too (?:large|big)|larger than)[^\n]{0,60}(?:\bbytes\b|\d\s?[KMG]i?B\b)|request_too_large|too many images/,
);

/** Whatever else is said, input that is counted in tokens above a stated limit has overflowed. */
export function statesExcess(text: string): boolean {
  if (PERIOD.test(text) || !/\btokens?\b/i.test(text)) return false;
  if (!INPUT.test(text) && (OUTPUT.test(text) || !/\bin the request\b/i.test(text))) return false;
  const { tokens = 0, limit = Infinity } = overflowSizes(text);
  return tokens > limit;
}

export function saysOverflow(text: string): boolean {
  // The patterns stay within a sentence, which the point in "gemini-3.8-flash" does not end.
  return !OVER_TIME.test(text) && (OVERFLOW.test(text.replace(/(?<=\d)\.(?=\d)/g, '')) || statesExcess(text));
}

export function namesWindow(text: string): boolean {
  return WINDOW.test(text);
}

export function saysOutputLimit(text: string): boolean {
  return OUTPUT.test(text) && !INPUT.test(text) && !OVER_TIME.test(text);
}

export function saysPayloadTooLarge(text: string): boolean {
  return PAYLOAD.test(text) && !/\btokens?\b|context (?:window|length)/i.test(text) && !OVER_TIME.test(text);
}

/** Only filler may stand between a word and its number, or a status code would pass for a limit. */
const LIMIT =
  /\b(?:max(?:imum)?|limit|allowed|context|up to|at most|accepts|supports|exceeds?|than)(?:[\s:=("'_]|of|is|the|tokens?|allowed|length|size|window|number|input|prompt|only|for this model){1,16}#(?!\)? (?:tokens\)? )?(?:exceed|is \w+er than))/;

/** Status codes and dates, which stand beside the same words and signs as sizes do. */
const OTHER_NUMBERS =
  /(?:^|\b(?:code|status|error|HTTP|message)\W{1,4})[45]\d\d\b(?![,.]\d| tokens)|\d{1,4}\/\d\d?\/\d{1,4}/gi;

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

export function overflowSizes(words: string): Sizes {
  const text = withPlainNumbers(words.replace(OTHER_NUMBERS, ''));
  const limit = findNumber(
    text,
    /n_ctx\W{1,4}#/,
    /(?:<= ?|be \[\d, ?)#/,
    /(?:\d|tokens) ?[>/] ?#/,
    LIMIT,
    /#[ -](?:tokens? )?(?:max|limit|context|(?:are|is) allowed)/,
  );
  const candidates = [
    /n_prompt_tokens\W{1,4}#/,
    /#(?: tokens)? ?(?:[>/]|\+ \d{1,9} >) ?\d/,
    /#\)? (?:tokens\)? )?(?:exceed|is \w+er than)/,
    /\b(?:token count|request(?:ed)?|resulted in|contains|has|got|received|given|actual|used|sent|too (?:long|high)|(?<!max(?:imum)? )(?:input|prompt) (?:is|length|tokens))(?:[\s:=(]|of|is|was|about|tokens){1,6}#/,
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

import { overflowSizes, pairIn } from './error-figures';
import { anyOf } from './error-text';

const OVERFLOW = anyOf(
  // "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
  /\btokens?\b[^.\n]{0,60}\b(?:exceed|(?:greater|more|larger) than|over the|above the)/,
  // "Your input exceeds the context window of this model." "Message exceeds token limit."
  /(?:exceed|(?:longer|larger|greater|more) than|too (?:long|large|big) for|(?:not|no longer) fit|beyond)[^.\n]{0,60}(?:context (?:window|length|size|limit)|(?:model(?:'s)?|maximum|the) context\b(?! deadline)|\btokens?\b|(?:input|prompt|model|sequence) (?:length|limit))/,
  // "context_length_exceeded", "ContextWindowExceededError", "model_max_prompt_tokens_exceeded"
  /(?:context.?(?:window|length|size|limit)|tokens?.?limit|prompt.?tokens).{0,12}(?:exceed|overflow|reached|full)|exceed.context|context.(?:overflow|reached|exceeded)/,
  // "Input length 200000 exceeds maximum 131072." "The model ran out of context."
  /(?:input|prompt) (?:(?:length|text|size)[^.\n]{0,30})?(?:exceed|is (?:larger|longer) than)|out of context(?! ?\w)|request is too long(?![\w-])/,
  // "prompt is too long: 210194 tokens > 200000 maximum"
  /(?:input|prompt|context|conversation|history|messages?|token count)[\W_](?:(?:is|was|are|has|grown|become) ){0,2}too.(?:long|lengthy|large|big|high)|too many (?:input |prompt |total )?tokens/,
  // "This model's maximum context length is 128000 tokens."
  /maximum (?:context|prompt|input) (?:length|window|size)[^.\n]{0,60}(?:\d{3}|\dk\b|\dM\b)|(?:reduce|shorten) (?:the (?:length|size) of )?(?:the|your) (?:messages|prompt|input)|shorter (?:prompt|input)/,
  // "Request too large for model. Max size: 8000 tokens." "Range of input length should be [1, 129024]"
  /request (?:is )?too (?:long|large)[^\n]{0,80}\btokens\b|range of input length/,
  // "the input token count is 135000 but model only supports up to 131072"
  /(?:input|prompt) token count[^.\n]{0,60}(?:supports|limit|maximum)/,
);

/** Where no known phrase matches, one sentence must say that there is too much, of what, and in what measure. */
const EXCESS =
  /exceed|surpass|overflow|too (?:long|large|big|many|much)|\b(?:is|are|goes|went) (?:above|over|beyond|past)\b|(?:reached|hit) [^.\n]{0,20}(?:max|limit)/i;
const MEASURE = /\btokens?\b|\blength\b|too long|\bwindow\b|\b(?:max(?:imum)?|model) context\b/i;

/** "Token" also names a credential or a cursor, and other things than the input are counted in tokens. */
const OTHER_MATTER = anyOf(
  /\b(?:session|csrf|page|stop|top|security|cancellation|continuation).tokens?\b|\bheaders?\b|\bage\b|lifetime/,
  /\btime(?:d )?out\b|deadline/,
  // The length of a recording or a list.
  /\d (?:hours?|minutes?|seconds?|frames|items|elements)\b/,
);

/** An allowance over time is a quota, however it is worded. */
const PERIOD =
  /per.?(?:sec|min|hour|day|week|month)|\/\s?min|\b[TR]P[MD]\b|hourly|daily|weekly|monthly|today|\d ?-?(?:s|sec|second|min|minute|h|hour)s? window|(?:this|last|past) (?:\d{1,4} )?(?:second|minute|hour|week|month)/i;
const OVER_TIME = anyOf(
  PERIOD,
  /quota|rate.?limit|throttl|please wait|slow down|concurrent|(?:retry|again) (?:in|after) [\d.]{1,20} ?[smh]|first token/,
);

/** Words that can only be about the size of one request, and not about a busy server or a rate. */
const WINDOW =
  /context.?(?:window|length|size|limit)|(?:input|prompt).(?:token count|is too long)|maximum number of tokens/i;
const OUTPUT =
  /max_?(?:output_?|completion_?|new_?)?tokens|(?:output|completion|response|answer|candidate) (?:token|limit|length)/i;
const INPUT = /\b(?:inputs?|prompt|context|conversation|sequence length)\b/i;

/** The room for the reply is itself the subject: "max_tokens (100000) exceeds", with nothing added to it. */
const OUTPUT_ALONE =
  /^\W{0,2}max_?(?:output_?|completion_?|new_?)?tokens\W{1,4}[\d,]{1,15}\W{1,2}(?:exceeds|is )/i;

const PAYLOAD = anyOf(
  // "Request payload size exceeds the limit: 314572800 bytes." "Maximum request body size 1048576 exceeded"
  /(?:payload|body|entity|file|image|document|inline.?data|request size)[^.\n]{0,50}(?:exceed|too.?(?:large|big))/,
  /(?:exceed|too (?:large|big)|larger than)[^\n]{0,60}(?:\bbytes\b|\d\s?[KMG]i?B\b)|request_too_large|too many images/,
);

/** Whatever else is said, input that is counted in tokens above a stated limit has overflowed. */
export function statesExcess(text: string): boolean {
  const words = text.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ');
  if (PERIOD.test(text) || !/\btokens?\b/i.test(words)) return false;
  if (!INPUT.test(words) && (OUTPUT.test(text) || !/\brequest\b/i.test(text))) return false;
  const { tokens = 0, limit = Infinity } = overflowSizes(text);
  return tokens > limit;
}

export function saysOverflow(text: string): boolean {
  // The patterns stay within a sentence, which the point in "gemini-3.8-flash" does not end.
  const plain = text.replace(/(?<=\d)\.(?=\d)/g, '');
  if (OVER_TIME.test(text) || (OTHER_MATTER.test(text) && !namesWindow(text))) return false;
  return (
    OVERFLOW.test(plain) ||
    statesExcess(text) ||
    passesUsualWindow(text) ||
    plain.split(/[.;\n]|",/).some(meansOverflow)
  );
}

/** This needs no language: tokens, the size of a window, and one larger figure. No output limit is so high. */
function passesUsualWindow(text: string): boolean {
  if (!/token/i.test(text) || OUTPUT.test(text) || /minimum|at least/i.test(text)) return false;
  const limit = pairIn(text)?.limit ?? 0;
  return limit >= 2 ** 17 && Number.isInteger(Math.log2(limit));
}

function meansOverflow(sentence: string): boolean {
  return EXCESS.test(sentence) && INPUT.test(sentence) && MEASURE.test(sentence);
}

/** Too much was used over some time, which no smaller request cures. */
export function saysAllowanceSpent(text: string): boolean {
  return PERIOD.test(text) && (EXCESS.test(text) || /\blimit/i.test(text));
}

export function namesWindow(text: string): boolean {
  return WINDOW.test(text);
}

export function saysOutputLimit(text: string): boolean {
  const isAboutOutput = OUTPUT_ALONE.test(text) ? !namesWindow(text) : OUTPUT.test(text) && !INPUT.test(text);
  return isAboutOutput && !OVER_TIME.test(text);
}

export function saysPayloadTooLarge(text: string): boolean {
  return PAYLOAD.test(text) && !/\btokens?\b|context (?:window|length)/i.test(text) && !OVER_TIME.test(text);
}

import type { Failure, FailureKind, RequestField } from '../types';
import { classifyQuota, namesQuota, retryDelay } from './classify-quota';
import { MESSAGES, REFUSED_FIELDS } from './error-messages';
import { ErrorReport, NUMBER, findNumber } from './error-report';

type Cause<F = Failure> = F extends Failure ? Omit<F, 'message' | 'status'> : never;

/** The values of `ErrorInfo.reason`, which Google keeps stable where its sentences change. */
const REASONS: [FailureKind, RegExp][] = [
  ['auth', /\b(?:API_KEY_INVALID|CREDENTIALS_MISSING|ACCESS_TOKEN_(?:EXPIRED|TYPE_UNSUPPORTED))\b/],
  ['billing', /\bBILLING_DISABLED\b/],
  ['permission', /\b(?:SERVICE_DISABLED|API_KEY_\w+_BLOCKED|CONSUMER_(?:INVALID|SUSPENDED))\b/],
  ['overloaded', /\bMODEL_CAPACITY_EXHAUSTED\b/],
];

const STATUSES: Record<number, FailureKind> = {
  401: 'auth',
  402: 'billing',
  403: 'permission',
  404: 'endpoint',
  405: 'endpoint',
  407: 'endpoint',
  408: 'network',
  413: 'payloadTooLarge',
  429: 'rateLimit',
  503: 'overloaded',
  529: 'overloaded',
};

/** The codes and messages of Node, and the SDK's for a stream that breaks. */
const CERTIFICATE =
  /\b(?:\w*CERT_\w+|\w+_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|INVALID_CA)\b|self.signed cert/;
const PROXY_REFUSAL = /Proxy response \(4(?!08|29)\d\d\)/;
const BAD_ADDRESS = /\bENOTFOUND\b|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|\bbad port\b/;
const NETWORK =
  /\bE(?:CONN[A-Z]+|TIMEDOUT|AI_AGAIN|PIPE|\w+UNREACH)\b|UND_ERR|net::ERR|fetch failed|socket|terminated|incomplete json/i;

const SMALLEST_WINDOW = 2048;

/** Names the cause of any error, with the figures that its remedy needs. */
export function classifyError(error: unknown, status?: number): Failure {
  const report = ErrorReport.of(error, status);
  const cause = isTokenLimitExceededError(report) ? overflowOf(report) : causeOf(report);
  return { ...cause, message: report.message, ...(report.status !== undefined && { status: report.status }) };
}

export function isTokenLimitExceededError(error: unknown): boolean {
  return kindOf(ErrorReport.of(error)) === 'overflow';
}

/** The figures of an overflow. Undefined for any other error, and for an overflow that states none. */
export function extractTokenInfo(error: unknown): { current?: number; max?: number } | undefined {
  const report = ErrorReport.of(error);
  if (!isTokenLimitExceededError(report)) return undefined;
  const { current, max } = sizesIn(report);
  return current || max ? { ...(current && { current }), ...(max && { max }) } : undefined;
}

/**
 * Wrappers mislabel what they wrap, and one status serves many causes. So Google's structured fields count first,
 * then the innermost sentence, then the words around it, and only then the status.
 */
function kindOf(report: ErrorReport): FailureKind {
  const { text, message, status } = report;
  if (namesQuota(text)) return 'rateLimit';
  if (status === 402) return 'billing';
  // Some gateways pass on a 400 as a 500.
  const isRefusal = (status ?? 400) < 500 || /not (?:enabled|supported)|unknown name/i.test(message);
  const worded =
    lookUp(REASONS, text) ??
    lookUp(MESSAGES, withoutAddresses(message)) ??
    (refusedField(message) && isRefusal ? 'badConfig' : undefined) ??
    // A web page may speak of anything.
    (/<html/i.test(text) ? undefined : lookUp(MESSAGES, withoutAddresses(text))) ??
    (statesTooManyTokens(report) ? 'overflow' : undefined);
  // Under these statuses "too many tokens" is about a rate or a queue, unless a gateway has wrapped an overflow.
  const isBusy = [429, 503, 529].includes(status!) && !/context|token count|too long/i.test(message);
  if (worded && !(worded === 'overflow' && isBusy)) return worded;
  // A 404 that does not speak of a model comes from a wrong address, where no other model would be found either.
  if (status === 404 && /\bmodels?\b/i.test(withoutAddresses(message))) return 'modelNotFound';
  if (status !== undefined) return STATUSES[status] ?? (status >= 499 ? 'server' : 'other');
  if ([CERTIFICATE, PROXY_REFUSAL, BAD_ADDRESS].some((pattern) => pattern.test(text))) return 'endpoint';
  if (/internal (?:server )?error|bad gateway|deadline ex/i.test(text)) return 'server';
  return NETWORK.test(text) ? 'network' : 'other';
}

/** Servers name the figures in any order, but the request is always the one above the limit. */
function sizesIn({ text, message }: ErrorReport): { current?: number; max?: number } {
  const sentence = message.replace(/^\d{3}\b|(?:code|status|error)\W{1,4}\d{3}\b/gi, '');
  const figures = [...sentence.matchAll(new RegExp(NUMBER, 'g'))]
    .map(([digits]) => Number(digits.replaceAll(',', '')))
    .filter((figure) => figure < 1e9);
  const max =
    findNumber(text, /n_ctx\W{1,4}#/) ??
    findNumber(
      sentence,
      /(?:>|<=|\d \/|\[1,) ?#/,
      /\b(?:max(?:imum)?|limit|up to|at most)\b(?! exceeded)[a-z :(=]{1,50}#/,
      /context (?:window|length|size)(?! exceeded)[a-z :(]{1,20}#/,
      /#[ -](?:tokens? )?(?:max|limit|context)/,
    ) ??
    (figures.length === 2 ? figures.find((figure) => Number.isInteger(Math.log2(figure))) : undefined);
  const current =
    findNumber(text, /n_prompt_tokens\W{1,4}#/) ??
    findNumber(sentence, /# \+ \d+ >/) ??
    (max ? figures.find((figure) => figure > max) : findNumber(sentence, /# tokens/));
  return { current, max };
}

/** For a wording that is not in the table: tokens are named, with a limit that could be a window and a figure above it. */
function statesTooManyTokens(report: ErrorReport): boolean {
  const { current, max = 0 } = sizesIn(report);
  const isSize = /token|input length/i.test(report.message) && !/minimum|too small/i.test(report.message);
  return isSize && max >= SMALLEST_WINDOW && current !== undefined && ![401, 403].includes(report.status!);
}

function overflowOf(report: ErrorReport): Cause {
  const { current, max } = extractTokenInfo(report) ?? {};
  return { kind: 'overflow', ...(current && { tokens: current }), ...(max && { limit: max }) };
}

function causeOf(report: ErrorReport): Cause {
  const { text, message, status } = report;
  const kind = kindOf(report);
  switch (kind) {
    case 'rateLimit':
      return classifyQuota(text, message);
    case 'overloaded':
      return { kind, ...retryDelay(text) };
    case 'badConfig':
      return { kind, field: refusedField(message)! };
    case 'outputLimit': {
      const tokens = findNumber(message, /tokens\W{1,4}(?:value of |is too large: )?#/);
      const excluded = findNumber(message, /to # \(exclusive/, /range[^.]{0,20}\[\d+, ?#\)/);
      const limit = excluded ? excluded - 1 : findNumber(message, /(?:>|at most|equal to|limit of) #/);
      return { kind, ...(tokens && tokens !== limit && { tokens }), ...(limit && { limit }) };
    }
    case 'payloadTooLarge': {
      const limitBytes = findNumber(message, /limit\D{1,5}# bytes/, /body size # exceeded/);
      return { kind, ...(limitBytes && { limitBytes }) };
    }
    case 'endpoint':
      if (status === 407 || PROXY_REFUSAL.test(text)) return { kind, cause: 'proxy' };
      return { kind, cause: CERTIFICATE.test(text) ? 'certificate' : 'address' };
    default:
      return { kind } as Cause;
  }
}

function lookUp(table: [FailureKind, RegExp][], words: string): FailureKind | undefined {
  return table.find(([, pattern]) => pattern.test(words))?.[0];
}

function refusedField(message: string): RequestField | undefined {
  const words = withoutAddresses(message).replace(/\bgem(?:ini|ma)-[\w.-]+/g, '');
  return (Object.keys(REFUSED_FIELDS) as RequestField[]).find((field) => REFUSED_FIELDS[field].test(words));
}

/** A link to a page on rate limits does not make an error one, nor does a path with `models` in it name a model. */
function withoutAddresses(words: string): string {
  return words.replace(/(?:https?:\/|(?<![\w/]))\/[^\s"']+/g, '');
}

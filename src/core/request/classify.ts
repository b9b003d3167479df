import type { Failure } from '../types';
import { classifyQuota, namesQuota, retryDelay } from './classify-quota';
import {
  namesWindow,
  saysAllowanceSpent,
  saysOutputLimit,
  saysOverflow,
  saysPayloadTooLarge,
  statesExcess,
} from './classify-sizes';
import { outputSizes, payloadLimit, sizesOfOverflow } from './error-figures';
import { anyOf, errorText, findNumber, innermostMessage } from './error-text';
import { glossed } from './glossary';

type Cause<F = Failure> = F extends Failure ? Omit<F, 'message' | 'status'> : never;

const BAD_HISTORY = anyOf(
  // "Corrupted thought signature."
  /thought.?signature/,
  // "Please ensure that function call turn comes immediately after a user turn"
  /function.?(?:call|response) (?:turn|part)|function.?response\.name|tool_(?:use|result|call_id)/,
  // "Requests ending with a model turn are not supported"
  /(?:end(?:s|ing)?|begins?|starts?) with an? (?:model|user) (?:turn|role)|alternate between|valid role/,
  /(?:parts|contents)\W{0,2} (?:must not be empty|is not specified)|at least one parts? field|(?:empty|have a) text param|parts\[\d+\]\.data/,
);

// An ordinary quota error also says "check your plan and billing details", so the word alone is not enough.
const BILLING = anyOf(
  /prepay|dunning|credits? (?:are |is )?(?:depleted|exhausted)|credit balance|insufficient.(?:quota|credit|funds|balance)/,
  /billing.(?:to be enabled|disabled|is (?:disabled|not enabled))|billing account[^.\n]{0,60}(?:disabled|closed|suspended|delinquent)/,
  /(?:monthly|project) spend(?:ing)? (?:cap|limit)|spending cap|free tier is not available/,
  // A proxy's own accounts: "Budget has been exceeded!" "This request requires more credits."
  /exceeded.?(?:token)?.?budget|(?<!thinking.|reasoning.|token.)budget.(?:has been )?exceeded|more credits|can only afford/,
);

const AUTH = anyOf(
  // "API key not valid. Please pass a valid API key."
  /api.?key[^.\n]{0,30}(?:not valid|invalid|expired|leaked|revoked|not found|missing|not supported)/,
  /(?:invalid|incorrect|missing) (?:api.?key|authentication|credentials)|unregistered callers|unauthenticated/,
  // "Could not load the default credentials." Here a token is a credential.
  /default credentials|invalid_(?:grant|rapt|client)|\b(?:access|refresh|bearer|oauth|auth|id|jwt).token\b(?! scope)|token (?:has |is )?(?:been )?(?:expired|revoked)/,
);

const PERMISSION =
  /permission.{0,80}denied|not have permission|insufficient[^.\n]{0,20}scope|scope.insufficient|quota project|service.(?:disabled|blocked)|has not been used in project/i;
const REGION =
  /(?:location|region|country|territory)[^.\n]{0,30}not supported|not (?:available|supported) in your (?:country|region|location)|unsupported.country/i;
const BAD_CONFIG =
  /(?:thinking|reasoning).?(?:token.)?(?:budget|level|config|mode\b|effort)|include.?thoughts|(?:thinking|function calling|instruction) is not (?:supported|enabled)|not support thinking|generation.?config/i;
const MODEL_NOT_FOUND =
  /\bmodels?\b[^\n]{0,200}(?:not found|not exist|no longer (?:available|supported)|retired|discontinued|shut down)|model.not.found|unknown model|unexpected model name/i;

/** Vertex AI's "Resource exhausted. Please try again later." is about a pool that all customers share. */
const OVERLOADED =
  /overloaded|high demand|no capacity|(?:at|over) capacity|capacity.exhausted|resource exhausted\. please try again|(?:service|temporarily|currently) (?:is )?unavailable/i;
const QUOTA =
  /quota|rate.?limit|resource.{1,10}exhausted|too many requests|throttl|exhausted your|per.?(?:min|day)|\b[TR]P[MD]\b|daily[^.\n]{0,20}limit|tokens, please wait/i;
const NETWORK = anyOf(
  /\bE(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN|PIPE|(?:NET|HOST)(?:UNREACH|DOWN))\b|UND_ERR|net::ERR/,
  /fetch failed|failed to fetch|socket|\bterminated\b|network|connection (?:error|reset|refused|closed)|timed? ?out/,
  /premature close|certificate|incomplete json segment/,
);

/** Under these statuses, "too many tokens" is about a credential, a rate or a queue. */
const NOT_ABOUT_SIZE = new Set<number | undefined>([401, 403, 429, 431, 503, 504, 529]);

const STATUS_NAMES = {
  RESOURCE_EXHAUSTED: 429,
  PERMISSION_DENIED: 403,
  NOT_FOUND: 404,
  UNAVAILABLE: 503,
  INTERNAL: 500,
  DEADLINE_EXCEEDED: 504,
  INVALID_ARGUMENT: 400,
};

/**
 * Wrappers mislabel what they wrap, and one status serves many causes. So a quota's details count first, then
 * the innermost sentence, then the words around it, and only then the status.
 */
export function classifyError(error: unknown, status?: number): Failure {
  const original = errorText(error);
  const said = innermostMessage(original);
  const [text, message] = [glossed(original), glossed(said)];
  const code = status ?? statusIn(text);
  const cause = namesQuota(text)
    ? classifyQuota(text, message)
    : (byWording(message, code, text, message) ??
      byWording(text, code, text, message) ??
      byStatus(code, text, message));
  return { ...cause, message: said, ...(code !== undefined && { status: code }) };
}

export function isTokenLimitExceededError(error: unknown): boolean {
  return classifyError(error).kind === 'overflow';
}

/** The figures of an overflow. Undefined for any other error, and for an overflow that states none. */
export function extractTokenInfo(error: unknown): { current?: number; max?: number } | undefined {
  const failure = classifyError(error);
  if (failure.kind !== 'overflow' || !(failure.tokens ?? failure.limit)) return undefined;
  return { ...(failure.tokens && { current: failure.tokens }), ...(failure.limit && { max: failure.limit }) };
}

function byWording(
  passage: string,
  status: number | undefined,
  text: string,
  message: string,
): Cause | undefined {
  // A link to a page on rate limits does not make an error one.
  const words = passage.replace(/https?:\/\/[^\s"']+/g, '');
  const overflow = (): Cause => ({ kind: 'overflow', ...sizesOfOverflow(text, message) });
  if (status === 400 && statesExcess(words)) return overflow();
  if (BAD_HISTORY.test(words)) return { kind: 'badHistory' };
  if (status === 402 || BILLING.test(words)) return { kind: 'billing' };
  if (REGION.test(words)) return { kind: 'region' };
  if (PERMISSION.test(words)) return { kind: 'permission' };
  if (AUTH.test(words)) return { kind: 'auth' };
  if (saysOutputLimit(words)) return { kind: 'outputLimit', ...outputSizes(words) };
  if (BAD_CONFIG.test(words) && !namesWindow(words)) return { kind: 'badConfig' };
  if (saysPayloadTooLarge(words)) return { kind: 'payloadTooLarge', ...payloadLimit(words) };
  if (saysOverflow(words) && (!NOT_ABOUT_SIZE.has(status) || namesWindow(words) || statesExcess(words)))
    return overflow();
  if (OVERLOADED.test(words)) return { kind: 'overloaded', ...retryDelay(text) };
  if (QUOTA.test(words) || saysAllowanceSpent(words)) return classifyQuota(text, message);
  return MODEL_NOT_FOUND.test(words) ? { kind: 'modelNotFound' } : undefined;
}

function byStatus(status: number | undefined, text: string, message: string): Cause {
  if (status === undefined) {
    if (/internal (?:server )?error|bad gateway|deadline ex/i.test(text)) return { kind: 'server' };
    return { kind: NETWORK.test(text) ? 'network' : 'other' };
  }
  if (status === 401) return { kind: 'auth' };
  if (status === 403) return { kind: 'permission' };
  // A web page comes from a wrong address, where no other model would be found either.
  if (status === 404) return { kind: /<html/i.test(text) ? 'other' : 'modelNotFound' };
  if (status === 408) return { kind: 'network' };
  if (status === 413) return { kind: 'payloadTooLarge' };
  if (status === 429) return classifyQuota(text, message);
  if (status === 503 || status === 529) return { kind: 'overloaded', ...retryDelay(text) };
  return { kind: status >= 499 ? 'server' : 'other' };
}

function statusIn(text: string): number | undefined {
  return (
    findNumber(text, /(?:^\[?|\b(?:code|status|status_?code|HTTP|error)\W{1,4})(?=[45]\d\d\b)#/) ??
    Object.entries(STATUS_NAMES).find(([name]) => new RegExp(`\\b${name}\\b`).test(text))?.[1]
  );
}

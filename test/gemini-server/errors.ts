import type { Quota } from '../../src/core/types/failure';
import type { Tier } from '../../src/core/types/settings';
import type { HttpError } from './types';

const RPC = 'type.googleapis.com/google.rpc.';

export function apiError(code: number, status: string, message: string, details?: object[]): HttpError {
  return { status: code, body: { error: { code, message, status, details } } };
}

export function invalid(message: string): HttpError {
  return apiError(400, 'INVALID_ARGUMENT', message);
}

export function overflow(tokens: number, limit: number): HttpError {
  return invalid(
    `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`,
  );
}

export function payloadTooLarge(limitBytes: number): HttpError {
  return invalid(`Request payload size exceeds the limit: ${limitBytes} bytes.`);
}

export function outputLimit(asked: number, most: number): HttpError {
  return invalid(
    `Unable to submit request because it has a maxOutputTokens value of ${asked} but the supported range is from 1 (inclusive) to ${most + 1} (exclusive). Update the value and try again.`,
  );
}

/** Like Google's, it does not tell the size of the request, and hints a short delay even for a daily quota. */
export function quotaExceeded(
  model: string,
  quotas: Required<Quota>[],
  seconds: number,
  tier: Tier = 'free',
): HttpError {
  const violations = quotas.map(({ metric, per, limit }) => {
    const period = per === 'day' ? 'Day' : 'Minute';
    const [infix, suffix] = tier === 'free' ? ['', '-FreeTier'] : ['PaidTier', ''];
    return {
      quotaMetric: `generativelanguage.googleapis.com/generate_content_${tier}_tier_${metric === 'tokens' ? 'input_token_count' : 'requests'}`,
      quotaId:
        metric === 'tokens'
          ? `GenerateContent${infix}InputTokensPerModelPer${period}${suffix}`
          : `Generate${infix}RequestsPer${period}PerProjectPerModel${suffix}`,
      quotaDimensions: { location: 'global', model },
      ...(limit > 0 && { quotaValue: String(limit) }),
    };
  });
  const message = [
    'You exceeded your current quota, please check your plan and billing details. For more information on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits.',
    ...violations.map(
      ({ quotaMetric, quotaValue }) =>
        `* Quota exceeded for metric: ${quotaMetric}, limit: ${quotaValue ?? 0}, model: ${model}`,
    ),
    `Please retry in ${seconds}s.`,
  ].join('\n');
  return apiError(429, 'RESOURCE_EXHAUSTED', message, [
    { '@type': `${RPC}QuotaFailure`, violations },
    { '@type': `${RPC}RetryInfo`, retryDelay: `${Math.floor(seconds)}s` },
  ]);
}

interface Subject {
  model: string;
  tokens: number;
  bytes: number;
  version?: string;
}

/** The errors that can be asked for by name. Their wordings are those of the real service. */
export const ERRORS = {
  overflow: ({ tokens }) => overflow(tokens, Math.floor(tokens / 2)),
  overflowWithoutNumbers: () =>
    invalid('The input token count exceeds the maximum number of tokens allowed.'),
  tokenQuota: ({ model }) => quotaExceeded(model, [{ metric: 'tokens', per: 'minute', limit: 250_000 }], 1),
  rateLimit: ({ model }) => quotaExceeded(model, [{ metric: 'requests', per: 'minute', limit: 5 }], 1),
  bare429: () => apiError(429, 'RESOURCE_EXHAUSTED', 'Resource has been exhausted (e.g. check quota).'),
  dailyQuota: ({ model }) => quotaExceeded(model, [{ metric: 'requests', per: 'day', limit: 20 }], 5),
  noQuota: ({ model }) =>
    quotaExceeded(
      model,
      [
        { metric: 'requests', per: 'minute', limit: 0 },
        { metric: 'tokens', per: 'minute', limit: 0 },
      ],
      11,
    ),
  modelNotFound: ({ model, version = 'v1beta' }) =>
    apiError(
      404,
      'NOT_FOUND',
      `models/${model} is not found for API version ${version}, or is not supported for generateContent.`,
    ),
  overloaded: () => apiError(503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.'),
  server: () => apiError(500, 'INTERNAL', 'Internal error encountered.'),
  outputLimit: () => outputLimit(65_536, 8192),
  badConfig: () => invalid('Thinking level is not supported for this model.'),
  badHistory: () =>
    invalid(
      'Please ensure that function call turn comes immediately after a user turn or after a function response turn.',
    ),
  badImage: () => invalid('Provided image is not valid.'),
  badSignature: () => invalid('Corrupted thought signature.'),
  payloadTooLarge: ({ bytes }) => payloadTooLarge(Math.floor(bytes / 2)),
  invalidKey: () =>
    apiError(400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.', [
      { '@type': `${RPC}ErrorInfo`, reason: 'API_KEY_INVALID', domain: 'googleapis.com' },
    ]),
  unauthenticated: () =>
    apiError(
      401,
      'UNAUTHENTICATED',
      'Request had invalid authentication credentials. Expected OAuth 2 access token.',
    ),
  permission: () => apiError(403, 'PERMISSION_DENIED', 'The caller does not have permission'),
  billing: () => apiError(402, 'RESOURCE_EXHAUSTED', 'Your prepayment credits are depleted.'),
  region: () => apiError(400, 'FAILED_PRECONDITION', 'User location is not supported for the API use.'),
  opaque: () => invalid('Request contains an invalid argument.'),
} satisfies Record<string, (request: Subject) => HttpError>;

export type ErrorName = keyof typeof ERRORS;

export function isErrorName(fault: unknown): fault is ErrorName {
  return typeof fault === 'string' && fault in ERRORS;
}

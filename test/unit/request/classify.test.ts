import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import {
  classifyError,
  extractTokenInfo,
  isTokenLimitExceededError,
} from '../../../src/core/request/classify';
import { ErrorReport } from '../../../src/core/request/error-report';
import { quotaExceeded } from '../../gemini-server/errors';

const causeOf = (error, status?) => {
  const { message, status: code, ...cause } = classifyError(error, status);
  return cause;
};
const bodyOf = (message, code = 400) => ({ error: { code, message } });
const overflow = (tokens, limit) =>
  `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`;

const WRAPPERS = [
  (inner) => [inner],
  (inner) => JSON.stringify(inner),
  (inner) => JSON.stringify(inner, null, 2),
  (inner) => ({ error: { message: JSON.stringify(inner), code: 500, status: 'Internal Server Error' } }),
  (inner) => new Error(`got status: 400 Bad Request. ${JSON.stringify(inner)}`),
  (inner) => ({ response: { data: inner }, config: { data: 'Why is my API key not valid?' } }),
];
const wrapped = (error, layers) =>
  layers.reduce((inner, wrap) => wrap(inner instanceof Error ? inner.message : inner), error);
const layers = fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 4 });

describe('classifying an overflow', () => {
  for (const [words, tokens, limit] of [
    [overflow(5911388, 1048576), 5911388, 1048576],
    ['The input token count exceeds the maximum number of tokens allowed 1048576.', undefined, 1048576],
    ['Input is too long to process. Tokens used: 5,911,388 / 1,048,576 (564%)', 5911388, 1048576],
    [
      'Unable to submit request because the input token count is 135538 but model only supports up to 131072.',
      135538,
      131072,
    ],
    ['prompt is too long: 210194 tokens > 200000 maximum', 210194, 200000],
    ['prompt token count of 99000 exceeds the limit of 64000', 99000, 64000],
    [
      "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens (8600 in the messages).",
      9000,
      8192,
    ],
    ["This model's maximum prompt length is 131072 but the request contains 537812 tokens.", 537812, 131072],
    ['input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000', 188240, 200000],
    ["The input (265330 tokens) is longer than the model's context length (262144 tokens).", 265330, 262144],
    [
      'Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 300500 tokens.',
      300500,
      272000,
    ],
    ['Context length 5000 exceeds maximum 4096 tokens', 5000, 4096],
    ['Prompt contains 40000 tokens, too large for model with 32768 maximum context length', 40000, 32768],
    [
      'The input token count (1,200,293) plus max_output_tokens (65,536) exceeds the context window of 1,048,576.',
      1200293,
      1048576,
    ],
    ['Input is 150000 tokens long, but the model accepts at most 131072.', 150000, 131072],
    ['`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs` tokens', 5000, 4096],
    ['Request too large for model. Max size: 8000 tokens.', undefined, 8000],
    [`${overflow(9000, 4000)} See https://ai.google.dev/gemini-api/docs/rate-limits`, 9000, 4000],
    ['Token limit exceeded: 70000 tokens', 70000, undefined],
    ['400 Context length exceeded', undefined, undefined],
    ['Token count for model gemini-2.5-pro exceeds the maximum of 65536', undefined, 65536],
    ['Input token count must be less than 131072, got 200000.', 200000, 131072],
    ['Input has 200000 tokens; this model accepts 131072.', 200000, 131072],
    ['Input length 200000 exceeds maximum 131072', 200000, 131072],
    ['token count too high: 200000 (max 131072)', 200000, 131072],
    ['max input tokens: 131072, received: 200000', 200000, 131072],
    ['Input tokens plus thinking budget exceed the context window (65536 tokens).', undefined, 65536],
    ['Too much input: 300000 tokens were sent and 262144 are allowed.', 300000, 262144],
    ['Number of tokens in the request: 300000. Maximum allowed: 262144.', 300000, 262144],
    ['2026/12/31 10:00:00 Error 413: too many input tokens', undefined, undefined],
    ['The input token count exceeds the maximum number of tokens allowed (0).', undefined, undefined],
  ] as const) {
    it(`reads "${words}"`, () => {
      const sizes = { ...(tokens && { tokens }), ...(limit && { limit }) };
      for (const error of [words, bodyOf(words)])
        assert.deepEqual(causeOf(error), { kind: 'overflow', ...sizes });
    });
  }

  it('reads figures and codes that stand beside the message', () => {
    const error = {
      message: 'Too much.',
      type: 'exceed_context_size_error',
      n_prompt_tokens: 900,
      n_ctx: 512,
    };
    assert.deepEqual(extractTokenInfo({ error }), { current: 900, max: 512 });
  });

  it('gives no figures where there are none, or for another failure', () => {
    assert.equal(isTokenLimitExceededError('Message exceeds token limit.'), true);
    assert.equal(extractTokenInfo('Message exceeds token limit.'), undefined);
    assert.equal(extractTokenInfo('Request payload size exceeds the limit: 1048576 bytes.'), undefined);
  });

  it('finds the same figures and sentence under any wrapping', () => {
    const size = fc.integer({ min: 1000, max: 50_000_000 });
    const property = fc.property(size, size, layers, (limit, excess, wraps) => {
      const message = overflow(limit + excess, limit);
      const error = wrapped(bodyOf(message), wraps);
      assert.deepEqual(extractTokenInfo(error), { current: limit + excess, max: limit });
      assert.equal(classifyError(error).message, message);
    });
    return fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('reads causes, cycles, Python reprs, escapes and cut JSON', () => {
    const cycle = { detail: overflow(9000, 4000) };
    cycle.self = cycle;
    for (const error of [
      new Error('Request failed', { cause: new AggregateError([new Error(overflow(9000, 4000))]) }),
      cycle,
      `400 INVALID_ARGUMENT. {'error': {'code': 400, 'message': '${overflow(9000, 4000)}', 'status': 'X'}}`,
      String.raw`{"message":"prompt is too long: 9000 tokens \u003e 4000 maximum"}`,
      JSON.stringify(bodyOf(JSON.stringify(bodyOf(overflow(9000, 4000))))).slice(0, -9),
      `429 Every account failed. Last error: ${JSON.stringify(bodyOf(overflow(9000, 4000)))}`,
    ])
      assert.deepEqual(extractTokenInfo(error), { current: 9000, max: 4000 });
  });
});

describe('classifying what is not an overflow', () => {
  const address = { kind: 'endpoint', cause: 'address' };
  const refused = (field) => ({ kind: 'badConfig', field });

  for (const [words, cause, status] of [
    [
      'Request payload size exceeds the limit: 20971520 bytes.',
      { kind: 'payloadTooLarge', limitBytes: 20971520 },
    ],
    ['The image exceeds the maximum size of 7 MiB.', { kind: 'payloadTooLarge' }],
    [
      'The document contains 1200 pages which exceeds the supported page limit of 1000.',
      { kind: 'payloadTooLarge' },
    ],
    ['<html><title>413 Request Entity Too Large</title></html>', { kind: 'payloadTooLarge' }],
    ['', { kind: 'payloadTooLarge' }, 413],
    [
      'It has a maxOutputTokens value of 70000 but the supported range is from 1 (inclusive) to 8193 (exclusive).',
      { kind: 'outputLimit', tokens: 70000, limit: 8192 },
    ],
    [
      'max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens',
      { kind: 'outputLimit', tokens: 100000, limit: 64000 },
    ],
    ['The response exceeded the output token limit.', { kind: 'outputLimit' }],
    [
      'The thinking budget (52428) exceeds the maximum of 24576 tokens.',
      { kind: 'badConfig', field: 'thinking' },
    ],
    ['Thinking level MINIMAL is not supported for this model.', { kind: 'badConfig', field: 'thinking' }],
    ['Too many tokens, please wait before trying again.', { kind: 'rateLimit' }],
    [
      'This would exceed the rate limit of 40,000 input tokens per minute.',
      { kind: 'rateLimit', quota: { metric: 'tokens', per: 'minute', limit: 40000 } },
    ],
    ['This would exceed the rate limit of 8,000 output tokens per minute.', { kind: 'rateLimit' }],
    [
      'Request too large on tokens per min (TPM): Limit 30000, Requested 90000. Try again in 1m2.5s.',
      {
        kind: 'rateLimit',
        quota: { metric: 'tokens', per: 'minute', limit: 30000 },
        tokens: 90000,
        retryAfterMs: 62500,
      },
    ],
    [
      'Quota exceeded for aiplatform.googleapis.com/generate_content_input_tokens_per_minute_per_base_model',
      { kind: 'rateLimit', quota: { metric: 'tokens', per: 'minute' } },
    ],
    ['Rate limit reached. Please try again in 250ms.', { kind: 'rateLimit', retryAfterMs: 250 }],
    ['Your quota will reset after 2h30m.', { kind: 'dailyQuota', retryAfterMs: 9_000_000 }],
    ['Daily token limit exceeded.', { kind: 'dailyQuota', quota: { metric: 'tokens', per: 'day' } }],
    ["This model doesn't have a free quota tier.", { kind: 'noQuota' }, 429],
    [
      'The answer candidate length exceeds the maximum token limit of 65536.',
      { kind: 'outputLimit', limit: 65536 },
    ],
    ['Slow down.', { kind: 'rateLimit' }, 429],
    ['Resource exhausted. Please try again later.', { kind: 'overloaded' }, 429],
    ['This model is currently experiencing high demand.', { kind: 'overloaded' }],
    ['', { kind: 'overloaded' }, 503],
    ['Your prepayment credits are depleted.', { kind: 'billing' }, 429],
    ['Your project has exceeded its monthly spending cap.', { kind: 'billing' }, 429],
    ['This API method requires billing to be enabled.', { kind: 'billing' }, 403],
    ['', { kind: 'billing' }, 402],
    ['Your API key was reported as leaked. Please use another API key.', { kind: 'auth' }, 403],
    ['', { kind: 'auth' }, 401],
    ['The API requires a quota project, which is not set by default.', { kind: 'permission' }, 403],
    ['Request had insufficient authentication scopes.', { kind: 'permission' }, 403],
    ['', { kind: 'permission' }, 403],
    ['User location is not supported for the API use.', { kind: 'region' }, 400],
    ['This model models/gemini-2.0-flash is no longer available.', { kind: 'modelNotFound' }],
    ['Requested entity was not found.', { kind: 'modelNotFound' }, 404],
    ['<html><title>Not Found</title></html>', address, 404],
    ['<html><title>Oops</title>See our daily quota</html>', address, 404],
    ['Thinking is not enabled for api version v1.', refused('thinking'), 500],
    ['', address, 404],
    ['404 page not found', address, 404],
    ['Cannot POST /v1/models/gemini-3.8-flash:streamGenerateContent', address, 404],
    ['Route POST:/api/v1beta/models/gemini-3.8-flash:streamGenerateContent not found', address, 404],
    ['Invalid URL (POST /v1beta/v1/models/gemini-3.8-flash:streamGenerateContent)', address, 404],
    ['Method Not Allowed', address, 405],
    ['self-signed certificate in certificate chain', { kind: 'endpoint', cause: 'certificate' }],
    ['UNABLE_TO_GET_ISSUER_CERT_LOCALLY', { kind: 'endpoint', cause: 'certificate' }],
    ['CERT_HAS_EXPIRED', { kind: 'endpoint', cause: 'certificate' }],
    ['Proxy response (407) !== 200 when HTTP Tunneling', { kind: 'endpoint', cause: 'proxy' }],
    ['Developer instruction is not enabled for models/gemma-3-27b-it', refused('system'), 400],
    [
      'Invalid JSON payload received. Unknown name "systemInstruction": Cannot find field.',
      refused('system'),
      400,
    ],
    [
      'Function calling is not enabled for api version v1. Use api version v1beta instead.',
      refused('tools'),
      400,
    ],
    [`Unknown name "parametersJsonSchema" at 'tools[0].function_declarations[0]'`, refused('tools'), 400],
    [`Unknown name "thinkingConfig" at 'generation_config': Cannot find field.`, refused('thinking'), 400],
    [`Unknown name "id" at 'contents[1].parts[0].function_call'`, { kind: 'badHistory' }, 400],
    ['Provided image is not valid.', { kind: 'badMedia' }, 400],
    ['Unable to process input image. Please retry or report.', { kind: 'badMedia' }, 400],
    ['Unsupported MIME type: image/bmp', { kind: 'badMedia' }, 400],
    ['The document has no pages.', { kind: 'badMedia' }, 400],
    ['Image input modality is not enabled for models/gemma-3-1b-it', { kind: 'badMedia' }, 400],
    ['Context length exceeded. Reason: Function call is missing a thought_signature', { kind: 'badHistory' }],
    ['* GenerateContentRequest.contents[3].parts: contents.parts must not be empty.', { kind: 'badHistory' }],
    ['context deadline exceeded', { kind: 'server' }],
    ['Time to first token exceeded 60s', { kind: 'server' }, 504],
    ['Too many tokens.', { kind: 'rateLimit' }, 429],
    ['Token limit exceeded. Try again in 20s.', { kind: 'rateLimit', retryAfterMs: 20_000 }, 429],
    ['Too many tokens are being processed.', { kind: 'overloaded' }, 503],
    ['Lightning dunning decision is deny for project: projects/1', { kind: 'billing' }, 403],
    ['The model gemini-2.0-flash is no longer supported.', { kind: 'modelNotFound' }, 400],
    ['Deadline expired before operation could complete. DEADLINE_EXCEEDED', { kind: 'server' }],
    ['<html><body>Bad Gateway</body></html>', { kind: 'server' }, 502],
    ['', { kind: 'network' }, 408],
    ['getaddrinfo ENOTFOUND example.invalid', address],
    ['getaddrinfo EAI_AGAIN example.invalid', { kind: 'network' }],
    ['Cached content is too small. total_token_count=10, min_total_token_count=4096', { kind: 'other' }, 400],
    ['Maximum call stack size exceeded', { kind: 'other' }],
    ['Unexpected token < in JSON at position 0', { kind: 'other' }],
  ] as const) {
    it(`reads ${status ?? ''} "${words}" as ${cause.kind}`, () => {
      assert.deepEqual(causeOf(words, status), cause);
      assert.deepEqual(causeOf(JSON.stringify({ error: { message: words } }), status), cause);
    });
  }
});

describe('classifying a quota', () => {
  const perMinute = { metric: 'requests', per: 'minute', limit: 5 };
  const tokens = { metric: 'tokens', per: 'minute', limit: 250_000 };
  const perDay = { metric: 'requests', per: 'day', limit: 20 };
  const none = { metric: 'tokens', per: 'day', limit: 0 };

  it('picks the violation that matters and keeps the others, in any order and wrapping', () => {
    const ranked = [none, perDay, tokens, perMinute];
    const some = fc.shuffledSubarray(ranked, { minLength: 1 });
    const property = fc.property(some, fc.constantFrom('free', 'paid'), layers, (quotas, tier, wraps) => {
      const [quota, ...otherQuotas] = ranked.filter((candidate) => quotas.includes(candidate));
      const others = otherQuotas.length > 0 && { otherQuotas };
      const kind = quota === none ? 'noQuota' : quota === perDay ? 'dailyQuota' : 'rateLimit';
      const error = wrapped(quotaExceeded('gemini-3.8-flash', quotas, 21.5, tier).body, wraps);
      assert.deepEqual(causeOf(error), { kind, quota, ...others, tier, retryAfterMs: 21_500 });
    });
    return fc.assert(property, { seed: 2, numRuns: 200 });
  });

  it('keeps the tighter of two quotas of one kind', () => {
    const quotas = [{ ...tokens, limit: 1_000_000 }, perDay, tokens, { ...perDay, limit: 500 }];
    const { quota, otherQuotas } = classifyError(quotaExceeded('m', quotas, 3).body);
    assert.deepEqual([quota, otherQuotas], [perDay, [tokens]]);
  });

  it('reads the sentence alone, and guesses no period for requests', () => {
    const sentence = (quota) => quotaExceeded('m', [quota], 3).body.error.message;
    assert.deepEqual(classifyError(sentence(tokens)).quota, tokens);
    assert.equal(classifyError(sentence(perDay)).quota, undefined);
    assert.equal(classifyError(sentence(none)).kind, 'noQuota');
  });

  it('reads details printed as a protocol buffer', () => {
    const text = `429 Quota. [violations {\n quota_id: "InputTokensPerModelPerMinute"\n quota_dimensions {\n key: "model"\n }\n quota_value: 250000\n}\n, retry_delay {\n seconds: 7\n}]`;
    assert.deepEqual(causeOf(text), { kind: 'rateLimit', quota: tokens, retryAfterMs: 7000 });
  });

  it('never takes a cut quota error for an overflow', () => {
    const text = JSON.stringify(quotaExceeded('m', [tokens], 3).body);
    for (let end = 0; end < text.length; end += 7)
      assert.equal(isTokenLimitExceededError(text.slice(0, end)), false);
  });
});

describe("a failure's message", () => {
  it('is the innermost sentence, with its own quotes', () => {
    const message = 'Unknown name "foo" at \'contents[0]\': Cannot find field.';
    assert.equal(classifyError(JSON.stringify(bodyOf(JSON.stringify(bodyOf(message))))).message, message);
    assert.equal(
      classifyError(new TypeError('fetch failed', { cause: new Error('reset') })).message,
      'reset',
    );
    assert.equal(classifyError({ error: 'Gone.' }).message, 'Gone.');
  });

  it('hides a short key without breaking the words that contain it', () => {
    const { kind, message } = classifyError(
      new ErrorReport('Message exceeds token limit for k.', 400, ['k']),
    );
    assert.deepEqual([kind, message], ['overflow', 'Message exceeds token limit for [hidden].']);
  });

  it('holds no markup, control character or Google credential', () => {
    assert.equal(classifyError('<html><body><h1>Bad</h1>\u001b\nGateway</body>').message, 'Bad Gateway');
    assert.equal(classifyError(`Bad key AIza${'x'.repeat(35)}`).message, 'Bad key [hidden]');
  });
});

describe('classifying hostile input', () => {
  const check = (error) => {
    const failure = classifyError(error);
    assert.ok(failure.message.length <= 601);
    for (const value of Object.values(failure))
      if (typeof value === 'number') assert.ok(Number.isFinite(value) && value >= 0);
  };
  const words = [
    'message":"',
    'quotaId: "',
    'retry in ',
    'tokens ',
    'exceeds ',
    'limit ',
    'model ',
    '1,',
    '9',
    '\\',
    '{',
    '"',
    '<',
    ' ',
    '\n',
  ];

  it('gives a bounded failure for any value', () => {
    const soup = fc.array(fc.constantFrom(...words), { size: 'large' }).map((pieces) => pieces.join(''));
    const anything = fc.anything({
      withBigInt: true,
      withMap: true,
      withNullPrototype: true,
      withTypedArray: true,
    });
    return fc.assert(fc.property(fc.oneof(soup, anything), check), { seed: 3, numRuns: 500 });
  });

  it('survives huge, deep and throwing values', () => {
    for (const word of words) check(`quota tokens exceed ${word.repeat(1_000_000)}`);
    check(Array.from({ length: 100_000 }).reduce((cause) => ({ cause }), {}));
    check(Array(200_000).fill('x'.repeat(100_000)));
    check(new Proxy({}, { ownKeys: () => assert.fail('unreadable') }));
    assert.equal(isTokenLimitExceededError(`${'x '.repeat(5_000_000)}${overflow(9000, 4000)}`), true);
  });
});

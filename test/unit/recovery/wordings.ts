/**
 * Errors as Vertex AI, proxies and their users' languages might put them. The wordings were written and
 * labelled by a model, after the manner of each source; none is a recording.
 */

type Overflow = [status: number | undefined, error: unknown, tokens?: number, limit?: number];
type Other = [status: number | undefined, error: unknown, kind: string];

const openRouter = (code: number, raw: unknown) => ({
  error: {
    message: 'Provider returned error',
    code,
    metadata: { raw: JSON.stringify(raw), provider_name: 'Google' },
  },
});
const google = (code: number, message: string) => ({ error: { code, message } });

export const OVERFLOWS: Overflow[] = [
  [
    400,
    'Unable to submit request because it has 1300000 input tokens, but the model supports up to 1048576. Reduce the input and try again.',
    1300000,
    1048576,
  ],
  [400, 'The total number of tokens (input + output) cannot exceed 32768. Found 40211.', 40211, 32768],
  [
    400,
    'Unable to submit request because the combined size of text and media is 1,210,400 tokens, which is over the 1,048,576 allowed.',
    1210400,
    1048576,
  ],
  [
    400,
    'The cached content plus the request come to 2100000 tokens, surpassing the window of 1048576.',
    2100000,
    1048576,
  ],
  [
    400,
    'litellm.ContextWindowExceededError: litellm.BadRequestError: VertexAIException - prompt too big\nmodel=gemini-3.8-flash. context_window_fallbacks=None. fallbacks=None.',
  ],
  [
    400,
    'litellm._pre_call_checks: Context Window exceeded for given call. No models have context window large enough for this call.\nModel=gemini-3.8-flash, Max Input Tokens=1048576, Got=1250331',
    1250331,
    1048576,
  ],
  [
    400,
    'This endpoint\'s maximum context length is 1048576 tokens. However, you requested about 1302211 tokens (1236675 of text input, 65536 in the output). Please reduce the length of either one, or use the "middle-out" transform.',
    1302211,
    1048576,
  ],
  [
    400,
    openRouter(400, google(400, 'Input of 1400000 tokens is above what the model can take (1048576).')),
    1400000,
    1048576,
  ],
  [
    400,
    {
      error: {
        message: 'Request rejected',
        code: 'context_too_long',
        details: { input_tokens: 300123, max_input_tokens: 262144 },
      },
    },
    300123,
    262144,
  ],
  [
    400,
    {
      error: {
        message: 'Invalid request',
        reason: 'INPUT_TOKEN_LIMIT',
        metadata: { inputTokenCount: '1200000', inputTokenLimit: '1048576' },
      },
    },
    1200000,
    1048576,
  ],
  [
    422,
    {
      detail: [
        {
          loc: ['body', 'contents'],
          msg: 'prompt must have at most 131072 tokens, got 150000',
          type: 'value_error',
        },
      ],
    },
    150000,
    131072,
  ],
  [
    500,
    {
      errors: [
        {
          code: 5021,
          message:
            'The estimated number of input and maximum output tokens (140000) exceeded this model context window limit (128000).',
        },
      ],
    },
    140000,
    128000,
  ],
  [413, 'Prompt tokens limit exceeded: 240000 > 200000', 240000, 200000],
  [400, 'Context window is full. Start a new conversation or remove earlier messages.'],
  [400, 'This conversation is too lengthy for the selected model.'],
  [
    400,
    'The decoder prompt (length 140000) is longer than the maximum model length of 131072.',
    140000,
    131072,
  ],
  [
    400,
    'Trying to keep the first 9100 tokens when context overflows. The model is loaded with context length of only 8192 tokens.',
    9100,
    8192,
  ],
  [400, 'The prompt is 12000 tokens over the limit.'],
  [
    400,
    'Your request is 1300000 tokens, which exceeds the 1048576-token context window. Please try again in a new chat; this does not count toward your quota.',
    1300000,
    1048576,
  ],
  [400, 'The request exceeds the context window of 128000 by 12000 tokens.', undefined, 128000],
  [400, 'Input of 300000 tokens with max_tokens=8192 exceeds the context window of 262144.', 300000, 262144],
  [undefined, 'MAX_CONTEXT_REACHED'],
  [
    400,
    'La cantidad de tokens de entrada (1.200.293) supera el máximo permitido (1.048.576).',
    1200293,
    1048576,
  ],
  [
    400,
    "Le nombre de jetons d'entrée (1 200 293) dépasse la limite autorisée de 1 048 576.",
    1200293,
    1048576,
  ],
  [
    400,
    'Die Eingabe überschreitet die maximale Kontextlänge von 131.072 Token (gesendet: 150.000).',
    150000,
    131072,
  ],
  [400, 'O prompt é muito longo para este modelo.'],
  [400, 'Il numero di token in ingresso supera il limite del modello.'],
  [400, 'Превышена максимальная длина контекста: 200000 токенов при лимите 131072.', 200000, 131072],
  [
    400,
    '输入的token数量(1200293)超过了模型允许的最大值(1048576) (request id: 20261231130011123456789)',
    1200293,
    1048576,
  ],
  [400, { code: 1261, msg: '上下文过长，请缩短后重试' }],
  [400, '入力トークン数（1200293）が上限（1048576）を超えています。', 1200293, 1048576],
  [400, '입력 토큰 수(1200293)가 허용된 최대 토큰 수(1048576)를 초과했습니다.', 1200293, 1048576],
  [
    400,
    'Input token count (including system instruction and tools) is 1,090,000; the model allows no more than 1,048,576.',
    1090000,
    1048576,
  ],
  [400, "Your chat history no longer fits in the model's context. Please clear some messages."],
  [400, 'Sequence length 150000 exceeds the supported maximum of 131072.', 150000, 131072],
  [400, 'Requested tokens (40000) exceed context window of 32768', 40000, 32768],
  [
    400,
    'The message you submitted was too long, please reload the conversation and submit something shorter.',
  ],
  [400, 'You have hit the maximum context for this conversation.'],
  [
    400,
    'Please use a shorter prompt: 210000 tokens were provided, while only 200000 are supported.',
    210000,
    200000,
  ],
  [400, 'Total message token length exceed model limit (262144 tokens).', undefined, 262144],
  [400, 'Maximum context length exceeded for gemini-4-neon'],
  [400, 'El contexto es demasiado largo: 300000 tokens, máximo 262144.', 300000, 262144],
  [400, '请求的上下文长度超出模型限制，最大 131072，实际 180000', 180000, 131072],
  [400, 'プロンプトが長すぎます。'],
  [400, 'Liczba tokenów wejściowych (1200293) przekracza limit (1048576).', 1200293, 1048576],
  [400, 'This model has a 128k context window and your prompt needs 150k tokens.', 150000, 128000],
];

/** These speak of tokens, limits or sizes, and no compression would cure them. */
export const LOOK_ALIKES: Other[] = [
  [
    429,
    'litellm.RateLimitError: Crossed TPM / RPM / Max Parallel Request Limit. current tpm: 260000, tpm limit: 250000',
    'rateLimit',
  ],
  [
    400,
    'ExceededTokenBudget: this key has used 5200000 tokens, more than its budget of 5000000 tokens.',
    'billing',
  ],
  [400, 'Budget has been exceeded! Current cost: 10.02, Max budget: 10.0', 'billing'],
  [
    402,
    'This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford 1200.',
    'billing',
  ],
  [402, 'Prompt tokens limit exceeded: 24000 > 9000. To increase, add more credits.', 'billing'],
  [400, 'Weekly token limit exceeded: 5100000 input tokens used of 5000000.', 'rateLimit'],
  [429, 'Input tokens exceed the allowance for a 60s window: 300000 > 250000', 'rateLimit'],
  [429, 'Too many concurrent requests with long context length.', 'rateLimit'],
  [401, 'Token exceeds the maximum age of 3600 seconds.', 'auth'],
  [403, 'The session token is longer than allowed.', 'permission'],
  [431, 'Request header too large: token exceeds 8192 characters', 'other'],
  [400, 'The number of stop tokens exceeds the maximum of 5.', 'other'],
  [400, 'The cached content has 1200 input tokens, which is less than the minimum of 4096 tokens.', 'other'],
  [
    400,
    'The input token count is 900, but the minimum for explicit caching is 4096 and the maximum is 1048576.',
    'other',
  ],
  [
    400,
    "Invalid 'tools[0].function.name': string too long. Expected a string with maximum length 64.",
    'other',
  ],
  [400, 'The reasoning token budget of 50000 exceeds the maximum of 32768 for this context.', 'badConfig'],
  [400, 'max_output_tokens (100000) exceeds the limit of 65536 tokens, whatever the prompt.', 'outputLimit'],
  [500, 'Could not look up the maximum context length of model gemini-helium.', 'server'],
  [504, 'Timeout: processing the prompt took longer than the context deadline of 60s.', 'server'],
  [499, 'context canceled', 'server'],
  [
    400,
    {
      error: { message: 'Unknown field.' },
      request: { contents: [{ parts: [{ text: 'Why is my prompt too long?' }] }] },
    },
    'other',
  ],
  [
    422,
    { detail: [{ msg: 'Field required', input: { text: 'The input token count exceeds the maximum' } }] },
    'other',
  ],
  [429, openRouter(429, google(429, 'gemini-3.8-flash is temporarily rate-limited upstream.')), 'rateLimit'],
  [429, 'Se superó el límite de 250.000 tokens de entrada por minuto.', 'rateLimit'],
  [400, 'Limite quotidienne de jetons dépassée.', 'dailyQuota'],
  [400, 'Die maximale Anzahl der Ausgabe-Token wurde überschritten.', 'outputLimit'],
  [400, '每分钟输入token数超过限制', 'rateLimit'],
  [403, '令牌额度已用尽，输入token超过剩余额度', 'billing'],
  [401, 'トークンの有効期限を超えています。', 'auth'],
  [400, '이미지 파일 크기가 최대 20MB를 초과했습니다.', 'payloadTooLarge'],
  [504, 'Превышено время ожидания при обработке контекста.', 'server'],
  [400, 'The input audio length exceeds the maximum of 9.5 hours.', 'other'],
  [400, 'The video is too long. The maximum input length is 3600 seconds.', 'other'],
  [400, 'Input array length exceeds the maximum of 250 items.', 'other'],
  [400, 'The number of function declarations in the request (600) exceeds the limit of 512.', 'other'],
  [429, 'Your input tokens are above the limit of your plan for this hour.', 'rateLimit'],
  [
    400,
    'Invalid JSON payload received. Unexpected token at input position 120000, expected at most 2 values.',
    'other',
  ],
  [500, 'CUDA out of memory while processing a prompt of 90000 tokens.', 'server'],
  [400, 'The prompt was blocked by the content filter (1200 input tokens).', 'other'],
  [400, 'logprobs: the number of top tokens must not exceed 20.', 'other'],
  [429, '当前分组上游负载已饱和，请稍后再试', 'rateLimit'],
  [400, 'The cached content has expired. It held 900000 tokens of context.', 'other'],
  [
    403,
    'Your plan allows a context window of at most 32000 tokens only with a verified account.',
    'permission',
  ],
];

import type { FailureKind } from '../types';

/**
 * Causes that Google and the gateways in front of it state only in words. Each pattern stands under a message that
 * users have reported. The first match wins.
 */
export const MESSAGES: [FailureKind, RegExp][] = [
  // "Corrupted thought signature."
  ['badHistory', /thought.?signature/i],
  // "Please ensure that function call turn comes immediately after a user turn"
  ['badHistory', /function.?(?:call|response)(?: turn| part|\.name|')|`tool_(?:use|result)`|tool_call_id/i],
  // "Requests ending with a model turn are not supported", "Please use a valid role: user, model."
  [
    'badHistory',
    /(?:end(?:s|ing)?|begins?) with a (?:model|user) (?:turn|role)|alternate between|valid role/i,
  ],
  // "contents.parts must not be empty.", "Unable to submit request because it must have a text parameter."
  [
    'badHistory',
    /must not be empty|contents is not specified|one parts field|text param|parts\[\d+\]\.data/i,
  ],

  // "Your prepayment credits are depleted.", "Your project has exceeded its monthly spending cap."
  ['billing', /prepay|dunning|spend(?:ing)? cap|credit balance|insufficient.(?:quota|credit|balance)/i],
  // "This API method requires billing to be enabled." An ordinary quota error speaks of billing too.
  ['billing', /billing to be enabled|billing account.{0,60}(?:disabled|closed)|free tier is not available/i],
  // "Budget has been exceeded!"
  ['billing', /budget has been exceeded/i],
  // "User location is not supported for the API use."
  ['region', /(?:location|territory) (?:is )?not supported|not available in your (?:country|region)/i],
  // "Permission denied on resource project", "Request had insufficient authentication scopes."
  ['permission', /permission.{0,80}denied|not have permission|authentication scopes|quota project/i],
  // "API key not valid.", "Your API key was reported as leaked.", "Incorrect API key provided"
  ['auth', /api.?key[^.\n]{0,30}(?:not valid|expired|leaked|not found)|(?:invalid|incorrect) api.?key/i],
  // "Could not load the default credentials.", "Method doesn't allow unregistered callers"
  ['auth', /default credentials|invalid_(?:grant|rapt|client)|unregistered callers/i],

  // "The model is overloaded.", "Resource exhausted. Please try again later." (Vertex AI's shared pool)
  [
    'overloaded',
    /overloaded|high demand|no capacity|resource exhausted\. please try again|service is .{0,12}unavailable/i,
  ],
  // "Request too large for gpt-4o on tokens per min", "Too many tokens, please wait before trying again."
  [
    'rateLimit',
    /quota|rate.?limit|resource has been exhausted|too many requests|per.?(?:min|day)|daily|please wait/i,
  ],

  // "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
  ['overflow', /(?:token count|(?:input|prompt) tokens)[^\n]{0,60}(?:exceed|only supports)/i],
  // "Your input exceeds the context window of this model.", "Input length (9) exceeds model's maximum context length"
  [
    'overflow',
    /(?:exceed|(?:longer|greater) than|too large for)[^\n]{0,60}context (?:window|length|size|limit)/i,
  ],
  // "context_length_exceeded", "This model's maximum context length is 128000 tokens."
  [
    'overflow',
    /context.?(?:window|length).?exceed|exceed_context|maximum (?:context|prompt) length (?:is|of) \d/i,
  ],
  // "prompt is too long", "Please reduce the length of the messages", "Range of input length should be [1, 129024]"
  ['overflow', /(?:input|prompt) (?:is )?too long|reduce the length of the|range of input length/i],
  // "Request too large for gpt-4o model. Max size: 8000 tokens.", "`inputs` tokens + `max_new_tokens` must be <= 4096"
  ['overflow', /max size: \d+ tokens|`inputs` tokens \+/i],
  // "it has a maxOutputTokens value of 65536 but the supported range is from 1 (inclusive) to 65536 (exclusive)"
  ['outputLimit', /max_?(?:output_?|completion_?)?tokens|output (?:token )?limit|candidate length/i],
  // "Message exceeds token limit.", "Your request exceeded model token limit: 262144"
  ['overflow', /exceed[^.\n]{0,30}token limit|token limit exceeded|too many (?:input )?tokens/i],

  // "Request payload size exceeds the limit: 314572800 bytes.", "The document contains 1200 pages which exceeds"
  ['payloadTooLarge', /(?:payload|body|entity|file|image|document)[^.\n]{0,50}(?:exceed|too.?large)/i],
  // "Provided image is not valid.", "Unable to process input image.", "The document has no pages."
  [
    'badMedia',
    /image is not valid|(?:process|decode) (?:input )?image|document has no pages|modality is not enabled/i,
  ],
  // "Unsupported MIME type: image/bmp", "Invalid value at 'contents[0].parts[1].inline_data.data'"
  ['badMedia', /mime.?type|inline.?data/i],

  // "models/gemma-4-31b is not found for API version v1beta", "This model is no longer available."
  ['modelNotFound', /\bmodels?\b[^\n]{0,200}(?:not found|not exist|no longer (?:available|supported))/i],
  // "model_not_found", "unexpected model name format", "unknown provider for model", "Requested entity was not found."
  [
    'modelNotFound',
    /model.not.found|unexpected model name|unknown (?:provider for )?model|entity was not found/i,
  ],
];

/** The optional fields of a request, by the words in which a server refuses them. */
export const REFUSED_FIELDS = {
  // "Developer instruction is not enabled for models/gemma-3-27b-it", 'Unknown name "systemInstruction"'
  system: /(?:developer|system).?instruction/i,
  // "Function calling is not enabled for api version v1", 'Unknown name "parametersJsonSchema" at \'tools[0]'
  tools: /function calling|function.?declarations|"tools"|tool.?config|tool use/i,
  // "Thinking level is not supported for this model.", "The thinking budget (52428) is invalid."
  thinking: /thinking|include.?thoughts/i,
};

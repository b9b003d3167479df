import type { Content, Part } from '../../src/core/types';
import { ERRORS, invalid, outputLimit } from './errors';
import { isLegacy } from './models';
import { PLACEHOLDER, readSignature } from './signatures';
import type { HttpError, RecordedRequest } from './types';

const MEDIA_TYPES = /^(?:image\/(?:png|jpeg|webp|heic|heif|gif)|application\/pdf|(?:audio|video|text)\/.+)$/;

export function checkMedia(contents: Content[]): HttpError | undefined {
  const types = contents.flatMap(({ parts }) => parts.flatMap((part) => part.inlineData?.mimeType ?? []));
  const unsupported = types.find((type) => !MEDIA_TYPES.test(type));
  return unsupported ? invalid(`Unsupported MIME type: ${unsupported}`) : undefined;
}

/** `v1` has only the plainest requests, and Gemma 3 likewise on any version. */
function checkFeatures({ body, model, version, vertex }: RecordedRequest): HttpError | undefined {
  const features = {
    'Developer instruction': body.systemInstruction,
    'Function calling': body.tools,
    Thinking: body.generationConfig?.thinkingConfig,
  };
  const feature = Object.entries(features).find(([, value]) => value)?.[0];
  if (feature && version === 'v1' && !vertex)
    return invalid(`${feature} is not enabled for api version v1. Use api version v1beta instead.`);
  return feature && model.startsWith('gemma-3')
    ? invalid(`${feature} is not enabled for models/${model}`)
    : undefined;
}

export function checkConfiguration(request: RecordedRequest, maxOutput: number): HttpError | undefined {
  const { body, modelVersion: model } = request;
  const missingFeature = checkFeatures(request);
  if (missingFeature) return missingFeature;
  const { maxOutputTokens: asked, thinkingConfig: thinking } = body.generationConfig ?? {};
  if (asked !== undefined && (asked < 1 || asked > maxOutput)) return outputLimit(asked, maxOutput);
  if (body.toolConfig && !body.tools)
    return invalid('Function calling config is set without function_declarations.');
  if (thinking?.thinkingLevel && thinking.thinkingBudget !== undefined)
    return invalid('You can only set only one of thinking budget and thinking level.');
  if (thinking?.thinkingLevel && isLegacy(model)) return ERRORS.badConfig();
  if (thinking?.thinkingBudget !== undefined && /^gemini-(4|helium)/.test(model))
    return invalid('Thinking budget is not supported for this model.');
  if (thinking?.thinkingLevel === 'MINIMAL' && /^gemini-(4|3\.[78]-flash)|-pro/.test(model))
    return invalid('Thinking level MINIMAL is not supported for this model.');
  if (thinking?.thinkingLevel === 'XHIGH' && !/helium|hydrogen|neon/.test(model))
    return invalid('Thinking level XHIGH is not supported for this model.');
  return undefined;
}

export function checkHistory(contents: Content[], model: string): HttpError | undefined {
  const problem = shapeProblem(contents) ?? pairingProblem(contents) ?? signatureProblem(contents, model);
  return problem ? invalid(problem) : undefined;
}

function shapeProblem(contents: Content[]): string | undefined {
  if (contents.length === 0) return '* GenerateContentRequest.contents: contents is not specified';
  for (const [index, { parts }] of contents.entries()) {
    const where = `* GenerateContentRequest.contents[${index}].parts`;
    if (parts.length === 0) return `${where}: contents.parts must not be empty.`;
    const faulty = parts.findIndex((part) => !holdsOneThing(part));
    if (faulty >= 0)
      return `${where}[${faulty}].data: required oneof field 'data' must have one initialized field`;
  }
  if (contents[0]!.role !== 'user') return 'Please ensure that multiturn requests begin with a user turn.';
  if (contents.at(-1)!.role !== 'user') return 'Requests ending with a model turn are not supported.';
  return undefined;
}

function holdsOneThing({ text, thought, thoughtSignature, ...data }: Part): boolean {
  const isText = Boolean(text || (text === '' && thoughtSignature));
  return (
    [isText, ...Object.keys(data).filter((field) => !/^(?:media|video|part)/.test(field))].filter(Boolean)
      .length === 1
  );
}

function pairingProblem(contents: Content[]): string | undefined {
  for (const [index, { role, parts }] of contents.entries()) {
    const before = contents[index - 1];
    if (parts.some((part) => part.functionCall) && (role !== 'model' || before?.role !== 'user'))
      return 'Please ensure that function call turn comes immediately after a user turn or after a function response turn.';
    const calls = (before?.parts ?? []).flatMap((part) => part.functionCall ?? []);
    const responses = parts.flatMap((part) => part.functionResponse ?? []);
    if (responses.length > 0 && (role !== 'user' || calls.length === 0))
      return 'Please ensure that function response turn comes immediately after a function call turn.';
    if (identify(calls) !== identify(responses))
      return 'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.';
    if (responses.length > 0 && parts.at(-1)!.text !== undefined)
      return 'Please ensure that no text follows the function response parts of a turn.';
  }
  return undefined;
}

function identify(steps: { id?: string; name: string }[]): string {
  return steps
    .map(({ id, name }) => `${name}#${id}`)
    .sort()
    .join();
}

/** Any signature must be this model's own, but only the calls since the last question need one. */
function signatureProblem(contents: Content[], model: string): string | undefined {
  const question = contents.findLastIndex(
    ({ role, parts }) => role === 'user' && !parts.some((part) => part.functionResponse),
  );
  for (const [index, { parts }] of contents.entries()) {
    for (const { thoughtSignature: signature } of parts)
      if (signature && signature !== PLACEHOLDER && readSignature(signature)?.model !== model)
        return 'Corrupted thought signature.';
    const first = parts.find((part) => part.functionCall);
    if (first && !first.thoughtSignature && index > question && !isLegacy(model))
      return `Function call is missing a thought_signature in functionCall parts. Additional data, function call \`default_api:${first.functionCall!.name}\` , position ${index + 1}.`;
  }
  return undefined;
}

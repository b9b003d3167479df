import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { Part } from '../types';
import { phrase, type Wording } from '../util';
import { check, isObject, refuse, type Changes, type JsonObject } from './checks';
import { fenced } from './markdown';

/** The REST API takes snake_case too, and Python's SDK writes it, with null for each field that is unset. */
export function fieldsOf(value: JsonObject): JsonObject {
  const set = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  const camel = (name: string) => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(set.map(([name, field]) => [camel(name), field]));
}

const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => (isObject(value) ? fieldsOf(value) : value), z.looseObject(shape));

const tool = { id: z.string().optional(), name: z.string().min(1) };

const importedPartSchema = fields({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: fields({ ...tool, args: z.record(z.string(), z.unknown()).optional() }).optional(),
  functionResponse: fields({
    ...tool,
    response: z.unknown().optional(),
    parts: z.unknown().optional(),
  }).optional(),
  inlineData: fields({
    mimeType: z.string().min(1),
    data: z.string().refine((data) => !/[^\w+/=\s-]/.test(data), { error: () => l10n.t('Expected base64') }),
  }).optional(),
  executableCode: fields({ code: z.string() }).optional(),
  codeExecutionResult: fields({ outcome: z.string().optional(), output: z.string().optional() }).optional(),
  fileData: fields({ fileUri: z.string() }).optional(),
});

/** Reads what the SDK calls a PartListUnion: a string, a part, or a list of either. */
export function readParts(value: unknown, place: string, changes: Changes): Part[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) return readPart(value, place, changes);
  return value.flatMap((part, index) => readPart(part, `${place}[${index}]`, changes));
}

/** A part that holds several things becomes several parts, since Gemini takes one thing in each. */
function readPart(value: unknown, place: string, changes: Changes): Part[] {
  if (typeof value === 'string') return value === '' ? [] : [{ text: value }];
  if (!isObject(value)) refuse(place, l10n.t('Expected a part, such as {0}.', '{"text": "Hello"}'));
  const { text, thought, thoughtSignature, functionCall, functionResponse, inlineData, ...rest } = check(
    importedPartSchema,
    value,
    place,
  );
  const { executableCode, codeExecutionResult, fileData, ...unknown } = rest;
  const parts: Part[] = [];
  const asText = (words: string, change: Wording) => {
    parts.push({ text: `\n\n${words}\n\n` });
    changes.note(change, place);
  };

  if (text) parts.push({ text, ...(thought && { thought }) });
  if (inlineData)
    parts.push({ inlineData: { mimeType: inlineData.mimeType, data: standardBase64(inlineData.data) } });
  if (functionCall) {
    const { id, name, args } = functionCall;
    parts.push({ functionCall: { ...(id && { id }), name, ...(args && { args }) } });
  }
  if (functionResponse) {
    const { id, name, response = {} } = functionResponse;
    const output = isObject(response) ? response : { output: response };
    parts.push({ functionResponse: { ...(id && { id }), name, response: output } });
  }
  if (executableCode)
    asText(fenced(executableCode.code, ''), phrase('Code that the model ran is kept as text'));
  if (codeExecutionResult) {
    const output = [codeExecutionResult.outcome, codeExecutionResult.output].filter(Boolean).join('\n');
    asText(fenced(output, ''), phrase('The output of code that the model ran is kept as text'));
  }
  if (fileData) {
    const words = `[A file that was not imported: ${fileData.fileUri}]`;
    asText(words, phrase('A link to a file is kept as text, and the file is not fetched'));
  }

  const [unknownField] = Object.keys(unknown);
  if (unknownField !== undefined && parts.length === 0) {
    asText(fenced(JSON.stringify(unknown), 'json'), phrase('A part of an unknown kind is kept as text'));
  } else if (unknownField !== undefined) changes.noteUnusedField(unknownField, place);

  // A streamed reply may end with a part that holds nothing but its signature.
  if (thoughtSignature) parts.push({ ...(parts.pop() ?? { text: '' }), thoughtSignature });
  return parts.concat(readParts(functionResponse?.parts, `${place}.functionResponse.parts`, changes));
}

/** Python's SDK writes the URL-safe alphabet, and the base64 command wraps its lines. */
function standardBase64(data: string): string {
  return data.replace(/\s/g, '').replaceAll('-', '+').replaceAll('_', '/');
}

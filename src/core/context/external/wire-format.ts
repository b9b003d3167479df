import type { Part, Role, ToolDeclaration } from '../../types';

/**
 * Reads and rewrites another program's JSON. Google takes every field in camelCase or snake_case, and one object
 * in place of a list. Fields that are not named here are never looked at, so they pass through.
 */

export type Json = Record<string, unknown>;

function isJson(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown): Json[] {
  return (Array.isArray(value) ? (value as unknown[]) : [value]).filter(isJson);
}

/** The spelling of a field that this object uses. */
function keyOf(json: Json, camelCase: string): string {
  if (json[camelCase] !== undefined && json[camelCase] !== null) return camelCase;
  const snakeCase = camelCase.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return snakeCase in json ? snakeCase : camelCase;
}

export function objectIn(json: Json, name: string): Json | undefined {
  const value = json[keyOf(json, name)];
  return isJson(value) ? value : undefined;
}

function textIn(json: Json, name: string): string | undefined {
  const value = json[keyOf(json, name)];
  return typeof value === 'string' ? value : undefined;
}

export function maxOutputTokensOf(body: Json): number | undefined {
  const config = objectIn(body, 'generationConfig') ?? {};
  const value = config[keyOf(config, 'maxOutputTokens')];
  const tokens = typeof value === 'number' ? value : Number(textIn(config, 'maxOutputTokens'));
  return tokens > 0 ? tokens : undefined;
}

/** Google's own tools, such as search, declare nothing. */
export function declarationsIn(tools: Json[]): ToolDeclaration[] {
  return tools
    .flatMap((tool) => listOf(tool[keyOf(tool, 'functionDeclarations')]))
    .map((declaration) => ({
      name: textIn(declaration, 'name') ?? '',
      description: textIn(declaration, 'description') ?? '',
      parametersJsonSchema:
        objectIn(declaration, 'parametersJsonSchema') ?? objectIn(declaration, 'parameters'),
    }));
}

export function usesCachedContent(body: Json): boolean {
  return textIn(body, 'cachedContent') !== undefined;
}

/** Tool results come under `user`, `function`, `tool` or no role at all. */
export function roleOf(content: Json): Role {
  return textIn(content, 'role')?.toLowerCase() === 'model' ? 'model' : 'user';
}

/** What a part is counted as. A tool result that holds media is the result, followed by the media. */
export function readPart(json: Json): [Part, ...Part[]] {
  const thoughtSignature = textIn(json, 'thoughtSignature');
  const call = objectIn(json, 'functionCall');
  if (call) {
    const functionCall = { name: textIn(call, 'name') ?? '', args: objectIn(call, 'args') };
    return [{ functionCall, thoughtSignature }];
  }
  const result = objectIn(json, 'functionResponse');
  if (result) {
    const functionResponse = {
      name: textIn(result, 'name') ?? '',
      response: objectIn(result, 'response') ?? {},
    };
    return [{ functionResponse }, ...listOf(result.parts).flatMap(readPart)];
  }
  const media = objectIn(json, 'inlineData') ?? objectIn(json, 'fileData');
  if (media) {
    const inlineData = { mimeType: textIn(media, 'mimeType') ?? '', data: textIn(media, 'data') ?? '' };
    const isText = inlineData.mimeType.startsWith('text/') && inlineData.data !== '';
    return [isText ? { text: Buffer.from(inlineData.data, 'base64').toString() } : { inlineData }];
  }
  const { thoughtSignature: _camelCase, thought_signature: _snakeCase, ...rest } = json;
  return [{ text: textIn(json, 'text') ?? JSON.stringify(rest), thoughtSignature }];
}

/** A tool result with another response and no media. Its id and name stay, so that it still answers its call. */
export function withResponse(part: Json, response: Json): Json {
  const { parts: _media, ...result } = objectIn(part, 'functionResponse') ?? {};
  return { ...part, [keyOf(part, 'functionResponse')]: { ...result, response } };
}

/** Compares parsed JSON. It runs on every turn of every request, where `util.isDeepStrictEqual` is too slow. */
export function isSameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  if (!isJson(a) || !isJson(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSameJson(a[key], b[key]));
}

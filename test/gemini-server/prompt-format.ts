/**
 * How tools reach the model. Google does not publish this, but the syntax of its open function-calling models gives
 * the recorded counts of Gemini 3.1 to 3.6 within a few tokens, and owes nothing to Leeway's own way of counting.
 */
import type { Part } from '../../src/core/types';

/** Stands for any control token, such as the one that quotes a string. */
const MARK = '<unused0>';

export function promptText({ text, thought, functionCall: call, functionResponse: response }: Part): string {
  if (call) return `${MARK}call:${call.name}${valueText(call.args ?? {})}${MARK}`;
  if (response) return `${MARK}response:${response.name}${valueText(response.response)}${MARK}`;
  return thought ? '' : (text ?? '');
}

export function declarationText(declaration: Record<string, unknown>, vertex: boolean): string {
  const { name, description, parametersJsonSchema, parameters = parametersJsonSchema } = declaration;
  // Vertex AI counts the names and descriptions, and none of the syntax.
  if (vertex) return wordsOf({ name, description, parameters }).join(' ');
  return `${MARK}declaration:${String(name)}${valueText({ description, parameters })}${MARK}`;
}

function valueText(value: unknown, key?: string): string {
  if (typeof value === 'string') return MARK + (key === 'type' ? value.toUpperCase() : value) + MARK;
  if (Array.isArray(value)) return `[${value.map((item) => valueText(item)).join()}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined && field !== null);
  fields.sort(([one], [other]) => (one < other ? -1 : 1));
  return `{${fields.map(([name, field]) => `${name}:${valueText(field, name)}`).join()}}`;
}

function wordsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  const names = 'properties' in value ? Object.keys(value.properties ?? {}) : [];
  return [...names, ...Object.values(value).flatMap(wordsOf)];
}

import type { Part, ToolDeclaration } from '../types';

/** What Google counts beyond the text of a request. These rules are read from recorded traffic: see docs/benchmarks.md. */
export interface CountingRules {
  /** Tokens for each `Content`, the instruction included. */
  perContent: 0 | 1;
  /** Whose signed thoughts come back as input: every reply's, those since the last question, or nobody's. */
  thoughts: 'all' | 'turn' | 'none';
}

/**
 * What a tool call or result in Leeway's own chats counts beyond its JSON. That overstates text with many quotes and
 * line breaks, but holds too when the step has to go as plain text.
 */
export const TOOL_PART_TOKENS = 6;

/** An unknown model or an alias is taken to count like the newest. */
export function countingRulesOf(model: string, vertex: boolean): CountingRules {
  // The token for a `Content` came with the first models that think.
  const perContent = vertex || /^gemini-(?:1\.|2\.0(?!.*thinking))/.test(model) ? 0 : 1;
  if (vertex && model.startsWith('gemini-3-flash')) return { perContent, thoughts: 'none' };
  return { perContent, thoughts: /^gemini-(?:[12][.-]|3-|3\.[0-4]-)/.test(model) ? 'turn' : 'all' };
}

/** Stands for a control token, such as the one that quotes a string. It merges with nothing around it. */
const CONTROL = '<unused0>';

/** A text that counts as these declarations do on the Gemini API. Vertex AI counts less. */
export function declarationsText(tools: readonly ToolDeclaration[]): string {
  const declare = ({ name, parametersJsonSchema: parameters, ...rest }: ToolDeclaration) =>
    `${CONTROL}declaration:${name}${schemaText({ parameters, ...rest })}${CONTROL}`;
  return tools.map(declare).join('');
}

/** The same for a tool call or its result, whose strings Google does not quote as JSON does. */
export function toolPartText({ functionCall: call, functionResponse: result }: Part): string | undefined {
  if (call) return `${CONTROL}call:${call.name}${schemaText(call.args ?? {})}${CONTROL}`;
  return result && `${CONTROL}response:${result.name}${schemaText(result.response)}${CONTROL}`;
}

function schemaText(value: unknown, key = ''): string {
  if (typeof value === 'string') return CONTROL + (key === 'type' ? value.toUpperCase() : value) + CONTROL;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => schemaText(item)).join()}]`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields
    .map(([name, field]) => `${name}:${schemaText(field, name)}`)
    .sort()
    .join()}}`;
}

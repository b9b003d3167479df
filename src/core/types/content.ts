import type * as z from 'zod';
import type { mediaSchema, partSchema, usageSchema } from './content-schemas';

export type Media = z.infer<typeof mediaSchema>;
export type Part = z.infer<typeof partSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type Role = 'user' | 'model';

export interface Content {
  role: Role;
  parts: Part[];
}

/** What was said, without thinking, tool steps or media. */
export function textOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.thought || part.note ? '' : (part.text ?? ''))).join('');
}

export function thinkingOf(parts: readonly Part[]): string {
  return parts.map((part) => (part.thought ? (part.text ?? '') : '')).join('');
}

/** The text that a part is counted and searched as. Media has none: it is counted by its own rules. */
export function countableText(part: Part): string {
  if (part.functionCall) return part.functionCall.name + JSON.stringify(part.functionCall.args ?? {});
  if (part.functionResponse)
    return part.functionResponse.name + JSON.stringify(part.functionResponse.response);
  return part.thought ? '' : (part.text ?? '');
}

/** The length of the parts' media as base64, which is what the payload limit is about. */
export function mediaBytesOf(parts: readonly Part[]): number {
  return parts.reduce((bytes, part) => bytes + (part.inlineData?.data.length ?? 0), 0);
}

export interface ToolDeclaration {
  name: string;
  description: string;
  parametersJsonSchema?: object;
}

import type { LookupQuery } from '../ports';
import type { ToolContext, ToolResponse } from './tool';

/** Has the worker answer an exact query, and notes the files that the answer quotes. */
export async function lookUp(query: LookupQuery, context: ToolContext): Promise<ToolResponse> {
  const { files, attachments, room, signal, sources } = context;
  const result = await files.lookUp(attachments, query, room, signal);
  if ('error' in result) return result;
  sources.files.push(...result.files);
  if (result.passage) (sources.passages ??= []).push(result.passage);
  return { output: result.output };
}

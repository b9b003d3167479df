import type { LookupQuery } from '../ports';
import type { ToolContext, ToolResponse } from './tool';

/** Has the worker answer an exact query, and notes the files that the answer quotes. */
export async function lookUp(query: LookupQuery, context: ToolContext): Promise<ToolResponse> {
  const { files, attachments, room, signal, sources } = context;
  const result = await files.lookUp(attachments, query, room, signal);
  if ('error' in result) return result;
  for (const { hash, ...file } of result.files) {
    sources.files.push(file);
    if (hash) (sources.passages ??= []).push({ ...file, hash, form: 'passage', tokens: 0 });
  }
  return { output: result.output };
}

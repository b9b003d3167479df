import { readFileSync } from 'node:fs';
import { readBody } from '../../test/gemini-server/body';
import type { RequestBody } from '../../test/gemini-server';

/** One exchange with Google, as a line of the recordings' file holds it. */
export interface Recording {
  /** The file that it came from, which holds one conversation. */
  path: string;
  index: number;
  backend: 'gemini-api' | 'vertex';
  model: string;
  method: 'generateContent' | 'streamGenerateContent' | 'countTokens';
  status: number;
  response: string;
  body: RequestBody & { cachedContent?: string };
  /** The JSON values of the response. */
  chunks: any[];
}

export function readRecordings(file: string): Recording[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => {
      const { request, ...recording } = JSON.parse(line);
      return { ...recording, body: readBody(JSON.stringify(request)), chunks: chunksOf(recording.response) };
    });
}

/** Read apart from the client's own parser, which is what is under test. */
function chunksOf(response: string): any[] {
  if (!response.startsWith('data:')) return [JSON.parse(response)].flat();
  return response
    .split(/\r?\n/)
    .flatMap((line) => (line.startsWith('data:') ? JSON.parse(line.slice(5)) : []));
}

export function repliedParts({ chunks }: Recording): any[] {
  return chunks.flatMap((chunk) => chunk.candidates?.[0]?.content?.parts ?? []);
}

export function reportedUsage({ chunks }: Recording): Record<string, number | undefined> {
  return Object.assign(
    { promptTokenCount: chunks[0].totalTokens },
    ...chunks.map((chunk) => chunk.usageMetadata),
  );
}

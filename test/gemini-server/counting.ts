import type { Content, Media, Part } from '../../src/core/types/content';
import { tokenizer } from '../support/tokenizer';
import { isLegacy } from './models';
import { declarationText, promptText } from './prompt-format';
import { readSignature } from './signatures';
import type { RecordedRequest } from './types';

/** One counted piece of a request. Signed thoughts are apart, as they were scaled when they were made. */
export interface Segment {
  text: string;
  tokens: number;
  thoughts: number;
}

const RECENT_REQUESTS = 4;

export function partText({ text, functionCall: call, functionResponse: response }: Part): string {
  if (call) return call.name + JSON.stringify(call.args ?? {});
  return response ? response.name + JSON.stringify(response.response) : (text ?? '');
}

export function totalOf(segments: Segment[], scale: number): number {
  const sum = (key: 'tokens' | 'thoughts') => segments.reduce((total, segment) => total + segment[key], 0);
  return Math.round(sum('tokens') * scale) + sum('thoughts');
}

/** Counts requests, and remembers the last few for each model as the implicit cache does. */
export class Counter {
  private readonly recent = new Map<string, Segment[][]>();

  async segment({ body, model, modelVersion, vertex }: RecordedRequest): Promise<Segment[]> {
    const last = this.recent.get(model)?.[0] ?? [];
    const segments: Segment[] = [];
    const add = async (text: string, count: () => number | Promise<number>, thoughts = 0) => {
      const known = last[segments.length];
      segments.push({ text, tokens: known?.text === text ? known.tokens : await count(), thoughts });
    };
    const addContent = async ({ parts }: { parts: Part[] }, countsThoughts: boolean) => {
      if (!vertex && !/^gemini-(?:1|2\.0)/.test(modelVersion)) await add('', () => 1);
      for (const part of parts) {
        const media = part.inlineData;
        const text = media?.data ?? promptText(part);
        const thoughts = countsThoughts ? readSignature(part.thoughtSignature ?? '')?.thinkingTokens : 0;
        await add(text, () => (media ? countMedia(media, modelVersion) : tokenizer.count(text)), thoughts);
      }
    };

    if (body.systemInstruction) await addContent(body.systemInstruction, false);
    for (const declaration of body.tools?.flatMap((tool) => tool.functionDeclarations ?? []) ?? []) {
      const text = declarationText(declaration, vertex);
      await add(text, () => tokenizer.count(text));
    }
    const firstWithThoughts = firstContentWithThoughts(body.contents, modelVersion, vertex);
    for (const [index, content] of body.contents.entries())
      await addContent(content, index >= firstWithThoughts);
    return segments;
  }

  /** Takes in an accepted request, and gives the tokens at its start that a recent one had too. */
  remember(segments: Segment[], model: string, scale: number): number {
    const recent = this.recent.get(model) ?? [];
    this.recent.set(model, [segments, ...recent].slice(0, RECENT_REQUESTS));
    return Math.max(0, ...recent.map((earlier) => totalOf(sharedStart(segments, earlier), scale)));
  }
}

function sharedStart(segments: Segment[], earlier: Segment[]): Segment[] {
  const index = segments.findIndex(
    ({ text, thoughts }, at) => text !== earlier[at]?.text || thoughts !== earlier[at].thoughts,
  );
  if (index < 0) return segments;
  const { text, tokens } = segments[index]!;
  const other = earlier[index]?.text ?? '';
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  const share = Math.floor((tokens * length) / (text.length || 1));
  return [...segments.slice(0, index), { text: '', tokens: share, thoughts: 0 }];
}

/** Signed thoughts count within the present tool turn, and from 3.5 on in earlier turns too. */
function firstContentWithThoughts(contents: Content[], model: string, vertex: boolean): number {
  if (vertex && model === 'gemini-3-flash-preview') return Infinity;
  if (!/^gemini-(?:[12]\.|3-|3\.1-)/.test(model)) return 0;
  return contents.findLastIndex(
    ({ role, parts }) => role === 'user' && !parts.some((part) => part.functionResponse),
  );
}

async function countMedia({ mimeType, data }: Media, model: string): Promise<number> {
  if (mimeType !== 'application/pdf') return isLegacy(model) ? 258 : 1102;
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(data, 'base64')), { verbosity: 0 });
  return pdf.numPages * (isLegacy(model) ? 258 : 520);
}

import type { Media, Part } from '../../src/core/types/content';
import { tokenizer } from '../support/tokenizer';
import { isLegacy } from './models';
import { readSignature } from './signatures';
import type { RequestBody } from './types';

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

  async segment(body: RequestBody, model: string): Promise<Segment[]> {
    const declarations = body.tools?.flatMap((tool) => tool.functionDeclarations);
    const parts = [
      ...(body.systemInstruction?.parts ?? []),
      ...(declarations ? [{ text: JSON.stringify(declarations) }] : []),
      ...body.contents.flatMap((content) => content.parts),
    ];
    const last = this.recent.get(model)?.[0] ?? [];
    const segments: Segment[] = [];
    for (const [index, part] of parts.entries()) {
      const text = part.inlineData?.data ?? partText(part);
      const known = last[index]?.text === text ? last[index].tokens : undefined;
      segments.push({
        text,
        tokens: known ?? (part.inlineData ? await countMedia(part.inlineData, model) : tokenizer.count(text)),
        thoughts: readSignature(part.thoughtSignature ?? '')?.thinkingTokens ?? 0,
      });
    }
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

async function countMedia({ mimeType, data }: Media, model: string): Promise<number> {
  if (mimeType !== 'application/pdf') return isLegacy(model) ? 258 : 1120;
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(Buffer.from(data, 'base64')), { verbosity: 0 });
  const { totalPages, text } = await extractText(pdf);
  return isLegacy(model) ? totalPages * 258 : totalPages * 560 + tokenizer.count(text.join('\n'));
}

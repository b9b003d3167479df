import {
  countableText,
  type Breakdown,
  type Content,
  type Excerpt,
  type LocalTokens,
  type Message,
  type Part,
  type Reading,
  type Role,
  type ServerTokens,
} from '../types';
import { sum, tokensOf } from '../util';
import type { CountedText } from './plan-input';
import { FOCUS_HEADING, SIGNATURE_PLACEHOLDER } from './prompts';
import type { TokenCounter } from './token-counter';

/** One piece of a request, in the form in which it is sent. */
export interface RequestSegment {
  role: Role;
  parts: Part[];
  /** The local count. */
  tokens: LocalTokens;
  /** Thoughts that its signatures bring back, in server tokens. */
  thoughts: ServerTokens;
  category: keyof Breakdown;
  /** It takes the room that is left, and so never counts toward compression. */
  flexible?: boolean;
  message?: Message;
  abridged?: boolean;
  reading?: Reading;
}

export function noteSegment(
  text: string,
  tokens: number,
  category: RequestSegment['category'],
  role: Role = 'user',
): RequestSegment {
  return { role, parts: [{ text }], tokens, thoughts: 0, category };
}

export type PartForm =
  /** As the model gave them. */
  | 'signed'
  /** Without signatures, which only the model that made them accepts, and which cost their thoughts again. */
  | 'unsigned'
  /** Calls and results as text, which is valid in any order. */
  | 'plain';

function isPlainText(part: Part): boolean {
  return Boolean(part.text) && !part.thought && !part.note && !part.thoughtSignature;
}

/** The parts that go on the wire. Their count is the same in every form. */
export function partsIn(form: PartForm, parts: Part[]): Part[] {
  if (parts.every(isPlainText)) return parts;
  const firstCall = parts.find((part) => part.functionCall);
  return parts.flatMap((part): Part[] => {
    const { functionCall, functionResponse, inlineData } = part;
    const thoughtSignature = form === 'signed' ? part.thoughtSignature : undefined;
    const signature = thoughtSignature ? { thoughtSignature } : {};
    if (inlineData) return [{ inlineData, ...signature }];
    if (functionCall && form !== 'plain') {
      return [
        {
          functionCall,
          ...(part === firstCall && { thoughtSignature: SIGNATURE_PLACEHOLDER }),
          ...signature,
        },
      ];
    }
    if (functionResponse && form !== 'plain') return [{ functionResponse }];
    const text = countableText(part);
    return text || thoughtSignature ? [{ text, ...signature }] : [];
  });
}

/** Neighbours with one role become one turn, so that roles alternate. */
export function contentsOf(segments: readonly RequestSegment[]): Content[] {
  const contents: Content[] = [];
  for (const { role, parts } of segments) {
    const last = contents.at(-1);
    if (last?.role === role) for (const part of parts) last.parts.push(part);
    else contents.push({ role, parts: [...parts] });
  }
  return contents;
}

export async function headedSegment(
  heading: string,
  { text, tokens }: CountedText,
  category: RequestSegment['category'],
  counter: TokenCounter,
): Promise<RequestSegment> {
  return noteSegment(heading + text, tokens + (await counter.count(heading)), category);
}

/** The length of the excerpts' media as base64. */
export function excerptBytes(excerpts: readonly Excerpt[]): number {
  return sum(excerpts, ({ media }) => media?.data.length ?? 0);
}

/** Joins excerpts into as few parts as their media allows. */
export function partsOfExcerpts(excerpts: readonly Excerpt[], heading = ''): Part[] {
  const parts: Part[] = [];
  let text = heading;
  for (const excerpt of excerpts) {
    text += excerpt.text;
    if (!excerpt.media) continue;
    parts.push({ text }, { inlineData: excerpt.media });
    text = '';
  }
  return text ? [...parts, { text }] : parts;
}

const readingParts = new WeakMap<Reading, Part[]>();

export async function readingSegment(reading: Reading, counter: TokenCounter): Promise<RequestSegment> {
  const flexible = reading.mode === 'focus';
  const parts = readingParts.get(reading) ?? partsOfExcerpts(reading.excerpts, flexible ? FOCUS_HEADING : '');
  readingParts.set(reading, parts);
  const tokens = tokensOf(reading.excerpts) + (flexible ? await counter.count(FOCUS_HEADING) : 0);
  return { role: 'user', parts, tokens, thoughts: 0, category: 'attachments', flexible, reading };
}

/** The ids of the messages that go word for word. */
export function shownIn(segments: readonly RequestSegment[]): string[] {
  return segments.flatMap(({ message, abridged }) => (message && !abridged ? [message.id] : []));
}

export function readingsIn(segments: readonly RequestSegment[]): Reading[] {
  return segments.flatMap(({ reading }) => reading ?? []);
}

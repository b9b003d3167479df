import {
  countableText,
  type Breakdown,
  type Content,
  type Message,
  type Part,
  type Reading,
  type Role,
} from '../types';
import { SIGNATURE_PLACEHOLDER } from './prompts';

/** One piece of a view, in the form in which it is sent. */
export interface Slot {
  role: Role;
  parts: Part[];
  /** The local count. */
  tokens: number;
  /** Thoughts that its signatures bring back, in server tokens. */
  thoughts: number;
  category: keyof Breakdown;
  /** It takes the room that is left, and so never counts toward compression. */
  flexible?: boolean;
  message?: Message;
  abridged?: boolean;
  reading?: Reading;
}

export function noteSlot(
  text: string,
  tokens: number,
  category: Slot['category'],
  role: Role = 'user',
): Slot {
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
  return Boolean(part.text) && !part.thought && !part.thoughtSignature;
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
export function contentsOf(slots: readonly Slot[]): Content[] {
  const contents: Content[] = [];
  for (const { role, parts } of slots) {
    const last = contents.at(-1);
    if (last?.role === role) for (const part of parts) last.parts.push(part);
    else contents.push({ role, parts: [...parts] });
  }
  return contents;
}

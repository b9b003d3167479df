import { randomUUID } from 'node:crypto';
import type { Part } from '../../core/common';

/** Gemini checks signatures only in the current turn, so forgetting the oldest does no harm. */
const MAX_CALLS = 2000;
const MAX_CHARACTERS = 16 * 2 ** 20;

/** What Gemini sent with a tool call and wants back, for which the editor's API has no place. */
export interface CallExtras {
  id?: string;
  thoughtSignature?: string;
}

export class ToolCalls {
  private readonly calls = new Map<string, CallExtras>();
  private characters = 0;

  /** Returns the id by which the caller knows the call. Gemini's own may be missing or repeated. */
  remember({ functionCall, thoughtSignature }: Part): string {
    const callId = `call_${randomUUID()}`;
    this.calls.set(callId, { id: functionCall?.id, thoughtSignature });
    this.characters += thoughtSignature?.length ?? 0;
    for (const [oldest, extras] of this.calls) {
      if (this.calls.size <= MAX_CALLS && this.characters <= MAX_CHARACTERS) break;
      this.calls.delete(oldest);
      this.characters -= extras.thoughtSignature?.length ?? 0;
    }
    return callId;
  }

  recall(callId: string): CallExtras {
    return this.calls.get(callId) ?? {};
  }
}

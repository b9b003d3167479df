import type { Message } from '../types';

/**
 * Finds a message's place in a history. A message has the same place in every history that holds it, so those
 * that grow from one another share one index, and adding a draft to a long chat copies none of it.
 */
export class Places {
  constructor(
    private readonly messages: readonly Message[] = [],
    private readonly index = new Map<string, number>(),
  ) {}

  /** For a copy of the messages, which may then be added to. */
  of(messages: readonly Message[]): Places {
    return new Places(messages, this.messages.length > 0 ? this.index : undefined);
  }

  /** Must be called before a message is added. The last is found without the index, so no draft gets into it. */
  settleLast(): void {
    const last = this.messages.at(-1);
    if (last) this.index.set(last.id, this.messages.length - 1);
  }

  get(id: string): number | undefined {
    const place = this.messages.at(-1)?.id === id ? this.messages.length - 1 : this.index.get(id);
    return place !== undefined && this.messages[place]?.id === id ? place : undefined;
  }

  has(id: string): boolean {
    return this.get(id) !== undefined;
  }
}

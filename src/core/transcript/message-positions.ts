import type { Message } from '../types';

/**
 * Finds a message's position in a history. A message has the same position in every history that holds it, so those
 * that grow from one another share one index, and adding a draft to a long chat copies none of it.
 */
export class MessagePositions {
  constructor(
    private readonly messages: readonly Message[] = [],
    private readonly index = new Map<string, number>(),
  ) {}

  /** For a copy of the messages, which may then be added to. */
  of(messages: readonly Message[]): MessagePositions {
    return new MessagePositions(messages, this.messages.length > 0 ? this.index : undefined);
  }

  /** Must be called before a message is added. The last is found without the index, so no draft gets into it. */
  indexLast(): void {
    const last = this.messages.at(-1);
    if (last) this.index.set(last.id, this.messages.length - 1);
  }

  /** -1 if the message is not in this history. */
  indexOf(id: string | undefined): number {
    if (id === undefined) return -1;
    const position = this.messages.at(-1)?.id === id ? this.messages.length - 1 : this.index.get(id);
    return position !== undefined && this.messages[position]?.id === id ? position : -1;
  }

  has(id: string): boolean {
    return this.indexOf(id) >= 0;
  }
}

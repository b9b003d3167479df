import type { IndexedMessage, MessageIndex, Recalled } from '../ports';
import { hasCalls, hasResults, type History } from '../transcript/history';
import type { Message, Reading } from '../types';
import { Queue } from '../util';
import { plainTextOf } from './token-counter';

/** Handing the worker more at once would hold up this thread. */
const BATCH = { messages: 2000, tokens: 500_000 };

function indexedMessageOf(message: Message, position: number): IndexedMessage {
  const role = hasResults(message) || hasCalls(message) ? 'tool' : message.role;
  return { id: message.id, number: position + 1, role, text: plainTextOf(message) };
}

export function textOfReading({ excerpts }: Reading): string {
  return excerpts.map(({ text }) => text).join('');
}

function isOwnCall(message: Message | undefined): boolean {
  return message?.reply !== undefined && hasCalls(message);
}

/** Finds passages in the whole of one chat, and keeps the index of its messages current. */
export class Recall {
  private readonly queue = new Queue();
  /** What was withheld from the messages in the index. */
  private indexedWithout = '';

  constructor(
    private readonly chat: string,
    private readonly messageIndex: MessageIndex,
  ) {}

  /** Searches the first `count` messages, apart from those in `shown` and those that no request may carry. */
  find(
    history: History,
    count: number,
    shown: Iterable<string>,
    question: string,
    room: number,
  ): Promise<Recalled> {
    const leftOut = [...history.marks].flatMap(([id, mark]) => (mark === 'leftOut' ? [id] : []));
    // The results of our own tools quote the chat or its attachments, and would only crowd out their sources.
    const echoes = history.messages
      .filter((message, position, all) => isOwnCall(message) || isOwnCall(all[position - 1]))
      .map(({ id }) => id);
    const later = history.messages.slice(count).map(({ id }) => id);
    const isLeftOut = ({ question, attachments }: Reading) =>
      [question, ...attachments].some((id) => leftOut.includes(id));
    const findings = [...history.findings.values()].filter(isLeftOut).map(({ id }) => id);
    const exclude = [...shown, ...findings, ...leftOut, ...history.discarded, ...echoes, ...later];
    return this.queue.run(async () => {
      await this.index(history, count);
      return this.messageIndex.recall(this.chat, { question, room: Math.floor(room), exclude });
    });
  }

  private async index({ messages, positions, findings, withheld }: History, count: number): Promise<void> {
    const without = [
      ...(withheld?.changed.values() ?? []),
      ...(withheld?.files ?? []),
      ...(withheld?.attachments.keys() ?? []),
    ].join();
    const indexed = await this.messageIndex.lastIndexed(this.chat);
    const last = without === this.indexedWithout ? indexed : undefined;
    this.indexedWithout = without;
    // An index that ends in a message of another branch is made again.
    let from = positions.indexOf(last) + 1;
    let reset = from === 0;
    while (from < count || reset) {
      const batch: IndexedMessage[] = [];
      for (let tokens = 0; from < count && batch.length < BATCH.messages && tokens < BATCH.tokens; from++) {
        const message = messages[from] as Message;
        const found = findings.get(message.id);
        // They go before their question, so that the index always ends in a message.
        if (found) batch.push({ id: found.id, number: from + 1, role: 'tool', text: textOfReading(found) });
        batch.push(indexedMessageOf(message, from));
        tokens += message.tokens;
      }
      await this.messageIndex.index(this.chat, batch, reset);
      reset = false;
    }
  }
}

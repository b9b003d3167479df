import type { IndexedMessage, Recalled, RecallQuery } from '../core/ports';
import { RecallIndex } from '../core/retrieval/recall';
import type { Count } from '../core/retrieval/text';
import { Queue } from '../core/util';
import { createPause } from '../files/pause';

/** One chat's recall index. Filling it gives way to other calls, so its own wait their turn. */
export class ChatIndex {
  private readonly index: RecallIndex;
  private readonly queue = new Queue();

  constructor(count: Count) {
    this.index = new RecallIndex(count);
  }

  lastId(): Promise<string | undefined> {
    return this.queue.run(async () => this.index.lastId);
  }

  add(messages: IndexedMessage[]): Promise<void> {
    return this.queue.run(async () => {
      const pause = createPause();
      for (const message of messages) {
        this.index.add([message]);
        await pause();
      }
    });
  }

  recall(query: RecallQuery): Promise<Recalled> {
    return this.queue.run(async () => this.index.recall(query));
  }
}

import type { Library } from '../core/ports';
import { search } from '../core/retrieval/focus';
import { abridge, divide } from '../core/retrieval/text';
import { countableText, type Part } from '../core/types';
import { countLong, type Assistant } from '../files/count';
import { countFiles } from '../files/count-files';
import { MediaCounter } from '../files/media';
import { createPause, type Pause } from '../files/pause';
import type { Tokenizer } from '../tokenizer';
import { ChatIndex } from './chat-index';
import { allFiles, findName, locate, lookUp } from './lookup';
import { selectFocus, selectSlice, selectWhole, withoutFiles } from './selection';
import { Holdings } from './holdings';

/** The library on the calling thread, as the worker runs it. */
export function createLibrary(tokenizer: Tokenizer, startAssistant?: () => Assistant): Library {
  const count = (text: string) => tokenizer.count(text);
  const counters = { count, media: new MediaCounter(count), startAssistant };
  const holdings = new Holdings(counters);
  const chats = new Map<string, ChatIndex>();

  async function countMessage(parts: Part[], pause: Pause): Promise<number> {
    let tokens = 0;
    for (const part of parts) {
      tokens += await countLong(countableText(part), count, pause);
      if (part.inlineData) tokens += await counters.media.tokensInHistory(part.inlineData, pause);
    }
    return tokens;
  }

  return {
    count: (texts) => countEach(texts, (text, pause) => countLong(text, count, pause)),
    countParts: (messages) => countEach(messages, countMessage),
    abridge: async (text, room) => abridge(text, room, count),
    divide: async (text, room) => divide(text, room, count),

    scan: async (attachment, options, signal) => (await holdings.scan(attachment, options, signal)).scan,
    maskedText: async (attachment) => (await holdings.snapshots([attachment]))[0]?.files[0]?.text ?? '',
    countFiles: (paths, options, signal) => countFiles(paths, options, counters, createPause(signal)),
    async whole(attachment, held) {
      const snapshots = await holdings.snapshots([attachment]);
      return snapshots.flatMap((snapshot) => selectWhole(snapshot, held, count));
    },
    focus: (attachments, query, signal) =>
      holdings.withIndexes(attachments, signal, (indexes, snapshots) =>
        selectFocus(indexes, snapshots, query, count),
      ),
    async slice(versions, from, room, mediaBytes, without) {
      const snapshots = (await holdings.versions(versions)).map((snapshot) =>
        withoutFiles(snapshot, without),
      );
      return selectSlice(snapshots, from, room, mediaBytes, count);
    },
    search: (attachments, query, room, signal) =>
      holdings.withIndexes(attachments, signal, (indexes) => search(indexes, query, room, count)),
    lookUp: async (attachments, query, room, signal) =>
      lookUp(
        allFiles(await holdings.snapshots(attachments, signal)),
        query,
        room,
        count,
        createPause(signal),
      ),
    findName: async (attachments, query, signal) =>
      findName(allFiles(await holdings.snapshots(attachments, signal)), query, createPause(signal)),
    locate: async (attachments, path) => locate(allFiles(await holdings.snapshots(attachments)), path),

    lastIndexed: async (chat) => chats.get(chat)?.lastId(),
    async index(chat, messages, reset) {
      const index = (!reset && chats.get(chat)) || new ChatIndex(count);
      chats.set(chat, index);
      await index.add(messages);
    },
    recall: async (chat, query) => (chats.get(chat) ?? new ChatIndex(count)).recall(query),

    async release(ids) {
      for (const id of ids) {
        holdings.release(id);
        chats.delete(id);
      }
    },
  };
}

async function countEach<T>(
  items: T[],
  count: (item: T, pause: Pause) => Promise<number>,
): Promise<number[]> {
  const pause = createPause();
  const counts: number[] = [];
  for (const item of items) counts.push(await count(item, pause));
  return counts;
}

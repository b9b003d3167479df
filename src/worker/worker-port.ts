import { TOOL_PART_TOKENS } from '../core/models/counting';
import type { WorkerPort } from '../core/ports';
import { abridge, divide } from '../core/retrieval/text';
import { countableText, type Part } from '../core/types';
import { countLong } from '../files/count';
import { countFiles } from '../files/count-files';
import { resolvePath } from '../files/editing/resolve-path';
import { MediaCounter } from '../files/media';
import { createPause, type Pause } from '../files/pause';
import type { FileServices } from '../files/services';
import { AttachmentScans } from './attachment-scans';
import { ChatIndex } from './chat-index';
import { allFiles, findName, locate, lookUp } from './lookup';
import { mapFolder, readProject } from './project';
import { packSnapshots } from './pack';
import { privacyRules } from './privacy-rules';
import { changedAmong, selectFocus, selectSearch, selectSlice, selectWhole, withoutFiles } from './selection';

/** The worker port on the calling thread. */
export function createWorkerPort(given: Pick<FileServices, 'count'> & Partial<FileServices>): WorkerPort {
  const { count } = given;
  const services = { media: new MediaCounter(count), ...given };
  const scans = new AttachmentScans(services);
  const chats = new Map<string, ChatIndex>();

  async function countMessage(parts: Part[], pause: Pause): Promise<number> {
    let tokens = 0;
    for (const part of parts) {
      tokens += await countLong(countableText(part), count, pause);
      if (part.functionCall || part.functionResponse) tokens += TOOL_PART_TOKENS;
      if (part.inlineData) tokens += await services.media.tokensInHistory(part.inlineData, pause);
    }
    return tokens;
  }

  return {
    count: (texts) => countEach(texts, (text, pause) => countLong(text, count, pause)),
    countParts: (messages) => countEach(messages, countMessage),
    abridge: async (text, room) => abridge(text, room, count),
    divide: async (text, room) => divide(text, room, count),

    scan: async (attachment, options, signal) => (await scans.scan(attachment, options, signal)).scan,
    maskedText: (attachment) =>
      scans.withSnapshots([attachment], undefined, ([snapshot]) => snapshot?.files[0]?.text ?? ''),
    countFiles: (paths, options, signal) => countFiles(paths, options, services, createPause(signal)),
    whole: (attachment, held) =>
      scans.withSnapshots([attachment], undefined, ([snapshot]) => selectWhole(snapshot!, held, count)),
    focus: (attachments, query, signal) =>
      scans.withSnapshots(attachments, signal, (snapshots) =>
        selectFocus((ranked) => scans.corpusOf(ranked), snapshots, query, count, createPause(signal)),
      ),
    async pack(chosen, options, query, signal) {
      const attachments = chosen.map((attachment) => ({ ...attachment, allowSecret: false }));
      for (const attachment of attachments) await scans.scan(attachment, options, signal);
      return scans.withSnapshots(attachments, signal, (snapshots) =>
        packSnapshots(attachments, snapshots, query, { count, pause: createPause(signal) }),
      );
    },
    async slice(versions, from, room, mediaBytes, without) {
      const snapshots = (await scans.versions(versions)).map((snapshot) => withoutFiles(snapshot, without));
      return selectSlice(snapshots, from, room, mediaBytes, count, createPause());
    },
    search: (attachments, query, room, held, signal) =>
      scans.withSnapshots(attachments, signal, (snapshots) =>
        selectSearch(
          (ranked) => scans.corpusOf(ranked),
          snapshots,
          { question: query, room, held },
          count,
          createPause(signal),
        ),
      ),
    lookUp: (attachments, query, room, signal) =>
      scans.withSnapshots(attachments, signal, (snapshots) =>
        lookUp(allFiles(snapshots), query, room, count, createPause(signal)),
      ),
    findName: (attachments, query, signal) =>
      scans.withSnapshots(attachments, signal, (snapshots) =>
        findName(allFiles(snapshots), query, createPause(signal)),
      ),
    changedAmong: (attachments, versions) =>
      scans.withSnapshots(attachments, undefined, (snapshots) => changedAmong(snapshots, versions)),
    locate: (attachments, path) =>
      scans.withSnapshots(attachments, undefined, (snapshots) => locate(allFiles(snapshots), path)),

    resolvePaths: async (paths, attachments, roots) =>
      paths.map((path) => resolvePath(path, attachments, roots)),
    editFile: async (...args) => (await import('../files/editing/edit-file')).editFile(...args),
    mapFolder: (folder, options, room) => mapFolder(folder, options, room, count, createPause()),
    readProject: (query, options, signal) => readProject(query, options, count, createPause(signal)),

    ...privacyRules,

    lastIndexed: async (chat) => chats.get(chat)?.lastId(),
    async index(chat, messages, reset) {
      const index = (!reset && chats.get(chat)) || new ChatIndex(count);
      chats.set(chat, index);
      await index.add(messages);
    },
    recall: async (chat, query) => (chats.get(chat) ?? new ChatIndex(count)).recall(query),

    async release(ids) {
      for (const id of ids) {
        scans.release(id);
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

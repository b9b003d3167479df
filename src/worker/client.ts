import type { WorkerPort, ReadOptions } from '../core/ports';
import type { Attachment } from '../core/types';
import { LeewayError, phrase } from '../core/util';
import { inBatches } from './batches';
import { Thread, ThreadDied } from './thread';

/**
 * The worker port on a thread of its own, which starts on first use. If the thread dies, the calls in flight are tried
 * once more in a new one, which is first given back the attachments that each call needs.
 */
export function startWorker(distDir: string, home?: string): WorkerPort & { dispose(): void } {
  let thread: Thread | undefined;
  let disposed = false;
  /** How each attachment was last read, and in which thread. */
  const scans = new Map<string, { options: ReadOptions; thread: Thread }>();
  /** For each chat, the thread that last said how far its recall index goes. */
  const indexes = new Map<string, Thread>();

  function liveThread(): Thread {
    if (disposed) throw new LeewayError(phrase('Leeway is shutting down.'));
    if (!thread?.isAlive) thread = new Thread({ distDir, home });
    return thread;
  }

  async function withRestart<T>(attempt: (thread: Thread) => Promise<T>): Promise<T> {
    for (let deaths = 0; ; deaths++) {
      try {
        return await attempt(liveThread());
      } catch (error) {
        if (!(error instanceof ThreadDied)) throw error;
        if (deaths === 0) continue;
        throw new LeewayError(
          phrase("Leeway's background worker stopped twice while reading or counting ({0}).", error.message),
        );
      }
    }
  }

  async function scan(current: Thread, attachment: Attachment, options: ReadOptions, signal?: AbortSignal) {
    const result = await current.call('scan', [attachment, options], signal);
    scans.set(attachment.id, { options, thread: current });
    return result as Awaited<ReturnType<WorkerPort['scan']>>;
  }

  function call<M extends keyof WorkerPort>(
    method: M,
    args: Parameters<WorkerPort[M]>,
    needs: Attachment[] = [],
    signal?: AbortSignal,
  ): ReturnType<WorkerPort[M]> {
    return withRestart(async (current) => {
      for (const attachment of needs) {
        const last = scans.get(attachment.id);
        if (last && last.thread !== current) await scan(current, attachment, last.options, signal);
      }
      return current.call(method, args, signal);
    }) as ReturnType<WorkerPort[M]>;
  }

  return {
    count: (texts) => inBatches(texts, (batch) => call('count', [batch])),
    countParts: (lists) => inBatches(lists, (batch) => call('countParts', [batch])),
    abridge: (...args) => call('abridge', args),
    divide: (...args) => call('divide', args),

    scan: (...args) => withRestart((current) => scan(current, ...args)),
    maskedText: (...args) => call('maskedText', args, args),
    countFiles: (paths, options, signal) => call('countFiles', [paths, options], [], signal),
    whole: (...args) => call('whole', args, [args[0]]),
    focus: (attachments, query, signal) => call('focus', [attachments, query], attachments, signal),
    pack: (attachments, options, query, signal) => call('pack', [attachments, options, query], [], signal),
    slice: (...args) =>
      call(
        'slice',
        args,
        args[0].map(({ attachment }) => attachment),
      ),
    search: (attachments, query, room, held, signal) =>
      call('search', [attachments, query, room, held], attachments, signal),
    lookUp: (attachments, query, room, signal) =>
      call('lookUp', [attachments, query, room], attachments, signal),
    findName: (attachments, query, signal) => call('findName', [attachments, query], attachments, signal),
    changedAmong: (...args) => call('changedAmong', args, args[0]),
    locate: (...args) => call('locate', args, args[0]),

    resolvePaths: (...args) => call('resolvePaths', args),
    editFile: (...args) => call('editFile', args),
    mapFolder: (...args) => call('mapFolder', args),
    readProject: (query, options, signal) => call('readProject', [query, options], [], signal),

    findHidden: (...args) => call('findHidden', args),
    mask: (texts) => inBatches(texts, (batch) => call('mask', [batch])),
    maskQuotes: (...args) => call('maskQuotes', args),

    lastIndexed: (chat) =>
      withRestart(async (current) => {
        indexes.set(chat, current);
        return (await current.call('lastIndexed', [chat])) as string | undefined;
      }),
    index: (chat, messages, reset) =>
      withRestart(async (current) => {
        // Added to a new thread, these would hide that the earlier ones are lost. Left empty, it is filled anew.
        if (!reset && (indexes.get(chat) ?? current) !== current) return;
        indexes.set(chat, current);
        await current.call('index', [chat, messages, reset]);
      }),
    recall: (...args) => call('recall', args),

    async release(ids) {
      for (const id of ids) indexes.delete(id);
      if (thread?.isAlive) await call('release', [ids]);
    },
    dispose() {
      disposed = true;
      thread?.stop();
    },
  };
}

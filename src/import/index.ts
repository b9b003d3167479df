import { once } from 'node:events';
import { join } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads';
import type { ImportedChat } from '../core/transfer/import';
import { yieldToEventLoop } from '../core/util/yield';

export interface ImportJob {
  /** A path, or the bytes of a file that has none. */
  file: string | Uint8Array;
  /** Takes the messages one by one. The chat follows on the thread's own port, with its list empty. */
  items: MessagePort;
}

/** Reads a saved chat on a thread that ends when it is done, and takes its messages over with pauses. */
export async function readChatOnThread(distDir: string, file: ImportJob['file']): Promise<ImportedChat> {
  const { port1: received, port2: items } = new MessageChannel();
  const workerData: ImportJob = { file, items };
  const worker = new Worker(join(distDir, 'import.js'), { workerData, transferList: [items], execArgv: [] });
  try {
    const [chat] = (await once(worker, 'message')) as [ImportedChat];
    const list: unknown[] = chat.kind === 'entries' ? chat.entries : chat.contents;
    // A listener would be given all that is waiting in one turn of the event loop.
    for (let next = receiveMessageOnPort(received); next; next = receiveMessageOnPort(received)) {
      list.push(next.message);
      await yieldToEventLoop();
    }
    return chat;
  } finally {
    received.close();
  }
}

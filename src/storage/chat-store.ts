import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { ChatListing, ChatLog, ChatStore } from '../core/ports';
import { indexChat } from './chat-index';
import { chatLines } from './chat-lines';
import { FileChatLog } from './chat-log';
import { hasAllWords } from './chat-search';
import { hashedName, namesIn, onDisk, unlessMissing } from './disk';

const CHATS_AT_ONCE = 4;

/** A plain id shows in its folder's name, so the chat can be listed even if its header is damaged. */
const PLAIN_FOLDER = /^chat-([a-z0-9_-]{1,64})$/;
const HASHED_FOLDER = /^hash-[0-9a-f]+$/;

/** The chats of one workspace, each in a folder that holds everything stored about it. */
export class FileChatStore implements ChatStore {
  constructor(private readonly folder: string) {}

  async list(query = ''): Promise<ChatListing[]> {
    const names = await onDisk('read', this.folder, () => namesIn(this.folder));
    const listings = await pLimit(CHATS_AT_ONCE).map(names, (name) => this.listingOf(name, query.trim()));
    return listings.filter((listing) => listing !== undefined).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  open(id: string): ChatLog {
    return new FileChatLog(this.folderOf(id), id);
  }

  exists(id: string): Promise<boolean> {
    const { path } = chatLines(this.folderOf(id));
    return onDisk('read', path, async () => Boolean((await stat(path).catch(unlessMissing))?.size));
  }

  delete(id: string): Promise<void> {
    const folder = this.folderOf(id);
    // The retries are for another process that is writing the chat's index at this moment.
    return onDisk('write', folder, () => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  }

  private folderOf(id: string): string {
    return join(this.folder, PLAIN_FOLDER.test(`chat-${id}`) ? `chat-${id}` : `hash-${hashedName(id)}`);
  }

  private async listingOf(name: string, query: string): Promise<ChatListing | undefined> {
    const folder = join(this.folder, name);
    const log = chatLines(folder);
    const id = HASHED_FOLDER.test(name)
      ? await log.readId().catch(() => undefined)
      : PLAIN_FOLDER.exec(name)?.[1];
    if (id === undefined) return undefined;
    try {
      const index = await indexChat(folder);
      if (!index) return undefined;
      const listing = { id, title: index.title || id, updatedAt: index.updatedAt };
      const match = query && (await index.find(query));
      if (match) return { ...listing, match };
      return hasAllWords(index.title, query) ? listing : undefined;
    } catch {
      // A chat that cannot be read is listed by its id, and opening it tells the user why.
      const file = await stat(log.path).catch(() => undefined);
      return file && !query ? { id, title: id, updatedAt: file.mtimeMs } : undefined;
    }
  }
}

import { resolve } from 'node:path';
import type { ChatStore, KeyValueStore, Ledger } from '../core/ports';
import { FileChatStore } from './chat-store';
import { hashedName } from './disk';
import { FileLedger } from './ledger';
import { FileMemory } from './memory';

/** The chats are those of `workspace`; the ledger and memory are shared by all. Nothing is touched until used. */
export function openStorage(
  home: string,
  workspace: string,
): { chats: ChatStore; ledger: Ledger; memory: KeyValueStore } {
  return {
    chats: new FileChatStore(resolve(home, 'chats', hashedName(workspace))),
    ledger: new FileLedger(resolve(home, 'ledger')),
    memory: new FileMemory(resolve(home, 'memory')),
  };
}

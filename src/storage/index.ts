import { resolve } from 'node:path';
import type { ChatStore, KeyValueStore, Ledger } from '../core/ports';
import { FileChatStore } from './chat-store';
import { hashedName } from './disk';
import { FileLedger, type LedgerOptions } from './ledger';
import { FileMemory } from './memory';

export interface StorageOptions extends Pick<LedgerOptions, 'origin'> {
  /** The folder that the editor and the CLI share, where that is not `home` itself. */
  sharedHome?: string;
}

/** The chats are those of `workspace`; the rest serves all workspaces. Nothing is touched until it is used. */
export function openStorage(
  home: string,
  workspace: string,
  { sharedHome = home, origin }: StorageOptions = {},
): { chats: ChatStore; ledger: Ledger; memory: KeyValueStore; sharedMemory: KeyValueStore } {
  return {
    chats: new FileChatStore(resolve(home, 'chats', hashedName(workspace))),
    ledger: new FileLedger(resolve(sharedHome, 'ledger'), { origin, editorFolder: resolve(home, 'ledger') }),
    memory: new FileMemory(resolve(home, 'memory')),
    sharedMemory: new FileMemory(resolve(sharedHome, 'memory')),
  };
}

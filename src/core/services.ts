import type { Shelf } from './chat/shelf';
import type { ChatStore, Clock, KeyValueStore, Ledger, Library, Logger, ModelPort } from './ports';
import type { Gateway } from './request/gateway';
import type { Settings } from './types';
import type { Accountant } from './usage/accountant';

/** What the outer parts lend to the core. */
export interface Ports {
  model: ModelPort;
  library: Library;
  chats: ChatStore;
  ledger: Ledger;
  memory: KeyValueStore;
  clock: Clock;
  log: Logger;
  settings: () => Settings;
}

/** What all chats share. */
export interface Services extends Ports {
  accountant: Accountant;
  gateway: Gateway;
  /** The chats' shelves that hold an attachment. The library keeps one for as long as any of them does. */
  shelves: Set<Shelf>;
}

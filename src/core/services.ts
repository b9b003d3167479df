import type { Accountant } from './budget/accountant';
import type { Shelf } from './chat/shelf';
import type { Library } from './ports/library';
import type { ModelPort } from './ports/model';
import type { ChatStore, Ledger, Memory } from './ports/storage';
import type { Clock, Logger } from './ports/system';
import type { Gateway } from './recovery/gateway';
import type { Settings } from './settings';

/** What the outer parts lend to the core. */
export interface Ports {
  model: ModelPort;
  library: Library;
  chats: ChatStore;
  ledger: Ledger;
  memory: Memory;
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

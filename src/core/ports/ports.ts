import type { Settings } from '../types';
import type { WorkerPort } from './worker';
import type { ModelPort } from './model';
import type { ChatStore, KeyValueStore, Ledger } from './storage';
import type { Clock, Logger } from './system';

/** All that the core needs from outside. */
export interface Ports {
  model: ModelPort;
  worker: WorkerPort;
  chats: ChatStore;
  ledger: Ledger;
  memory: KeyValueStore;
  /** What the editor and the CLI both go by: the daily cap, and each account's tier. */
  sharedMemory: KeyValueStore;
  clock: Clock;
  log: Logger;
  settings: () => Settings;
}

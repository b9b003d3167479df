import type { Entry, LedgerRecord, RecordOf } from '../types';
import type { Wording } from '../util';

/** The message that a search found, which may be on any branch. */
export interface ChatMatch {
  message: string;
  snippet: string;
}

export interface ChatListing {
  id: string;
  /** The last `title` entry, else the start of the first message of the current branch. */
  title: string;
  updatedAt: number;
  match?: ChatMatch;
}

export interface LogContents {
  entries: Entry[];
  /** One sentence for each damaged line that was passed over. */
  problems: Wording[];
}

/** One chat's append-only log. Failures reject with a `LeewayError` that names the cause. */
export interface ChatLog {
  /**
   * What this log has neither read nor appended yet: everything at first, then other processes' entries.
   * `onEntry` sees them as they are parsed, and may see some twice.
   */
  read(onEntry?: (entry: Entry) => void): Promise<LogContents>;
  /** Resolves once the entries would survive a crash. The first append creates the log. */
  append(entries: Entry[]): Promise<void>;
  /** Waits for the sole right to extend the conversation, and resolves to the function that gives it up. */
  lock(signal?: AbortSignal, onWait?: () => void): Promise<() => Promise<void>>;
}

export interface ChatStore {
  /** Newest first. With a query, only chats with all of its words in the title or in one message, in any case. */
  list(query?: string): Promise<ChatListing[]>;
  /** Any string is a valid id. */
  open(id: string): ChatLog;
  exists(id: string): Promise<boolean>;
  delete(id: string): Promise<void>;
}

export interface LedgerNews {
  records: LedgerRecord[];
  /** These are all the records, so any that were given before are to be forgotten. */
  isRestart: boolean;
}

/** The record of usage, shared by the editor and the CLI. It holds no message text. */
export interface Ledger {
  /** Resolves once every process can read the record. */
  append(record: LedgerRecord): Promise<void>;
  /** The records from a time on, oldest first, other processes' included. Cheap when little is new. */
  read(since: number): Promise<readonly LedgerRecord[]>;
  /** Gives a function that reads the records from a time on, each once, and keeps none in memory. */
  follow(since: number): () => Promise<LedgerNews>;
  /** Whether the process that made a reservation is still there to settle it. */
  isRunning(reservation: RecordOf<'reservation'>): boolean;
}

/** Small JSON values that outlive the process and can be learned again if lost. */
export interface KeyValueStore {
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
}

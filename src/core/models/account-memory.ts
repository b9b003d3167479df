import type { KeyValueStore, Logger } from '../ports';
import { messageOf } from '../util';

/** Values that are stored for the account in use. One that could not be stored still holds for this process. */
export class AccountMemory {
  private readonly unsaved = new Map<string, unknown>();

  /** `what` names the values in the log. */
  constructor(
    private readonly what: string,
    private readonly store: KeyValueStore,
    private readonly accountId: () => Promise<string>,
    private readonly log: Logger,
  ) {}

  async get(name: string): Promise<unknown> {
    const key = `${await this.accountId()}/${name}`;
    return this.unsaved.get(key) ?? this.store.get(key).catch(() => undefined);
  }

  async set(name: string, value: unknown): Promise<void> {
    const key = `${await this.accountId()}/${name}`;
    try {
      await this.store.set(key, value);
      this.unsaved.delete(key);
    } catch (error) {
      this.unsaved.set(key, value);
      this.log.warn(`Could not store ${this.what}: ${messageOf(error)}`);
    }
  }
}

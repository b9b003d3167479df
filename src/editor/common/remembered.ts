import * as vscode from 'vscode';
import { version } from '../../../package.json';
import { accountOf } from '../../gemini/connection';
import type { Accounts } from './accounts';
import { readSettings } from './settings';

export interface Kept<T> {
  value: T;
  expiresAt?: number;
}

type Stored<T> = Kept<T> & { basis: string };

/**
 * Something that took the SDK or the vocabulary to work out, kept so that the next start-up needs neither.
 * It holds for one release, language, sign-in and set of settings.
 */
export class Remembered<T> {
  constructor(
    private readonly state: vscode.Memento,
    private readonly key: string,
    private readonly accounts: Pick<Accounts, 'connect'>,
  ) {}

  get wasEverSet(): boolean {
    return this.state.get(this.key) !== undefined;
  }

  /** Undefined if there is none that still holds. */
  async get(): Promise<Kept<T> | undefined> {
    const stored = this.state.get<Stored<T>>(this.key);
    const holds = stored && (stored.expiresAt ?? Infinity) > Date.now();
    return holds && stored.basis === (await this.basis()) ? stored : undefined;
  }

  /** The basis is taken first, so that a change during slow work does not pass its result for current. */
  async set(workOut: () => Kept<T> | Promise<Kept<T>>): Promise<Kept<T>> {
    const stored: Stored<T> = { basis: await this.basis(), ...(await workOut()) };
    if (JSON.stringify(stored) !== JSON.stringify(this.state.get(this.key)))
      await this.state.update(this.key, stored);
    return stored;
  }

  private async basis(): Promise<string> {
    const connection = await this.accounts.connect().catch(() => undefined);
    const account = connection && accountOf(connection).id;
    return JSON.stringify([version, vscode.env.language, account, readSettings()]);
  }
}

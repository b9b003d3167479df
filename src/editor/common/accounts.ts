import * as vscode from 'vscode';
import type { AuthKind } from '../../core/common';
import { connectionFromEnvironment, type Connection } from '../../gemini/connection';
import { readConnectionSettings, writeSetting } from './settings';

export type KeyKind = Extract<AuthKind, 'apiKey' | 'vertexExpress'>;

/** Each kind of key has a secret of its own, so that neither is ever sent to the other's service. */
const SECRETS: Record<KeyKind, string> = {
  apiKey: 'leeway.apiKey',
  vertexExpress: 'leeway.vertexExpressKey',
};

const CONNECTION_SETTINGS = ['leeway.auth', 'leeway.vertex', 'leeway.baseUrl'];

/** The user's sign-in: keys in secret storage, the rest in settings, and the environment behind both. */
export class Accounts implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  /** Every measurement asks for the connection, and each read of a secret is a round trip to the window. */
  private readonly keys = new Map<KeyKind, Thenable<string | undefined>>();

  /** Also fires for a change made in another window. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      secrets.onDidChange(() => this.forget()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (CONNECTION_SETTINGS.some((setting) => change.affectsConfiguration(setting))) this.changed.fire();
      }),
      this.onDidChange(() => void this.publish()),
    );
  }

  /** Undefined while signed out. */
  async connect(): Promise<Connection | undefined> {
    const chosen = readConnectionSettings();
    if (!chosen) return undefined;
    const auth = chosen.auth ?? 'apiKey';
    const key = auth === 'apiKey' || auth === 'vertexExpress' ? await this.key(auth) : undefined;
    return connectionFromEnvironment(process.env, { ...chosen, key });
  }

  async useKey(kind: KeyKind, key: string): Promise<void> {
    await this.secrets.store(SECRETS[kind], key);
    this.forget();
    // With no `auth` setting, a stored API key wins over the environment.
    await writeSetting('auth', kind === 'apiKey' ? undefined : kind);
  }

  async useGoogleCredentials(auth: 'google' | 'vertex', project: string, location?: string): Promise<void> {
    await writeSetting('vertex.project', project || undefined);
    if (location) await writeSetting('vertex.location', location);
    await writeSetting('auth', auth);
  }

  async signOut(): Promise<void> {
    for (const secret of Object.values(SECRETS)) await this.secrets.delete(secret);
    this.forget();
    await writeSetting('auth', undefined);
  }

  /** Has all that follows from the account worked out again, as after a change to its learned limits. */
  announceChange(): void {
    this.changed.fire();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private key(kind: KeyKind): Thenable<string | undefined> {
    const key = this.keys.get(kind) ?? this.secrets.get(SECRETS[kind]);
    this.keys.set(kind, key);
    // A keychain that was locked may answer the next time.
    key.then(undefined, () => this.keys.delete(kind));
    return key;
  }

  /** The walkthrough ticks its first step by this. */
  private async publish(): Promise<void> {
    const connection = await this.connect().catch(() => undefined);
    await vscode.commands.executeCommand('setContext', 'leeway.signedIn', connection !== undefined);
  }

  private forget(): void {
    this.keys.clear();
    this.changed.fire();
  }
}

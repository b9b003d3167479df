import * as l10n from '@vscode/l10n';
import { completeForeign, type Caller, type ExternalResult } from './chat/foreign';
import { ChatSession } from './chat/session';
import type { Account, ChatStore, KeyValueStore, Ledger, Library } from './ports';
import { Gateway } from './request/gateway';
import type { Ports, Services } from './services';
import { forkOf } from './transcript/branching';
import { messagesOf } from './transcript/from-contents';
import type { ImportedChat } from './transfer/import';
import { recount } from './transfer/recount';
import type {
  Budget,
  ExternalRequest,
  Host,
  KnownQuota,
  LedgerRecord,
  ModelInfo,
  Settings,
  Tier,
} from './types';
import { Accountant } from './usage/accountant';
import { LeewayError } from './util';
import { newId } from './util/hash';

/** The core, as the editor and the CLI see it: its chats, the account's models and limits, and the ledger. */
export class Leeway {
  readonly library: Library;
  readonly chats: ChatStore;
  readonly memory: KeyValueStore;
  readonly ledger: Ledger;
  private readonly accountant: Accountant;
  private readonly services: Services;

  constructor(ports: Ports) {
    ({ library: this.library, chats: this.chats, memory: this.memory, ledger: this.ledger } = ports);
    this.accountant = new Accountant(ports);
    this.services = {
      ...ports,
      accountant: this.accountant,
      gateway: new Gateway(ports, this.accountant),
      shelves: new Set(),
    };
  }

  settings(): Settings {
    return this.services.settings();
  }

  /** Nothing is stored until something is said in it. */
  newChat(host: Host): ChatSession {
    return new ChatSession(newId(), host, this.services);
  }

  openChat(id: string, host: Host): Promise<ChatSession> {
    return new ChatSession(id, host, this.services).load();
  }

  async importChat(chat: ImportedChat, host: Host, id = newId()): Promise<ChatSession> {
    if (await this.chats.exists(id))
      throw new LeewayError(l10n.t('There is a chat named "{0}" already. Import under another name.', id));
    const session = new ChatSession(id, host, this.services);
    if (chat.kind === 'entries') {
      await recount(chat.entries, this.library);
      return session.load(chat.entries);
    }
    await session.load(await messagesOf(chat.contents, this.library, this.services.clock.now()));
    if (chat.title?.trim()) await session.rename(chat.title);
    return session;
  }

  /** A new chat that holds this one up to a message. */
  async forkChat(chat: ChatSession, messageId: string, host: Host): Promise<ChatSession> {
    const branch = forkOf(chat.lineage(), messageId, this.services.clock.now());
    const digests = chat.entries().filter(({ kind }) => kind === 'digest');
    const fork = await this.newChat(host).load([...branch, ...digests]);
    await fork.rename(l10n.t('Fork of {0}', chat.title));
    return fork;
  }

  complete(request: ExternalRequest, caller: Caller): Promise<ExternalResult> {
    return completeForeign(request, caller, this.services);
  }

  account(): Promise<Account | undefined> {
    return this.accountant.account();
  }

  /** Why the server refuses the sign-in, if it does. */
  async refusal(): Promise<string | undefined> {
    return (await this.services.model.refusal())?.message;
  }

  models(): Promise<ModelInfo[]> {
    return this.accountant.models();
  }

  async budget(model: string): Promise<Budget> {
    return (await this.accountant.limits(model)).budget;
  }

  tier(): Promise<Tier | undefined> {
    return this.accountant.tier();
  }

  async quotas(): Promise<KnownQuota[]> {
    const { model, fallbackModels, summaryModel } = this.settings();
    const models = [...new Set([model, ...fallbackModels, summaryModel])];
    return (await Promise.all(models.map((id) => this.accountant.quotas(id)))).flat();
  }

  async forgetLimits(): Promise<void> {
    const { model, fallbackModels, summaryModel } = this.settings();
    const listed = (await this.models()).map(({ id }) => id);
    const models = new Set([model, ...fallbackModels, summaryModel, ...listed]);
    await (await this.accountant.lessons()).forgetLimits([...models]);
  }

  record(record: LedgerRecord): Promise<void> {
    return this.accountant.record(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    return this.accountant.onRecord(listener);
  }
}

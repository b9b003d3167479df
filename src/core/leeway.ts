import * as l10n from '@vscode/l10n';
import type { SharedServices } from './chat/chat-parts';
import { answerExternal, type Caller, type ExternalResult } from './chat/external';
import { ProxiedRequests } from './chat/proxied';
import { RecentCounts } from './chat/recent-counts';
import { ChatSession } from './chat/session';
import { checkConnection } from './jobs/check-connection';
import { AgentMonitor } from './monitor/agent-monitor';
import type { Account, ChatStore, Host, KeyValueStore, WorkerPort, Ports } from './ports';
import { markWithoutSecrets } from './privacy/without-secrets';
import { createSender } from './request/create-sender';
import type { Sender } from './request/send-attempt';
import { forkOf } from './transcript/branching';
import { messagesOf } from './transcript/from-contents';
import type { ImportedChat } from './transfer/import';
import { recount } from './transfer/recount';
import type {
  AgentStatus,
  Budget,
  Check,
  ExternalRequest,
  KnownQuota,
  LedgerRecord,
  ModelInfo,
  Settings,
  Tier,
} from './types';
import { shareDailyCap } from './usage/billing';
import type { UsageLedger } from './usage/usage-ledger';
import { LeewayError } from './util';
import { newId } from './util/hash';

/** The core, as the editor and the CLI see it: its chats, the account's models and limits, and the ledger. */
export class Leeway {
  readonly worker: WorkerPort;
  readonly chats: ChatStore;
  readonly memory: KeyValueStore;
  readonly ledger: Pick<UsageLedger, 'read' | 'today' | 'usageLimits'>;
  readonly proxied: ProxiedRequests;
  private readonly sender: Sender;
  private readonly externalCounts: RecentCounts;
  private readonly shared: SharedServices;

  constructor(private readonly ports: Ports) {
    ({ worker: this.worker, chats: this.chats, memory: this.memory } = ports);
    const sender = (this.sender = createSender(ports, ports.worker));
    this.ledger = sender.ledger;
    this.proxied = new ProxiedRequests(ports);
    this.externalCounts = new RecentCounts(ports.worker);
    this.shared = { ports, sender, openScans: new Set() };
  }

  settings(): Settings {
    return this.ports.settings();
  }

  /** Nothing is stored until something is said in it. */
  newChat(host: Host): ChatSession {
    return new ChatSession(newId(), host, this.shared);
  }

  /** `readsAhead` is for a chat that will be measured or asked at once. */
  openChat(id: string, host: Host, options: { readsAhead?: boolean } = {}): Promise<ChatSession> {
    return new ChatSession(id, host, this.shared).load([], options);
  }

  async importChat(chat: ImportedChat, host: Host, id = newId()): Promise<ChatSession> {
    if (await this.chats.exists(id))
      throw new LeewayError(l10n.t('There is a chat named "{0}" already. Import under another name.', id));
    if (chat.kind === 'entries') await recount(chat.entries, this.worker);
    const entries =
      chat.kind === 'entries'
        ? chat.entries
        : await messagesOf(chat.contents, this.worker, this.ports.clock.now());
    await markWithoutSecrets(entries, this.worker);
    const session = await new ChatSession(id, host, this.shared).load(entries);
    if (chat.kind === 'contents' && chat.title?.trim()) await session.rename(chat.title);
    return session;
  }

  /** A new chat that holds this one up to a message. */
  async forkChat(chat: ChatSession, messageId: string, host: Host): Promise<ChatSession> {
    const branch = forkOf(chat.lineage(), messageId, this.ports.clock.now());
    const unlinked = chat.entries().filter(({ kind }) => kind === 'digest' || kind === 'decision');
    const fork = await this.newChat(host).load([...branch, ...unlinked]);
    await fork.rename(l10n.t('Fork of {0}', chat.title));
    return fork;
  }

  complete(request: ExternalRequest, caller: Caller): Promise<ExternalResult> {
    return answerExternal(request, caller, this.sender, this.worker, this.externalCounts);
  }

  /** Follows one program that sends through the proxy. */
  monitorAgent(names: Pick<AgentStatus, 'client' | 'project'>, onChange: () => void): AgentMonitor {
    return new AgentMonitor(names, this.sender, onChange);
  }

  account(): Promise<Account | undefined> {
    return this.ports.model.account();
  }

  /** Why the server refuses the sign-in, if it does. */
  async refusal(): Promise<string | undefined> {
    return (await this.ports.model.refusal())?.message;
  }

  checkConnection(signal: AbortSignal): Promise<{ checks: Check[]; costUsd: number }> {
    return checkConnection(this.sender, signal);
  }

  models(): Promise<ModelInfo[]> {
    return this.sender.catalogue.models();
  }

  async budget(model: string): Promise<Budget> {
    return (await this.sender.catalogue.limits(model)).budget;
  }

  /** Missing until it is settled. */
  async tier(): Promise<Tier | undefined> {
    return (await this.sender.billing.pricing()).tier;
  }

  declareTier(tier: Tier): Promise<void> {
    return this.sender.billing.declareTier(tier);
  }

  /** Makes the present setting the cap of every command that is given none. */
  shareDailyCap(): Promise<void> {
    return shareDailyCap(this.ports.sharedMemory, this.settings().dailyCapUsd);
  }

  async quotas(): Promise<KnownQuota[]> {
    const { model, fallbackModels, summaryModel } = this.settings();
    const models = [...new Set([model, ...fallbackModels, summaryModel])];
    return (await Promise.all(models.map((id) => this.sender.ledger.quotas(id)))).flat();
  }

  async forgetLimits(): Promise<void> {
    const { model, fallbackModels, summaryModel } = this.settings();
    const listed = (await this.models()).map(({ id }) => id);
    const models = new Set([model, ...fallbackModels, summaryModel, ...listed]);
    await this.sender.learned.forgetLimits([...models]);
    await this.sender.billing.forgetTier();
  }

  record(record: LedgerRecord): Promise<void> {
    return this.sender.ledger.record(record);
  }

  onRecord(listener: (record: LedgerRecord) => void): () => void {
    return this.sender.ledger.onRecord(listener);
  }
}

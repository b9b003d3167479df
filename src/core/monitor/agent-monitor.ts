import { LRUCache } from 'lru-cache';
import type { ProxiedAttempt, ProxiedResult } from '../chat/proxied';
import { TokenManager } from '../context/token-manager';
import type { Sender } from '../request/send-attempt';
import type { AgentEvent, AgentStatus, LedgerRecord, Meter } from '../types';
import { newId } from '../util/hash';
import { agentMeter } from './agent-meter';
import { ProactiveTokenMonitor } from './monitor';

const KEPT_EVENTS = 30;
const WATCHED_CONVERSATIONS = 64;

/** Follows the requests that one program sends through the proxy: its meter, totals, alerts and compressions. */
export class AgentMonitor {
  /** Stands for the agent in the ledger, as a chat's id does. */
  private readonly id = newId();
  /** Missing until a request has left. */
  status?: AgentStatus;
  private readonly totals = { requests: 0, failed: 0, shrunk: 0, recovered: 0, leftOutTokens: 0, costUsd: 0 };
  private events: AgentEvent[] = [];
  private usesTools = false;
  private readonly alerts = new LRUCache<string, ProactiveTokenMonitor>({ max: WATCHED_CONVERSATIONS });

  constructor(
    private readonly names: Pick<AgentStatus, 'client' | 'project'>,
    private readonly sender: Pick<Sender, 'clock' | 'settings' | 'ledger'>,
    private readonly onChange: () => void,
  ) {}

  /** What its requests are booked under. */
  get booking() {
    return { chat: this.id, ...this.names };
  }

  onWait(waitingUntil: number): void {
    this.update({ waitingUntil });
  }

  onAttempt(attempt: ProxiedAttempt): void {
    this.usesTools ||= attempt.hasTools;
    this.show(attempt, attempt.tokens, 0);
  }

  async onResult(result: ProxiedResult): Promise<void> {
    const { clock } = this.sender;
    const at = clock.now();
    const records: LedgerRecord[] = [];
    if (result.kind === 'relayed') records.push(...this.noteReply(result, at));
    else if (result.kind !== 'stopped') {
      this.totals.failed++;
      this.addEvent({
        kind: 'failure',
        at,
        outcome: result.kind === 'failed' ? result.failure.kind : result.kind,
      });
    }
    this.update({ waitingUntil: undefined });
    for (const record of records) await this.sender.ledger.record(record);
  }

  private noteReply(result: Extract<ProxiedResult, { kind: 'relayed' }>, at: number): LedgerRecord[] {
    const { attempt, usage, costUsd, wasRecovered } = result;
    const { totals } = this;
    const stamp = { at, chat: this.id, client: this.names.client };
    const records: LedgerRecord[] = [];
    totals.requests++;
    totals.failed += Number(result.hasFailed);
    totals.shrunk += Number(attempt.leftOutTokens > 0);
    totals.recovered += Number(wasRecovered);
    totals.leftOutTokens += attempt.leftOutTokens;
    totals.costUsd += costUsd;
    if (wasRecovered) this.addEvent({ kind: 'recovery', at });

    const { compression } = attempt;
    if (compression) {
      const { before, after } = compression;
      this.addEvent({ kind: 'compression', at, before: before.tokens, after: after.tokens });
      const report = {
        ...compression,
        strategy: 'auto',
        ratio: after.tokens / before.tokens,
        costUsd: 0,
      } as const;
      records.push({ ...stamp, kind: 'compression', checkpoint: newId(), automatic: true, report });
      if (!wasRecovered)
        records.push({
          ...stamp,
          kind: 'overflow',
          how: 'prevented',
          tokens: before.tokens,
          limit: attempt.budget.tokens,
        });
    }

    const context = new TokenManager(attempt.budget.tokens);
    context.updateTokenUsage(usage ?? { input: attempt.tokens });
    const tokens = context.getCurrentUsage();
    this.show(attempt, tokens, usage ? tokens : 0);
    const alert = this.alertsOf(attempt.conversation).observe(this.meterOf(attempt, tokens), 'reply');
    if (!alert) return records;
    const { level, budget, message } = alert;
    this.addEvent({ kind: 'alert', at, level, tokens, budget });
    return [...records, { ...stamp, kind: 'alert', level, tokens, budget, message }];
  }

  /** An agent's side requests, such as for a title, have no tools and do not change the meter. */
  private show(attempt: ProxiedAttempt, tokens: number, measured: number): void {
    if (this.usesTools && !attempt.hasTools) return this.update({ waitingUntil: undefined });
    const { model, budget, leftOutTokens } = attempt;
    const { level } = this.meterOf(attempt, tokens);
    const { id, names, totals, events } = this;
    this.status = {
      id,
      ...names,
      updatedAt: 0,
      model,
      budget,
      tokens,
      measured,
      level,
      leftOutTokens,
      totals,
      events,
    };
    this.update({});
  }

  private update(change: Partial<AgentStatus>): void {
    if (!this.status) return;
    const { totals, events, sender } = this;
    this.status = {
      ...this.status,
      ...change,
      totals: { ...totals },
      events,
      updatedAt: sender.clock.now(),
    };
    this.onChange();
  }

  private addEvent(event: AgentEvent): void {
    this.events = [event, ...this.events].slice(0, KEPT_EVENTS);
  }

  private alertsOf(conversation: string): ProactiveTokenMonitor {
    const monitor =
      this.alerts.get(conversation) ?? new ProactiveTokenMonitor(() => this.sender.settings().thresholds);
    this.alerts.set(conversation, monitor);
    return monitor;
  }

  private meterOf({ model, budget }: ProxiedAttempt, tokens: number): Meter {
    return agentMeter(model, budget, tokens, this.sender.settings().thresholds);
  }
}

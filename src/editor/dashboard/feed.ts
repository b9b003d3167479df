import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { reachOf, reportOf, type Leeway } from '../../core';
import {
  messageOf,
  priceOf,
  PRICES_DATE,
  runningSessionsOf,
  sum,
  type AgentSession,
  type LedgerRecord,
  type LoggedSessions,
  type Report,
} from '../../core/common';
import type { ToDashboard } from '../../protocol/dashboard';
import { readAgents, watchAgents } from '../../storage/agent-files';
import { sharedHome } from '../../storage/shared-home';
import type { CurrentChat } from '../chat/current-chat';
import { SerialTask } from '../common/serial-task';
import { loggedSessions } from './logged-sessions';
import { turnsLeft } from './monitors';
import type { Preferences } from './preferences';

const LIVE_DELAY_MS = 50;
const REPORT_DELAY_MS = 400;

/** Other windows add to the ledger, Gemini CLI adds to its sessions, and a minute's quota frees itself, with no event to say so. */
const POLL_MS = 5000;

export async function titlesOf(leeway: Leeway): Promise<Map<string, string>> {
  return new Map((await leeway.chats.list()).map(({ id, title }) => [id, title]));
}

/**
 * Keeps a visible page current. A hidden dashboard has no feed, and so does no work. The meter and the
 * ledger travel apart: typing and streaming send the meter, and only new records make a new report.
 */
export class Feed implements vscode.Disposable {
  /** The report that the page shows. */
  report: Report | undefined;
  agents: AgentSession[] = [];

  private readonly live = new SerialTask(() => this.sendLive(), LIVE_DELAY_MS);
  private readonly history = new SerialTask(() => this.sendHistory(), REPORT_DELAY_MS);
  private readonly proxied = new SerialTask(() => this.sendProxied(), LIVE_DELAY_MS);
  private readonly subscriptions: vscode.Disposable;
  /** Counts the changes, besides new records and a new day, that call for a new report. */
  private version = 0;
  /** What the last report was made from. */
  private reported: string | undefined;
  /** Worked out only when the chat has changed, since it takes a walk through all of it. */
  private canUndo: boolean | undefined;

  constructor(
    private readonly leeway: Leeway,
    private readonly current: CurrentChat,
    private readonly preferences: Preferences,
    private readonly post: (message: ToDashboard) => void,
  ) {
    const poll = setInterval(() => this.history.schedule(), POLL_MS);
    this.subscriptions = vscode.Disposable.from(
      this.live,
      this.history,
      this.proxied,
      { dispose: watchAgents(sharedHome(), () => this.proxied.schedule()) },
      { dispose: () => clearInterval(poll) },
      { dispose: leeway.onRecord(() => this.history.schedule()) },
      current.onDidMeasure(() => this.live.schedule()),
      current.onChatEvent(({ kind }) => {
        if (kind === 'changed') this.canUndo = undefined;
        if (kind === 'changed' || kind === 'activity') this.live.schedule();
      }),
      current.onDidChangeSession(() => this.sendAll()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('leeway')) this.sendAll();
      }),
    );
  }

  sendAll(): void {
    this.canUndo = undefined;
    this.version++;
    void this.live.run();
    void this.proxied.run();
    void this.history.run();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private sendLive(): void {
    const { session, meter, reading } = this.current;
    this.canUndo ??= session.items().some((item) => item.kind === 'checkpoint' && item.state === 'active');
    const live = {
      title: session.title,
      meter,
      reading,
      thresholds: this.leeway.settings().thresholds,
      turnsLeft: meter && turnsLeft(session, meter),
      busy: session.activity.kind !== 'idle',
      canUndo: this.canUndo,
      folders: this.current.estimates.flatMap(({ id, scan }) => (scan?.isFolder ? id : [])),
    };
    this.post({ kind: 'live', live });
  }

  private async sendProxied(): Promise<void> {
    this.post({ kind: 'proxied', agents: await readAgents(sharedHome()) });
  }

  private async sendHistory(): Promise<void> {
    try {
      const { version } = this;
      const since = reachOf(Date.now(), this.preferences.filter, this.current.session.entries()[0]?.at);
      const [records, logged] = await Promise.all([this.leeway.ledger.read(since), loggedSessions()]);
      // Settling a request, or the tier, changes costs and not the number of records.
      const costs = sum(records, (record) =>
        record.kind === 'request' ? (record.costUsd ?? 0) + Number(record.assumedPaid ?? false) : 0,
      );
      const rows = sum(logged.sessions, (session) => session.rows.length);
      const basis = [
        version,
        new Date().toDateString(),
        records.length,
        records.at(-1)?.at,
        costs,
        rows,
        logged.problems.length,
      ].join();
      if (basis !== this.reported) await this.sendReport(records, logged);
      this.reported = basis;
      await this.sendLimits(records, logged);
    } catch (error) {
      this.post({ kind: 'problem', text: messageOf(error) });
    }
  }

  private async sendLimits(records: readonly LedgerRecord[], { sessions }: LoggedSessions): Promise<void> {
    const { leeway } = this;
    const { dailyCapUsd, model, thresholds } = leeway.settings();
    const now = Date.now();
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    this.agents = runningSessionsOf(sessions, folders, now, thresholds, records);
    const capUsd = (await leeway.tier()) === 'free' ? undefined : dailyCapUsd;
    const limits = {
      dailyCapUsd,
      todayUsd: (await leeway.ledger.today()).spentUsd,
      quotas: await leeway.quotas(),
      usageLimits: await leeway.ledger.usageLimits(this.current.meter?.model ?? model, capUsd),
      now,
      agents: this.agents,
      pricesDate: PRICES_DATE,
    };
    this.post({ kind: 'limits', limits });
  }

  private async sendReport(records: readonly LedgerRecord[], logged: LoggedSessions): Promise<void> {
    const titles = await titlesOf(this.leeway);
    const settings = this.leeway.settings();
    const options = {
      now: Date.now(),
      chat: this.current.session.id,
      filter: this.preferences.filter,
      dismissed: new Set(this.preferences.dismissed),
      titles,
      logged,
      settings,
      prices: (model: string, tokens: number) => priceOf(model, tokens, settings.prices),
    };
    this.report = await reportOf(records, options, setImmediate);
    this.post({ kind: 'report', report: this.report });
  }
}

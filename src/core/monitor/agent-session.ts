import * as l10n from '@vscode/l10n';
import { bundledModel } from '../models/bundled-models';
import { budgetOf } from '../models/limits';
import {
  LOGGED,
  type AgentEvent,
  type LedgerRecord,
  type LimitHit,
  type LoggedSession,
  type Meter,
  type Thresholds,
} from '../types';
import { agentMeter } from './agent-meter';
import { describeUsage } from './describe';
import { ProactiveTokenMonitor } from './monitor';
import { isSameRequest, usageAt } from './sources';

/** A session that has been silent for longer is no longer taken to be running. */
const RUNNING_MS = 30 * 60_000;

/** A Gemini CLI session as of its last reply, or of the limit that it hit after that. */
export interface AgentSession extends Pick<Meter, 'model' | 'budget' | 'tokens' | 'measured' | 'level'> {
  id: string;
  path: string;
  at: number;
  limitHit?: LimitHit['kind'];
  turnsLeft?: number;
  /** Newest first. */
  events: AgentEvent[];
}

/**
 * The sessions that Gemini CLI is running in these folders, the latest first. One that goes through the proxy,
 * as the ledger's `records` show, has the proxy's own panel until it hits a limit.
 */
export function runningSessionsOf(
  sessions: readonly LoggedSession[],
  folders: readonly string[],
  now: number,
  thresholds: Thresholds,
  records: readonly LedgerRecord[],
): AgentSession[] {
  const running = sessions
    .filter(({ isSubagent, project }) => !isSubagent && folders.some((folder) => isWithin(project, folder)))
    .filter((session) => now - lastActiveAt(session) <= RUNNING_MS)
    .toSorted((a, b) => lastActiveAt(b) - lastActiveAt(a));
  // A session that was resumed may have two files.
  return running
    .filter((session) => session === running.find(({ id }) => id === session.id))
    .filter((session) => session.limitHit ?? !isProxied(session, records))
    .map((session) => replay(session, thresholds));
}

function isProxied({ rows }: LoggedSession, records: readonly LedgerRecord[]): boolean {
  const row = rows.length - LOGGED.width;
  const [usage, at] = [usageAt(rows, row), rows[row + LOGGED.at]!];
  return records.some((record) => record.kind === 'request' && isSameRequest(record, usage, at));
}

/** Creates a check that is true once for each new event of a session at the critical level. */
export function createTroubleCheck(): (session: AgentSession) => boolean {
  const toldAt = new Map<string, number>();
  return ({ id, level, events: [latest] }) => {
    if (level !== 'critical' || !latest || latest.at <= (toldAt.get(id) ?? 0)) return false;
    toldAt.set(id, latest.at);
    return true;
  };
}

export function describeAgentTrouble({ limitHit, tokens, budget }: AgentSession): string {
  if (!limitHit) return l10n.t('Gemini CLI’s context is at {0}.', describeUsage(tokens, budget.tokens));
  return {
    overflow: l10n.t('Gemini CLI stopped: its request is too long for the model.'),
    rateLimit: l10n.t('Gemini CLI stopped at a rate limit.'),
    dailyQuota: l10n.t('Gemini CLI stopped: the model’s daily quota is used up.'),
    noQuota: l10n.t('Gemini CLI stopped: the account has no quota for the model.'),
  }[limitHit];
}

function lastActiveAt({ rows, limitHit }: LoggedSession): number {
  return limitHit?.at ?? rows.subarray(-LOGGED.width)[LOGGED.at]!;
}

/** Replays the replies through `ProactiveTokenMonitor`, so that a session gets the same alerts as a chat. */
function replay(session: LoggedSession, thresholds: Thresholds): AgentSession {
  const { id, path, models, rows, limitHit } = session;
  const monitor = new ProactiveTokenMonitor(() => thresholds);
  const events: AgentEvent[] = [];
  const enforced = limitHit?.limit === undefined ? undefined : { limit: limitHit.limit };
  const meterOf = (model: string, tokens: number) =>
    agentMeter(model, budgetOf(bundledModel(model), { quotas: [], enforced }), tokens, thresholds);

  let meter = meterOf('', 0);
  for (let row = 0; row < rows.length; row += LOGGED.width) {
    const { input, output } = usageAt(rows, row);
    meter = meterOf(models[rows[row + LOGGED.model]!]!, input + output);
    const alert = monitor.observe(meter, 'reply');
    if (!alert) continue;
    const { level, tokens, budget } = alert;
    events.unshift({ kind: 'alert', at: rows[row + LOGGED.at]!, level, tokens, budget });
  }
  if (limitHit) events.unshift({ kind: 'failure', at: limitHit.at, outcome: limitHit.kind });
  if (limitHit?.tokens) meter = meterOf(meter.model, limitHit.tokens);

  const { model, budget, tokens, measured, level } = meter;
  const state = limitHit
    ? { level: 'critical' as const, limitHit: limitHit.kind }
    : { level, turnsLeft: monitor.turnsLeft(meter) };
  return { id, path, at: lastActiveAt(session), model, budget, tokens, measured, events, ...state };
}

/** Gemini CLI writes a Windows path in lower case. */
function isWithin(path: string | undefined, folder: string): boolean {
  const plain = (text: string) => `${text.toLowerCase().replaceAll('\\', '/')}/`;
  return path !== undefined && plain(path).startsWith(plain(folder));
}

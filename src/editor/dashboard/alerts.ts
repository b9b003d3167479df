import * as vscode from 'vscode';
import { noticeOf, ProactiveTokenMonitor, type ChatSession, type Leeway } from '../../core';
import { DAY_MS, translate, type Alert, type Meter, type Moment } from '../../core/common';
import { runAction } from '../chat/actions';
import type { CurrentChat } from '../chat/current-chat';
import { withoutLinks } from '../common/plain-text';
import { monitors } from './monitors';

/** Reopening a chat reads no more of the ledger than this. One left for longer may hear a warning again. */
const RESUME_DAYS = 30;

/**
 * Raises the current chat's alerts. What is sent or answered goes into the history, and from the warning
 * level on into the chat. A draft leaves no trace in either, since it may never be sent.
 */
export function registerAlerts(leeway: Leeway, current: CurrentChat): vscode.Disposable {
  let resumed: Promise<void> = Promise.resolve();
  /** Set while the ledger is being read for a reopened chat, whose measurements then wait their turn. */
  let resuming: ChatSession | undefined;

  function monitorOf(session: ChatSession): ProactiveTokenMonitor {
    let monitor = monitors.get(session);
    if (monitor) return monitor;
    monitors.set(session, (monitor = new ProactiveTokenMonitor(() => leeway.settings().thresholds)));
    const started = session.entries()[0]?.at;
    if (started !== undefined) {
      resuming = session;
      resumed = resume(monitor, session, Math.max(started, Date.now() - RESUME_DAYS * DAY_MS));
    }
    return monitor;
  }

  async function resume(monitor: ProactiveTokenMonitor, session: ChatSession, since: number): Promise<void> {
    // Without its records a chat is still watched, and the dashboard says why they cannot be read.
    const records = await leeway.ledger.read(since).catch(() => []);
    monitor.resume(records.filter((record) => record.chat === session.id));
    if (resuming === session) resuming = undefined;
    // The displays were drawn before there was a forecast.
    current.refresh();
  }

  async function observe(session: ChatSession, meter: Meter, moment: Moment): Promise<void> {
    const monitor = monitorOf(session);
    if (resuming === session) await resumed;
    const alert = monitor.observe(meter, moment);
    if (!alert) return;
    const { level, tokens, stable, budget, message } = alert;
    const kept = moment !== 'draft';
    await Promise.all([
      kept &&
        leeway.record({
          kind: 'alert',
          at: Date.now(),
          chat: session.id,
          level,
          tokens,
          stable,
          budget,
          message,
        }),
      kept && level !== 'info' && session.note(noticeOf(alert)),
      level === 'critical' && !alert.repeated && notify(alert, session, current),
    ]);
  }

  return current.onDidMeasure(({ meter, moment }) => {
    observe(current.session, meter, moment).catch((error) => current.fail(error));
  });
}

async function notify(alert: Alert, session: ChatSession, current: CurrentChat): Promise<void> {
  const settings = vscode.workspace.getConfiguration('leeway');
  if (!settings.get('notifications.critical', true)) return;
  // The dashboard offers every other remedy, beside the figures that explain it.
  const kind = alert.action.kind === 'compress' ? 'compress' : 'openDashboard';
  const remedy = kind === 'compress' ? vscode.l10n.t('Compress Context') : vscode.l10n.t('Open Dashboard');
  const never = vscode.l10n.t("Don't Show Again");
  const text = withoutLinks(translate([alert.message, alert.advice]));
  const choice = await vscode.window.showWarningMessage(text, remedy, never);
  if (choice === never)
    await settings.update('notifications.critical', false, vscode.ConfigurationTarget.Global);
  if (choice !== remedy) return;
  // A notification can wait for long, and must not compress a chat that was opened since.
  await current.open(session.id);
  await runAction({ kind }, current);
}

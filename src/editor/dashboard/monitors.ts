import type { Meter } from '../../core/budget/meter';
import type { ChatSession } from '../../core/chat/session';
import type { ProactiveTokenMonitor } from '../../core/monitor/monitor';

/** Each open chat's monitor. They stand apart from the alerts, so that the status bar starts without those. */
export const monitors = new WeakMap<ChatSession, ProactiveTokenMonitor>();

export function turnsLeft(session: ChatSession, meter: Meter): number | undefined {
  return monitors.get(session)?.turnsLeft(meter);
}

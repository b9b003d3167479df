import type { ChatSession, ProactiveTokenMonitor } from '../../core';
import type { Meter } from '../../core/common';

/** Each open chat's monitor. They stand apart from the alerts, so that the status bar starts without those. */
export const monitors = new WeakMap<ChatSession, ProactiveTokenMonitor>();

export function turnsLeft(session: ChatSession, meter: Meter): number | undefined {
  return monitors.get(session)?.turnsLeft(meter);
}

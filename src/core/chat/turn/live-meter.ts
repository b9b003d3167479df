import { TokenManager } from '../../context/token-manager';
import type { Meter } from '../../types';
import type { Workroom } from '../workroom';

const INTERVAL_MS = 250;

/** Keeps the meter moving while a reply streams. */
export class LiveMeter {
  private meter?: Meter;
  private uncounted = '';
  private dueAt = 0;

  constructor(private readonly workroom: Workroom) {}

  start(meter: Meter): void {
    this.meter = meter;
    this.uncounted = '';
    this.workroom.journal.emit({ kind: 'meter', meter, moment: 'send' });
  }

  stop(): void {
    this.meter = undefined;
  }

  add(text: string): void {
    const { clock } = this.workroom.services;
    this.uncounted += text;
    if (clock.now() < this.dueAt) return;
    this.dueAt = clock.now() + INTERVAL_MS;
    // The reply's own figures follow in a moment, so a count that fails is not worth a message.
    this.count().catch(() => undefined);
  }

  private async count(): Promise<void> {
    const { services, journal } = this.workroom;
    const text = this.uncounted;
    this.uncounted = '';
    const [counted = 0] = await services.library.count([text]);
    if (!this.meter) return;
    const { tokens, stable, breakdown, budget, correction = 1 } = this.meter;
    const added = Math.round(counted * correction);
    this.meter = {
      ...this.meter,
      tokens: tokens + added,
      stable: stable + added,
      breakdown: { ...breakdown, messages: breakdown.messages + added },
      level: new TokenManager(budget.tokens, services.settings().thresholds).getLevel(stable + added),
    };
    journal.emit({ kind: 'meter', meter: this.meter, moment: 'stream' });
  }
}

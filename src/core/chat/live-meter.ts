import { TokenManager } from '../context/token-manager';
import type { Clock, TokenizerPort } from '../ports';
import type { Meter, Part, Settings } from '../types';
import type { ChatEvents } from './chat-events';

const INTERVAL_MS = 250;

/** Passes a reply on as it streams, and keeps the meter moving with it. */
export class LiveMeter {
  private meter?: Meter;
  private uncounted = '';
  private dueAt = 0;

  constructor(
    private readonly events: ChatEvents,
    private readonly tokenizer: TokenizerPort,
    private readonly clock: Clock,
    private readonly settings: () => Settings,
  ) {}

  start(meter: Meter): void {
    this.meter = meter;
    this.uncounted = '';
    this.events.emit({ kind: 'meter', meter, moment: 'send' });
  }

  stop(): void {
    this.meter = undefined;
  }

  stream({ text, thought = false }: Part): void {
    const { clock } = this;
    if (text) this.events.stream(text, thought);
    if (!text || thought) return;
    this.uncounted += text;
    if (clock.now() < this.dueAt) return;
    this.dueAt = clock.now() + INTERVAL_MS;
    // The reply's own figures follow in a moment, so a count that fails is not worth a message.
    this.count().catch(() => undefined);
  }

  private async count(): Promise<void> {
    const text = this.uncounted;
    this.uncounted = '';
    const [counted = 0] = await this.tokenizer.count([text]);
    if (!this.meter) return;
    const { tokens, stable, breakdown, budget, correction = 1 } = this.meter;
    const added = Math.round(counted * correction);
    this.meter = {
      ...this.meter,
      tokens: tokens + added,
      stable: stable + added,
      breakdown: { ...breakdown, messages: breakdown.messages + added },
      level: new TokenManager(budget.tokens, this.settings().thresholds).getLevel(stable + added),
    };
    this.events.emit({ kind: 'meter', meter: this.meter, moment: 'stream' });
  }
}

import { DEFAULT_SETTINGS, type Level, type Thresholds, type Usage } from '../types';

export type TokenStatus = 'OK' | 'WARNING' | 'LIMIT_EXCEEDED';

/** Tracks context, what the next request would carry, against a budget. It never sums what was spent. */
export class TokenManager {
  private context = 0;

  constructor(
    private readonly budget: number,
    private readonly thresholds: Thresholds = DEFAULT_SETTINGS.thresholds,
  ) {}

  /** Each reply's input holds the whole history again, cached part included, so it replaces the figure before it. */
  updateTokenUsage(usage: Pick<Usage, 'input'> & Partial<Usage>): void {
    this.context = usage.input + (usage.output ?? 0) + (usage.thinking ?? 0);
  }

  /** `projected` is what would be added to the present context. */
  checkTokenLimit(projected: number): TokenStatus {
    if (projected > this.budget - this.context) return 'LIMIT_EXCEEDED';
    return this.reaches('warning', projected) ? 'WARNING' : 'OK';
  }

  shouldCompress(projected = 0): boolean {
    return this.reaches('compress', projected);
  }

  getLevel(projected = 0): Level {
    return (['critical', 'warning', 'info'] as const).find((level) => this.reaches(level, projected)) ?? 'ok';
  }

  getCurrentUsage(): number {
    return this.context;
  }

  getRemainingCapacity(): number {
    return Math.max(0, this.budget - this.context);
  }

  reset(): void {
    this.context = 0;
  }

  private reaches(threshold: keyof Thresholds, projected: number): boolean {
    return (this.context + projected) * 100 >= this.budget * this.thresholds[threshold];
  }
}

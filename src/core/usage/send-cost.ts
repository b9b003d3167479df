import type { Usage, Used } from '../types';
import { addCosts } from '../util';

/** What the answered requests of one send or job have used and cost so far. */
export class SendCost {
  /** Missing once a request's price was unknown. */
  usd: number | undefined = 0;
  used: Used = { requests: 0, input: 0, output: 0 };

  add(usage: Usage | undefined, costUsd: number | undefined): void {
    const { requests, input, output } = this.used;
    this.usd = addCosts(this.usd, costUsd);
    this.used = {
      requests: requests + 1,
      input: input + (usage?.input ?? 0),
      output: output + (usage?.output ?? 0) + (usage?.thinking ?? 0),
    };
  }
}

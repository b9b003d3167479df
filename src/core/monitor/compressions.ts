import type { LedgerRecord, RecordOf, StrategyName } from '../types';
import { sum } from '../util';
import {
  addCost,
  addRequest,
  entryOf,
  inputCost,
  noCost,
  noTotals,
  tokensUsed,
  type Cost,
  type PricedInput,
  type PriceList,
  type Totals,
} from './totals';

/** Sums over the compressions by one strategy. */
export interface StrategyTotals {
  strategy: StrategyName;
  count: number;
  before: number;
  after: number;
  durationMs: number;
  cost: Cost;
}

export interface CompressionStatistics {
  /** The most used first. */
  strategies: StrategyTotals[];
  undone: number;
  prevented: number;
  recovered: number;
  /** Every summary request, also those for a preview that was declined or that were never needed. */
  summaries: Totals;
  /** The input that later turns and proxied requests did not send, less the summaries. Either figure may be negative. */
  saved: { tokens: number; cost: Cost };
}

/** Compressions from before `since` are ignored: both their later savings and the cost of their summaries. */
export function compressionStatisticsOf(
  records: readonly LedgerRecord[],
  since: number,
  prices: PriceList,
): CompressionStatistics {
  const strategies = new Map<StrategyName, StrategyTotals>();
  const freedBy = new Map<string, number>();
  const byChat = new Map<string | undefined, Set<string>>();
  const inForce = (chat: string | undefined) => entryOf(byChat, chat, () => new Set<string>());
  const undone = new Set<string>();
  const counts = { prevented: 0, recovered: 0 };
  const summaries = noTotals();
  const saved = { tokens: 0, cost: noCost() };

  function credit(sent: PricedInput & { budget: number }, unsent: number): void {
    // No request could have carried more than its budget, so what lies beyond it is no saving.
    const tokens = Math.min(unsent, sent.budget - (sent.usage?.input ?? sent.context));
    if (tokens <= 0) return;
    saved.tokens += tokens;
    addCost(saved.cost, inputCost(sent, tokens, prices));
  }

  for (const record of records) {
    if (record.at < since) continue;
    if (record.kind === 'compression') {
      addCompression(strategies, record);
      freedBy.set(record.checkpoint, record.report.before.tokens - record.report.after.tokens);
      inForce(record.chat).add(record.checkpoint);
    } else if (record.kind === 'undo') {
      undone.add(`${record.chat}/${record.checkpoint}`);
      inForce(record.chat).delete(record.checkpoint);
    } else if (record.kind === 'redo') {
      undone.delete(`${record.chat}/${record.checkpoint}`);
      inForce(record.chat).add(record.checkpoint);
    } else if (record.kind === 'overflow') counts[record.how]++;
    else if (record.kind === 'request' && record.purpose === 'summary') addRequest(summaries, record);
    else if (record.kind === 'turn') {
      const freed = sum(
        record.checkpoints ?? inForce(record.chat),
        (checkpoint) => freedBy.get(checkpoint) ?? 0,
      );
      const unsent = freed - (record.recalledTokens ?? 0);
      credit(record, unsent);
    } else if (record.kind === 'request' && record.purpose === 'proxy' && record.usage) {
      credit({ ...record, context: record.tokens }, record.leftOutTokens ?? 0);
    }
  }

  saved.tokens -= tokensUsed(summaries);
  saved.cost.usd -= summaries.cost.usd;
  saved.cost.unknown ||= summaries.cost.unknown;
  // On the free tier no money is saved, which is not the same as the saving being free.
  saved.cost.free = false;
  return {
    strategies: [...strategies.values()].toSorted((a, b) => b.count - a.count),
    undone: undone.size,
    ...counts,
    summaries,
    saved,
  };
}

function addCompression(strategies: Map<StrategyName, StrategyTotals>, { report }: RecordOf<'compression'>) {
  const { strategy } = report;
  const totals = entryOf(strategies, strategy, () => ({
    strategy,
    count: 0,
    before: 0,
    after: 0,
    durationMs: 0,
    cost: noCost(),
  }));
  totals.count++;
  totals.before += report.before.tokens;
  totals.after += report.after.tokens;
  totals.durationMs += report.durationMs;
  addCost(totals.cost, report.costUsd);
}

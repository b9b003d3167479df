import { costOf } from '../../../src/core/models/prices';
import type { LedgerRecord } from '../../../src/core/types/records';
import { STRATEGIES } from '../../../src/core/types/settings';
import * as make from './fixtures';

const BUDGET = 250_000;
const LEVELS = [
  ['info', 0.5],
  ['warning', 0.7],
  ['critical', 0.9],
] as const;

/** A seeded year of working days that ends at `now`, in chats named `year-0` (the newest), `year-1` and so on. */
export function yearOfUse(now: number, records = 100_000): LedgerRecord[] {
  let seed = 7;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const year: LedgerRecord[] = [];
  let chats = 0;
  for (let day = 0; day < 365; day++) {
    const end = now - day * make.DAY;
    const weekend = day > 0 && new Date(end).getDay() % 6 === 0;
    let left = Math.round((records / 365 / 1.65) * (weekend ? 0.15 : 0.5 + random()));
    for (let at = end; left > 0;) {
      const turns = Math.min(left, 15 + Math.floor(random() * 50));
      at -= (turns + 1) * make.MINUTE;
      for (const record of chatOf(`year-${chats++}`, at, turns, random)) year.push(record);
      left -= turns;
    }
  }
  return year.sort((a, b) => a.at - b.at);
}

function* chatOf(chat: string, start: number, turns: number, random: () => number): Iterable<LedgerRecord> {
  const chosen = random() < 0.15 ? 'gemini-3.1-pro-preview' : make.MODEL;
  const priced = (model: string, usage: ReturnType<typeof make.usage>) => ({
    model,
    usage,
    costUsd: costOf(usage, make.prices(model, usage.input)!),
  });
  let context = 0;
  for (let index = 0; index < turns; index++) {
    const stamp = { chat, at: start + index * make.MINUTE };
    let cached = Math.round(context * 0.97);
    if (context > BUDGET * 0.8) {
      const after = Math.round(BUDGET * (0.2 + random() * 0.2));
      const summary = priced('gemini-3.5-flash-lite', make.usage(context - after, 0, 2500));
      const strategy = random() < 0.7 ? 'auto' : STRATEGIES[Math.floor(random() * STRATEGIES.length)]!;
      const checkpoint = `checkpoint-${index}`;
      const report = { strategy, costUsd: summary.costUsd, durationMs: 800 + random() * 5000 };
      yield make.request({ ...stamp, ...summary, purpose: 'summary' });
      yield make.compression(
        context,
        after,
        { ...stamp, checkpoint, automatic: strategy === 'auto' },
        report,
      );
      [context, cached] = [after, 0];
    }
    const failed = random() < 0.03;
    if (failed) yield make.rejected('overloaded', stamp);
    if (random() < 0.01) yield make.overflow({ ...stamp, how: random() < 0.8 ? 'prevented' : 'recovered' });
    const before = context;
    context = Math.min(BUDGET, context + Math.round(1500 + random() ** 4 * 30_000));
    const usage = make.usage(context - 900, cached, 900, Math.round(random() * 700));
    const reply = { ...stamp, ...priced(failed ? 'gemini-3.5-flash-lite' : chosen, usage), budget: BUDGET };
    yield make.request({ ...reply, tokens: usage.input });
    yield make.turn({ ...reply, context, stable: context, message: `question-${index}` });
    const crossed = LEVELS.findLast(([, share]) => before < BUDGET * share && context >= BUDGET * share);
    if (crossed) yield make.alert({ ...stamp, level: crossed[0], tokens: context, budget: BUDGET });
    if (random() < 0.03) {
      const leftOutTokens = random() < 0.3 ? Math.round(random() * 90_000) : 0;
      yield make.request({ ...reply, chat: undefined, purpose: 'provider', leftOutTokens });
    }
  }
}

import type { Meter, StrategyName } from '../types';
import { formatShort, phrase, type Wording } from '../util';

/** The actions of a notice that make room or save money. */
export type AdviceAction =
  { kind: 'compress' | 'newChat' | 'selectModel' } | { kind: 'openSetting'; setting: string };

export interface Advice {
  advice: Wording;
  action: AdviceAction | { kind: 'openDashboard' };
  recommendation?: { strategy: StrategyName; frees: number };
}

/** A compression that frees less than this share of the budget is not worth its summary and its cache miss. */
const WORTHWHILE_SHARE = 0.05;

/** The step that would free most room. Compression is advised only where it would help. */
export function adviseOn({ breakdown, budget, compressible, stable }: Meter): Advice {
  if (compressible >= budget.tokens * WORTHWHILE_SHARE) {
    // A history that no single request can hold must be summarised in pieces.
    const strategy = breakdown.messages > budget.tokens ? 'chunk-and-summarize' : 'auto';
    return {
      advice: phrase(
        'Compressing with the {0} strategy would free about {1} tokens. Leeway compresses by itself when it must.',
        strategy,
        formatShort(compressible),
      ),
      action: { kind: 'compress' },
      recommendation: { strategy, frees: compressible },
    };
  }
  const inspect = (advice: Wording): Advice => ({ advice, action: { kind: 'openDashboard' } });
  if (breakdown.pins > stable / 2)
    return inspect(phrase('Pins take most of it and are never compressed. Unpin what you no longer need.'));
  if (breakdown.instructions > stable / 2)
    return inspect(phrase('The instructions take most of it and are never compressed. Shorten them.'));
  if (breakdown.draft > stable / 2)
    return inspect(phrase('The draft takes most of it. Leeway fits it to the budget when you send it.'));
  if (budget.bound === 'cap')
    return {
      advice: phrase('There is little to compress. A higher cap would make room.'),
      action: { kind: 'openSetting', setting: 'maxContextTokens' },
    };
  return {
    advice: phrase('There is little to compress. A new chat starts empty.'),
    action: { kind: 'newChat' },
  };
}

import * as l10n from '@vscode/l10n';
import { costOf } from '../../models/prices';
import { priceAt } from '../../monitor/totals';
import { DEFAULT_SETTINGS, type Usage } from '../../types';
import { formatShort, formatUsd, sum } from '../../util';
import { EVIDENCE_DAYS, type Evidence, type Insight, type Turn } from './insight';

const SHORT_QUESTION_TOKENS = 60;
const SHORT_ANSWER_TOKENS = 600;
const LEAST_QUESTIONS = 8;
const HEAVY_THINKING_TOKENS = 500;
/** A model is dear where the default one would have cost at most this share. */
const DEAR_SHARE = 0.8;
const LEAST_SAVING_USD = 0.05;

/** A short question about attached code, or with a long answer, may well be a hard one. */
function shortTurns({ turns }: Evidence): (Turn & { usage: Usage })[] {
  return turns.filter(
    (turn): turn is Turn & { usage: Usage } =>
      turn.usage !== undefined &&
      turn.questionTokens <= SHORT_QUESTION_TOKENS &&
      turn.usage.output <= SHORT_ANSWER_TOKENS &&
      !turn.attachments.some((each) => each.referred),
  );
}

export function* heavyThinking(evidence: Evidence): Iterable<Insight> {
  const { thinkingLevel } = evidence.settings;
  if (thinkingLevel === 'minimal' || thinkingLevel === 'low') return;
  const short = shortTurns(evidence);
  const heavy = short.filter(
    ({ usage }) => usage.thinking >= Math.max(HEAVY_THINKING_TOKENS, usage.output * 2),
  );
  if (heavy.length < Math.max(LEAST_QUESTIONS, short.length / 2)) return;
  const tokens = sum(heavy, (turn) => turn.usage.thinking);
  const usd = sum(
    heavy,
    (turn) => priceAt(turn, turn.usage.thinking, evidence.prices, (price) => price.output) ?? 0,
  );
  yield {
    id: 'thinking',
    title: l10n.t('Short questions get long thinking'),
    evidence: l10n.t(
      '{0} of {1} short questions took {2} thinking tokens each, for answers of {3}. A lower thinking level is quicker too.',
      heavy.length,
      short.length,
      formatShort(tokens / heavy.length),
      formatShort(sum(heavy, (turn) => turn.usage.output) / heavy.length),
    ),
    saving: usd
      ? l10n.t('Saves up to {0} tokens ({1}) in {2} days', formatShort(tokens), formatUsd(usd), EVIDENCE_DAYS)
      : l10n.t('Saves up to {0} tokens in {1} days', formatShort(tokens), EVIDENCE_DAYS),
    action: { kind: 'openSetting', setting: 'thinkingLevel' },
  };
}

export function* dearModel(evidence: Evidence): Iterable<Insight> {
  const { model } = evidence.settings;
  const cheaper = DEFAULT_SETTINGS.model;
  const paid = shortTurns(evidence).filter((turn) => turn.model === model && turn.costUsd);
  const costOn = (id: string) =>
    sum(paid, ({ usage }) => {
      const price = evidence.prices(id, usage.input);
      return price ? costOf(usage, price) : 0;
    });
  const [spent, instead] = [costOn(model), costOn(cheaper)];
  if (paid.length < LEAST_QUESTIONS || instead > spent * DEAR_SHARE || spent - instead < LEAST_SAVING_USD)
    return;
  yield {
    id: `model/${model}`,
    title: l10n.t('Short questions go to a dear model'),
    evidence: l10n.t(
      '{0} short questions cost {1} on {2}. The same tokens cost {3} on {4}.',
      paid.length,
      formatUsd(spent),
      model,
      formatUsd(instead),
      cheaper,
    ),
    saving: l10n.t('Saves about {0} in {1} days', formatUsd(spent - instead), EVIDENCE_DAYS),
    action: { kind: 'selectModel' },
  };
}

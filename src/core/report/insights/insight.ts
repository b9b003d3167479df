import * as l10n from '@vscode/l10n';
import type { AdviceAction } from '../../monitor/advice';
import type { PriceList } from '../../monitor/totals';
import type { RecordOf, Settings } from '../../types';
import { formatShort, formatUsd } from '../../util';

export type InsightAction =
  | AdviceAction
  | { kind: 'leaveOut'; chat: string; attachment: string }
  /** Opens the `.geminiignore` of an attached folder. */
  | { kind: 'ignoreFiles'; chat: string; attachment: string }
  | { kind: 'openProtectedTerminal' }
  | { kind: 'setCap'; tokens: number };

export interface Insight {
  /** The same for as long as the pattern lasts, so that a dismissal holds. */
  id: string;
  title: string;
  evidence: string;
  saving: string;
  action: InsightAction;
}

export type Turn = RecordOf<'turn'>;

/** The recent use that insights are drawn from. Every list is oldest first. */
export interface Evidence {
  turns: Turn[];
  /** The most recent first. Only a chat that is in use and can be opened here has a title, and gets advice. */
  chats: { id: string; title?: string; turns: Turn[] }[];
  quotaHits: RecordOf<'request'>[];
  settings: Settings;
  prices: PriceList;
}

/** Insights use only this many days of records, since habits change. */
export const EVIDENCE_DAYS = 14;

export function savingPerTurn(tokens: number, usd: number | undefined): string {
  return usd
    ? l10n.t('Saves about {0} tokens ({1}) a turn', formatShort(tokens), formatUsd(usd))
    : l10n.t('Saves about {0} tokens a turn', formatShort(tokens));
}

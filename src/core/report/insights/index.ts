import { DAY_MS, entryOf, type PriceList } from '../../monitor/totals';
import type { LedgerRecord, Settings } from '../../types';
import { wastefulAttachments } from './attachments';
import { cacheMisses } from './cache';
import { EVIDENCE_DAYS, type Evidence, type Insight } from './insight';
import { quotaHits } from './quota';
import { dearModel, heavyThinking } from './short-questions';
import { changedTopics } from './topic';

export interface InsightOptions {
  now: number;
  /** Of this workspace's chats, by id. */
  titles: ReadonlyMap<string, string>;
  settings: Settings;
  prices: PriceList;
}

const RULES = [quotaHits, wastefulAttachments, changedTopics, cacheMisses, heavyThinking, dearModel];

/** Advice about one chat is of use only while that chat may still go on. */
const ACTIVE_DAYS = 3;

export function insightsOf(records: readonly LedgerRecord[], options: InsightOptions): Insight[] {
  const { now, titles, settings, prices } = options;
  const evidence: Evidence = { turns: [], chats: [], quotaHits: [], settings, prices };
  const chats = new Map<string, Evidence['chats'][number]>();
  for (const record of records) {
    if (record.at < now - EVIDENCE_DAYS * DAY_MS) continue;
    if (record.kind === 'request' && record.quota) evidence.quotaHits.push(record);
    const id = record.chat;
    if (record.kind !== 'turn' || id === undefined) continue;
    evidence.turns.push(record);
    const chat = entryOf(chats, id, () => ({ id, turns: [] }));
    chat.turns.push(record);
    if (record.at >= now - ACTIVE_DAYS * DAY_MS) chat.title = titles.get(id);
  }
  evidence.chats = [...chats.values()].toSorted((a, b) => b.turns.at(-1)!.at - a.turns.at(-1)!.at);
  return RULES.flatMap((rule) => [...rule(evidence)]);
}

import type { LedgerRecord, RecordOf } from '../types';

/** What was done about an alert, as far as the records after it show. */
export type Response =
  | { kind: 'none' }
  | { kind: 'carriedOn'; turns: number }
  | { kind: 'compressed'; automatic: boolean; before: number; after: number; undone: boolean }
  /** A request above the budget was made to fit, with no lasting compression. */
  | { kind: 'fitted' }
  /** Something was left out, unpinned or edited away. */
  | { kind: 'reduced'; tokens: number }
  | { kind: 'budgetRaised'; budget: number }
  | { kind: 'newChat' };

export interface PastAlert {
  alert: RecordOf<'alert'>;
  response: Response;
}

/** A chat that starts later than this after an alert is not taken for an answer to it. */
const NEW_CHAT_WITHIN_MS = 10 * 60_000;

/** Changes within this share are the noise of counting, not something that the user did. */
const NOTICEABLE = 0.1;

/** Every alert, newest first. An alert is open until it is dealt with or its chat raises the next. */
export function alertHistoryOf(records: readonly LedgerRecord[]): PastAlert[] {
  const history: PastAlert[] = [];
  const open = new Map<string | undefined, PastAlert>();
  const compressed = new Map<string, Extract<Response, { kind: 'compressed' }>>();
  const lastContext = new Map<string | undefined, number>();
  /** Alerts raised during a turn that is yet to be recorded. That turn is their cause, not an answer to them. */
  const underWay = new Set<PastAlert>();

  for (const record of records) {
    const past = open.get(record.chat);
    if (record.kind === 'alert') {
      const raised: PastAlert = { alert: record, response: { kind: 'none' } };
      history.push(raised);
      open.set(record.chat, raised);
      if (lastContext.get(record.chat) === record.tokens) continue;
      underWay.add(raised);
      // The send that raises this alert went on in spite of the one before.
      if (past && !underWay.has(past))
        past.response = responseAfter(past, {
          budget: record.budget,
          context: record.tokens,
          stable: record.stable ?? record.tokens,
        });
    } else if (record.kind === 'compression' && past) {
      const { automatic, report } = record;
      const [before, after] = [report.before.tokens, report.after.tokens];
      past.response = { kind: 'compressed', automatic, before, after, undone: false };
      compressed.set(`${record.chat}/${record.checkpoint}`, past.response);
      open.delete(record.chat);
    } else if (record.kind === 'undo' || record.kind === 'redo') {
      const response = compressed.get(`${record.chat}/${record.checkpoint}`);
      if (response) response.undone = record.kind === 'undo';
    } else if (record.kind === 'overflow' && past) {
      past.response = { kind: 'fitted' };
    } else if (record.kind === 'turn') {
      if (!lastContext.has(record.chat)) noteNewChat(history.at(-1), record, open);
      lastContext.set(record.chat, record.context);
      if (!past || underWay.delete(past)) continue;
      past.response = responseAfter(past, record);
      if (past.response.kind === 'reduced' || past.response.kind === 'budgetRaised') open.delete(record.chat);
    }
  }
  return history.toReversed();
}

/** The alert stays open, so going back to its chat corrects the guess. */
function noteNewChat(
  last: PastAlert | undefined,
  first: RecordOf<'turn'>,
  open: Map<string | undefined, PastAlert>,
): void {
  if (!last || last.alert.client || last.alert.chat === first.chat || open.get(last.alert.chat) !== last)
    return;
  if (first.at - last.alert.at <= NEW_CHAT_WITHIN_MS) last.response = { kind: 'newChat' };
}

function responseAfter(
  { alert, response }: PastAlert,
  turn: Pick<RecordOf<'turn'>, 'budget' | 'context' | 'stable'>,
): Response {
  if (turn.budget > alert.budget * (1 + NOTICEABLE)) return { kind: 'budgetRaised', budget: turn.budget };
  if (response.kind === 'fitted') return response;
  // Recalled passages and a Focus come and go with each question, so they are no sign of what the user did.
  const share = alert.stable === undefined ? turn.context / alert.tokens : turn.stable / alert.stable;
  if (share < 1 - NOTICEABLE) return { kind: 'reduced', tokens: turn.context };
  return { kind: 'carriedOn', turns: response.kind === 'carriedOn' ? response.turns + 1 : 1 };
}

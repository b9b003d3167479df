import * as l10n from '@vscode/l10n';
import { inputCost } from '../../monitor/totals';
import { formatShort, tokensOf } from '../../util';
import { savingPerTurn, type Evidence, type Insight, type Turn } from './insight';

const LEAST_OLD_TURNS = 6;
const LEAST_NEW_TURNS = 3;
const MOST_NEW_TURNS = 10;
const LEAST_OLD_TOKENS = 10_000;
/** Unrelated questions still share the odd word. */
const MOST_OVERLAP = 0.2;
/** A subject is at least this many words that come back. */
const LEAST_RECURRING_WORDS = 2;

/** How many turns use each word. */
function wordsOf(turns: Turn[]): Map<number, number> {
  const words = new Map<number, number>();
  for (const turn of turns) for (const word of turn.topic) words.set(word, (words.get(word) ?? 0) + 1);
  return words;
}

/** The number of newest turns that keep to a subject of their own, which the turns before them lack. */
function newTurnsOf(turns: Turn[]): number | undefined {
  const firstUse = new Map<number, number>();
  for (const [index, turn] of turns.entries())
    for (const word of turn.topic) if (!firstUse.has(word)) firstUse.set(word, index);

  const most = Math.min(MOST_NEW_TURNS, turns.length - LEAST_OLD_TURNS);
  for (let count = most; count >= LEAST_NEW_TURNS; count--) {
    const start = turns.length - count;
    const isNew = (word: number) => firstUse.get(word)! >= start;
    const recent = turns.slice(start);
    const words = wordsOf(recent);
    const subject = new Set(
      [...words].filter(([word, uses]) => uses > 1 && isNew(word)).map(([word]) => word),
    );
    const onSubject = (turn: Turn) => turn.topic.some((word) => subject.has(word));
    const uses = recent.flatMap((turn) => turn.topic);
    if (
      subject.size >= LEAST_RECURRING_WORDS &&
      onSubject(recent[0]!) &&
      recent.filter(onSubject).length >= LEAST_NEW_TURNS &&
      uses.filter((word) => !isNew(word)).length <= uses.length * MOST_OVERLAP
    )
      return count;
  }
  return undefined;
}

export function* changedTopics({ chats, prices }: Evidence): Iterable<Insight> {
  for (const { id, title, turns } of chats) {
    const last = turns.at(-1)!;
    if (title === undefined || last.stable < LEAST_OLD_TOKENS) continue;
    const count = newTurnsOf(turns);
    if (count === undefined) continue;
    // A new chat would need the attachments again, so they are no saving.
    const history = (turn: Turn) => turn.context - tokensOf(turn.attachments);
    const tokens = Math.min(history(turns.at(-count - 1)!), history(last));
    if (tokens < LEAST_OLD_TOKENS) continue;
    yield {
      id: `topic/${id}`,
      title: l10n.t('“{0}” has changed its topic', title),
      evidence: l10n.t(
        'The last {0} questions share almost no words with the {1} before them, whose {2} tokens still go with each.',
        count,
        turns.length - count,
        formatShort(tokens),
      ),
      saving: savingPerTurn(tokens, inputCost(last, tokens, prices)),
      action: { kind: 'newChat' },
    };
  }
}

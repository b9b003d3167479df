import type { IndexedMessage, Recalled, RecallQuery } from '../ports';
import { bagOf, bestFirst, highest, EMPTY_BAG, type Bag } from './bm25';
import { fenceFor } from './excerpts';
import { passageEnd } from './passages';
import { rankMessages } from './rank-messages';
import { laterRevisions } from './revisions';
import { scanTerms } from './scanner';
import { isAssent } from './terms';
import type { Count } from './text';

const PASSAGE_CHARACTERS = 1000;
/** Passages below this share of the best score are not recalled. */
const FLOOR = 0.25;
/** So many of the best passages bring the other half of their exchange. */
const LEADING = 3;
/** However faint the match, the best passage or two are recalled. */
const LEAST_TOKENS = 1000;
/** Choosing stops after this many passages did not fit. */
const MAX_MISSES = 20;
/** A role, its colon and a newline. */
const ROLE_TOKENS = 3;
const LOOKS_LIKE_HEADING = /[\r\n](?:#\d+ )?(?:user|model|tool):/;

interface Passage {
  message: IndexedMessage;
  start: number;
  end: number;
  /** Counted when it is first considered for a request. */
  tokens?: number;
}

/** All that was said in one chat, searchable by what a question is about. */
export class RecallIndex {
  lastId: string | undefined;
  private readonly passages: Passage[] = [];
  private readonly bags: Bag[] = [];

  constructor(private readonly count: Count) {}

  /** Appends messages, which follow those already added. */
  add(messages: IndexedMessage[]): void {
    for (const message of messages) {
      const { text } = message;
      for (let start = 0; start < text.length;) {
        const end = passageEnd(text, start, PASSAGE_CHARACTERS);
        const body = text.slice(start, end);
        this.passages.push({ message, start, end, tokens: undefined });
        this.bags.push(bagOf(scanTerms(body)));
        start = end;
      }
      this.lastId = message.id;
    }
  }

  recall({ question, room, exclude }: RecallQuery): Recalled {
    const excluded = new Set(exclude);
    const isExcluded = this.passages.map(({ message }) => excluded.has(message.id));
    const bags = this.bags.map((bag, at) => (isExcluded[at] ? EMPTY_BAG : bag));
    const { scores, relevance } = rankMessages(bags, question);
    const ranked = bestFirst(scores, highest(scores) * FLOOR).filter((at) => !isExcluded[at]);
    const leading = ranked.slice(0, LEADING);
    const revisions = laterRevisions(question, bags, leading, (at) => this.textOf(at));
    const order = [
      ...[...leading.slice(0, 1), ...revisions, ...leading.slice(1)].flatMap((at) => [
        at,
        ...this.otherHalf(at),
      ]),
      ...ranked
        .slice(LEADING)
        .flatMap((at) =>
          isUserAssent(this.passages[at]!.message) ? [...this.otherHalf(at).slice(0, 1), at] : at,
        ),
    ].filter((at) => !isExcluded[at]);
    const chosen = this.choose(order, Math.min(room, Math.max(room * relevance, LEAST_TOKENS)));
    while (chosen.length > 0) {
      const passages = chosen.toSorted((a, b) => a - b).map((at) => this.passages[at]!);
      const text = quote(passages);
      const tokens = this.count(text);
      if (tokens <= room)
        return { text, tokens, ids: [...new Set(passages.map(({ message }) => message.id))] };
      for (let excess = tokens - room; excess > 0 && chosen.length > 0;) {
        excess -= this.passages[chosen.pop()!]!.tokens! + ROLE_TOKENS;
      }
    }
    return { text: '', tokens: 0, ids: [] };
  }

  private textOf(at: number): string {
    const { message, start, end } = this.passages[at]!;
    return message.text.slice(start, end);
  }

  /** The end of what a passage answers, and the start of what answers it, such as the yes to a proposal. */
  private otherHalf(at: number): number[] {
    const { message } = this.passages[at]!;
    let [before, after] = [at, at];
    while (this.passages[before]?.message === message) before--;
    while (this.passages[after]?.message === message) after++;
    const [previous, next] = [this.passages[before]?.message, this.passages[after]?.message];
    const isAnswer = message.role === 'model' || isUserAssent(message);
    const isAnswered = message.role === 'user' || (next !== undefined && isUserAssent(next));
    return [...(previous && isAnswer ? [before] : []), ...(next && isAnswered ? [after] : [])];
  }

  /** The best passages that fit by estimate, best first. */
  private choose(order: number[], room: number): number[] {
    const chosen = new Set<number>();
    let left = room;
    let misses = 0;
    for (const at of new Set(order)) {
      const passage = this.passages[at]!;
      passage.tokens ??= this.count(this.textOf(at));
      // A message's number is paid for once in each run of neighbours, at a token for each digit.
      const runs = 1 - Number(chosen.has(at - 1)) - Number(chosen.has(at + 1));
      const cost = passage.tokens + ROLE_TOKENS + runs * `#${passage.message.number}`.length;
      if (cost <= left) {
        chosen.add(at);
        left -= cost;
      } else if (++misses === MAX_MISSES) break;
    }
    return [...chosen];
  }
}

function isUserAssent({ role, text }: IndexedMessage): boolean {
  return role === 'user' && isAssent(text);
}

/**
 * Writes `#12 user: …`, and then only the role for as long as each message is the next in the chat. An
 * ellipsis stands for the rest of a message that is quoted in part.
 */
function quote(passages: Passage[]): string {
  const spans: Passage[] = [];
  for (const passage of passages) {
    const last = spans.at(-1);
    if (last?.message === passage.message && last.end === passage.start) last.end = passage.end;
    else spans.push({ ...passage });
  }
  const lines = spans.map(({ message, start, end }, index) => {
    const number = spans[index - 1]?.message.number === message.number - 1 ? '' : `#${message.number} `;
    const body =
      (start > 0 ? '…' : '') + message.text.slice(start, end) + (end < message.text.length ? '…' : '');
    // What a tool read must not pass for something that the user said.
    const fence = LOOKS_LIKE_HEADING.test(body) ? fenceFor(body) : '';
    return `${number}${message.role}:${fence ? `\n${fence}\n${body}\n${fence}` : ` ${body}`}\n`;
  });
  return lines.join('');
}

import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { TokenizerPort } from '../ports';
import type { Part } from '../types';
import { sum } from '../util';
import { hashOf } from '../util/hash';

/** An agent's requests alternate with those for titles and with its subagents'. */
const REMEMBERED = { max: 8, maxSize: 20_000_000, ttl: 600_000, ttlAutopurge: true };

/** Counts other extensions' conversations. Each request repeats the one before it, so only what is new is counted. */
export class RecentCounts implements Pick<TokenizerPort, 'countParts'> {
  /** By their first message, and sized in tokens. */
  private readonly conversations = new LRUCache<string, { messages: Part[][]; counts: number[] }>(REMEMBERED);

  constructor(private readonly tokenizer: TokenizerPort) {}

  async countParts(messages: Part[][]): Promise<number[]> {
    const key = hashOf(JSON.stringify(messages[0] ?? []));
    const known = this.conversations.get(key);
    const firstNew = messages.findIndex((parts, at) => !isDeepStrictEqual(parts, known?.messages[at]));
    const shared = known?.counts.slice(0, firstNew < 0 ? messages.length : firstNew) ?? [];
    const counts = shared.concat(await this.tokenizer.countParts(messages.slice(shared.length)));
    this.conversations.set(key, { messages, counts }, { size: 1 + sum(counts, (tokens) => tokens) });
    return counts;
  }
}

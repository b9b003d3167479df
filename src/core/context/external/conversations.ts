import { LRUCache } from 'lru-cache';
import { declarationsText, type CountingRules } from '../../models/counting';
import { tokensOf } from '../../util';
import { newId } from '../../util/hash';
import { ExternalConversation, type ConversationState, type Preamble } from './conversation';
import type { Searcher } from './cut-text';
import type { ShrunkHistory } from './shrink';
import { countParts, countTurns, withCountedThoughts, type Counter } from './turns';
import { declarationsIn, isSameJson, listOf, objectIn, type Json } from './wire-format';

/** Conversations are remembered only to save work and to shrink alike, so forgetting one costs a cache miss. */
const REMEMBERED = { conversations: 64, bytes: 128 * 2 ** 20, idleMs: 3_600_000 };
const REMEMBERED_SIGNATURES = 5000;
/** A signature is long, and its end is enough to tell it from the others. */
const SIGNATURE_KEY_CHARACTERS = 48;

type WorkerPort = Counter & Searcher;

/**
 * Tells which conversation a request belongs to, by the turns that it begins with. So only new turns are counted,
 * and the history is shrunk as it was the last time.
 */
export class ExternalConversations {
  private readonly known: LRUCache<string, ConversationState>;
  /** Those with a request that may still be fitted again. */
  private readonly inUse = new Set<string>();
  private readonly thoughts = new LRUCache<string, number>({ max: REMEMBERED_SIGNATURES });

  constructor(private readonly worker: WorkerPort) {
    this.known = new LRUCache({
      max: REMEMBERED.conversations,
      maxSize: REMEMBERED.bytes,
      ttl: REMEMBERED.idleMs,
      ttlAutopurge: true,
      dispose: (state, id, reason) => {
        if (reason !== 'set' && state.hasRecallIndex) worker.release([id]).catch(() => undefined);
      },
    });
  }

  /** Notes how many tokens a signature will bring back when a later request carries it. */
  learnThoughts(signature: string, tokens: number): void {
    this.thoughts.set(keyOfSignature(signature), tokens);
  }

  /** `close` must be called once the request has been fitted for the last time, and may be called again. */
  async open(account: string, body: Json, bytes: number, thoughts: CountingRules['thoughts']) {
    const contents = listOf(body.contents);
    const { id: nearestId, state: nearest, shared } = this.nearest(account, contents);
    // A request that parts from a conversation starts one of its own, since the other may go on too.
    const continues = nearest !== undefined && shared === nearest.turns.length && !this.inUse.has(nearestId);
    const id = continues ? nearestId : newId();
    this.inUse.add(id);
    try {
      const thoughtsOf = (signature: string) => this.thoughts.get(keyOfSignature(signature)) ?? 0;
      const [preamble, added] = await Promise.all([
        this.countPreamble(body, nearest?.preamble),
        countTurns(contents.slice(shared), this.worker, thoughtsOf),
      ]);
      const state: ConversationState = {
        account,
        preamble,
        turns: withCountedThoughts([...(nearest?.turns.slice(0, shared) ?? []), ...added], thoughts),
        shrunk: nearest?.shrunk && firstTurnsOf(nearest.shrunk, shared),
        hasRecallIndex: continues && nearest.hasRecallIndex,
        measured: continues ? nearest.measured : undefined,
        refused: continues ? nearest.refused : undefined,
      };
      this.known.set(id, state, { size: Math.max(1, bytes) });
      let isOpen = true;
      const close = () => {
        if (isOpen) this.close(id, state);
        isOpen = false;
      };
      return { conversation: new ExternalConversation(id, state, this.worker), close };
    } catch (error) {
      this.inUse.delete(id);
      throw error;
    }
  }

  private close(id: string, state: ConversationState): void {
    this.inUse.delete(id);
    if (!this.known.has(id) && state.hasRecallIndex) this.worker.release([id]).catch(() => undefined);
  }

  private nearest(
    account: string,
    contents: Json[],
  ): { id: string; state?: ConversationState; shared: number } {
    let best: ReturnType<ExternalConversations['nearest']> = { id: '', shared: 0 };
    for (const [id, state] of this.known.entries()) {
      const { turns } = state;
      // Only a conversation that also has the turn after the best match so far can be a better one.
      const isSame = (index: number) =>
        index < turns.length && isSameJson(turns[index]!.json, contents[index]);
      if (state.account !== account || !isSame(best.shared)) continue;
      let shared = 0;
      while (isSame(shared)) shared++;
      if (shared > best.shared) best = { id, state, shared };
    }
    return best;
  }

  private async countPreamble(body: Json, known: Preamble | undefined): Promise<Preamble> {
    const instructions = listOf(objectIn(body, 'systemInstruction')?.parts);
    const tools = listOf(body.tools);
    const json = [instructions, tools];
    if (known && isSameJson(known.json, json)) return known;
    const counted = await countParts(
      [...instructions, { text: declarationsText(declarationsIn(tools)) }],
      this.worker,
    );
    return { json, tokens: tokensOf(counted) + Math.min(1, instructions.length) };
  }
}

/** Encoding copies the key, which as a slice would keep the whole signature in memory. */
function keyOfSignature(signature: string): string {
  return Buffer.from(signature.slice(-SIGNATURE_KEY_CHARACTERS)).toString('latin1');
}

/** What still holds of a shrunk history when only its first turns are the same. */
function firstTurnsOf(shrunk: ShrunkHistory, length: number): ShrunkHistory | undefined {
  if (length >= shrunk.length) return shrunk;
  if (length <= shrunk.droppedBefore) return undefined;
  return { ...shrunk, length, shown: shrunk.shown.filter(({ index }) => index < length) };
}

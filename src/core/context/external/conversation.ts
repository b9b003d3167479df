import { roomOf, type Limits } from '../../models/limits';
import type { Recalled } from '../../ports';
import { tokensOf } from '../../util';
import type { Searcher } from './cut-text';
import { proseOf } from './shorten';
import { shrinkHistory, sizeOf, type ShrunkHistory } from './shrink';
import { mediaBytesIn, newestStepOf, type Counter, type Turn } from './turns';
import type { Json } from './wire-format';

/** A rejection that states no limit never squeezes a history below this. */
const LEAST_HISTORY_TOKENS = 2000;
/** In a smaller request, a few tokens that we cannot see would pass for a ratio. */
const LEAST_TOKENS_FOR_RATIO = 8000;
const MOST_RATIO = 1.3;
/** As long as a limit that the server did state. */
const REFUSAL_LIFETIME_MS = 10 * 60_000;

/** The instructions and tool declarations, which no shrinking touches. */
export interface Preamble {
  json: unknown[];
  tokens: number;
}

/** What the requests of one conversation hand on to the next. */
export interface ConversationState {
  account: string;
  turns: readonly Turn[];
  preamble: Preamble;
  shrunk?: ShrunkHistory;
  hasRecallIndex: boolean;
  /** The server's count of the latest request, beside ours. */
  measured?: { server: number; local: number };
  /** What rejections have shown that no learned limit explains. */
  refused?: { atMost?: number; mediaBytes: number; until: number };
}

export interface FittedContents {
  /** Missing when the request fits as it is. */
  contents?: Json[];
  turns: readonly Turn[];
  /** In local tokens, with the instructions and tools. */
  tokens: number;
  /** What the server is expected to count. */
  expected: number;
  /** Server tokens for one local token, by this conversation's own counts. */
  scale: number;
  /** False when what must stay exceeds the budget. */
  fits: boolean;
  /** Set if the history was shrunk anew, and did not just go on from the previous request. */
  shrunkFrom?: { tokens: number; turns: number };
}

/** One request of a conversation that another program owns. */
export class ExternalConversation {
  /** The local count of the request as the client sent it. */
  readonly tokens: number;
  private firstMediaLimit?: number;

  constructor(
    readonly id: string,
    private readonly state: ConversationState,
    private readonly worker: Counter & Searcher,
  ) {
    this.tokens = state.preamble.tokens + tokensOf(state.turns);
  }

  noteServerCount(server: number, local: number): void {
    this.state.measured = { server, local };
  }

  async fit(given: Limits, now: number): Promise<FittedContents> {
    const { state, worker, tokens } = this;
    const { limits, unseen } = this.corrected(given);
    const expectedFor = (local: number) => Math.round(local * limits.scale + unseen);
    const { turns, preamble, shrunk: previous } = state;
    const { atMost, mediaBytes } = this.refusedSize(limits, now);
    const least = preamble.tokens + LEAST_HISTORY_TOKENS;
    const room = roomOf({ ...limits, atMost }, least).usable;
    // The safety margin is for what Leeway makes. The client's own request goes whenever it is expected to fit.
    const budget = roomOf({ ...limits, atMost: undefined }).budget;
    const isWithin = tokens <= (atMost === undefined ? budget : room) && mediaBytesIn(turns) <= mediaBytes;
    if (isWithin || turns.length === 0) {
      state.shrunk = undefined;
      return { turns, tokens, expected: expectedFor(tokens), scale: limits.scale, fits: true };
    }

    const recall = (question: string, most: number, shown: number[]) => this.recall(question, most, shown);
    const shrunk = await shrinkHistory({
      turns,
      room: room - preamble.tokens,
      mediaBytes,
      previous,
      worker,
      recall,
    });
    const shown = shrunk.shown.map(({ turn }) => turn);
    const size = preamble.tokens + tokensOf(shown);
    if (size <= budget) state.shrunk = shrunk;
    const added = turns.slice(previous?.length ?? 0);
    const before = {
      tokens: preamble.tokens + sizeOf(previous?.shown ?? []) + tokensOf(added),
      turns: (previous?.shown.length ?? 0) + added.length,
    };
    return {
      contents: shown.map(({ json }) => json),
      turns: shown,
      tokens: size,
      expected: expectedFor(size),
      scale: limits.scale,
      fits: size <= budget,
      shrunkFrom: shrunk.isNew ? before : undefined,
    };
  }

  /**
   * Tool steps teach the model's calibration nothing, so each conversation goes by its own latest count. What a
   * ratio does not explain is `unseen`: a video, cached content, or the thoughts of a session that was resumed.
   */
  private corrected(limits: Limits): { limits: Limits; unseen: number } {
    const { measured, preamble } = this.state;
    if (!measured) return { limits, unseen: 0 };
    const { server, local } = measured;
    const ratio = local >= LEAST_TOKENS_FOR_RATIO ? Math.min(MOST_RATIO, server / local) : 0;
    const scale = Math.max(limits.scale, ratio);
    // Vertex AI counts tool declarations at about half.
    const unseen = Math.max(server - local * scale, -preamble.tokens / 2);
    // What is unseen may go with the old turns, so it never leaves them no room.
    const least = Math.min(limits.budget.tokens, (preamble.tokens + limits.budget.tokens / 4) * scale);
    const tokens = Math.max(least, limits.budget.tokens - unseen);
    return { limits: { ...limits, scale, budget: { ...limits.budget, tokens } }, unseen };
  }

  /** The chat's cautious limit on media does not apply here, where only a rejection sets one. */
  private refusedSize(limits: Limits, now: number): { atMost?: number; mediaBytes: number } {
    const known = this.state.refused && this.state.refused.until > now ? this.state.refused : undefined;
    this.firstMediaLimit ??= limits.mediaBytes;
    const isForMedia = limits.mediaBytes !== this.firstMediaLimit;
    const size = {
      atMost: limits.atMost ?? known?.atMost,
      mediaBytes: isForMedia ? limits.mediaBytes : (known?.mediaBytes ?? Infinity),
    };
    const isUnexplained =
      limits.atMost !== undefined && this.tokens <= roomOf({ ...limits, atMost: undefined }).budget;
    if (isForMedia || isUnexplained) this.state.refused = { ...size, until: now + REFUSAL_LIFETIME_MS };
    return size;
  }

  private async recall(question: string, room: number, shown: number[]): Promise<Recalled> {
    const { id, state, worker } = this;
    state.hasRecallIndex = true;
    const from = Number((await worker.lastIndexed(id)) ?? -1) + 1;
    const messages = state.turns.slice(from, newestStepOf(state.turns)).map((turn, at) => ({
      id: String(from + at),
      number: from + at + 1,
      role: ({ message: 'user', model: 'model', results: 'tool' } as const)[turn.kind],
      text: proseOf(turn),
    }));
    await worker.index(id, messages, from === 0);
    return worker.recall(id, { question, room, exclude: shown.map(String) });
  }
}

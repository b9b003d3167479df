import pLimit from 'p-limit';
import type { CountedText } from '../context/plan-input';
import type { Limits } from '../models/limits';
import type { Fitted } from '../request/call';
import { textOf } from '../types';
import { tokensOf } from '../util';
import { yieldToEventLoop } from '../util/yield';
import { JobInterrupted, type JobRunner } from './job-runner';

/**
 * Some of a job's material. `condensed` marks the model's output, and text that was short enough to need no request.
 */
export interface Piece extends CountedText {
  condensed?: boolean;
}

/** A request that lacks only its material. */
export interface RequestFrame {
  /** The most that the material may take, and one piece of it. */
  room: number;
  pieceRoom: number;
  /** The most that a result may take. */
  resultRoom: number;
  fill(pieces: Piece[]): Promise<Fitted>;
  /** Turns the reply into the result, or throws a `LeewayError` that says why it cannot be used. */
  accept(text: string, truncated: boolean, pieces: Piece[]): Promise<CountedText>;
}

/** How one kind of job has the model make text shorter. */
export interface Condensing {
  label: string;
  concurrency: number;
  frame(limits: Limits): Promise<RequestFrame>;
  /** The result for these pieces is stored under this key, and so is paid for once. */
  keyOf(pieces: Piece[]): string;
  /** Whether a group would gain nothing from a request. */
  isShortEnough?(group: Piece[], frame: RequestFrame): boolean;
}

export function joinTexts(pieces: CountedText[]): CountedText {
  return { text: pieces.map(({ text }) => text).join(''), tokens: tokensOf(pieces) };
}

/** Condenses any amount of text: a request's worth at a time, and then the results in the same way. */
export class MapAndMerge {
  /** The size that a rejection called for, which later requests keep to as well. */
  private atMost?: number;

  constructor(
    private readonly runner: JobRunner,
    private readonly condensing: Condensing,
  ) {}

  /** Condenses in rounds, until `isDone` says so of the pieces and of those of the round before. */
  async merge(
    pieces: Piece[],
    isDone: (pieces: Piece[], before?: Piece[]) => Promise<boolean> | boolean,
  ): Promise<Piece[]> {
    let [current, before]: [Piece[], Piece[]?] = [pieces];
    while (!(await isDone(current, before))) [current, before] = [await this.map(current), current];
    return current;
  }

  /** Condenses each request's worth of pieces. After a failure no more are started, and those under way are stored. */
  async map(pieces: Piece[]): Promise<Piece[]> {
    const frame = await this.frame(await this.runner.limits());
    const room = pieces.every(({ condensed }) => condensed) ? frame.room : frame.pieceRoom;
    const groups: Piece[][] = [];
    for (const queue = [...pieces]; queue.length > 0;)
      groups.push(queue.splice(0, (await this.firstPieces(queue, { ...frame, room })).length));

    const failures: unknown[] = [];
    const results = await pLimit(this.condensing.concurrency).map(groups, async (group, done) => {
      if (this.condensing.isShortEnough?.(group, frame)) return [{ ...joinTexts(group), condensed: true }];
      const condensed: Piece[] = [];
      try {
        // A group takes several requests if the limits have tightened since it was formed.
        while (group.length > 0 && failures.length === 0)
          condensed.push(await this.condenseFirst(group, { done, total: groups.length }));
      } catch (error) {
        failures.push(error);
      }
      return condensed;
    });
    if (failures.length > 0) throw failures[0];
    return results.flat();
  }

  /** Takes from the queue as many pieces as one request holds, and gives the result for them. */
  async condenseFirst(queue: Piece[], progress?: { done: number; total: number }): Promise<Piece> {
    const { runner, condensing } = this;
    const { transcript } = runner.sources;
    await yieldToEventLoop();
    const expected = await this.frame(await runner.limits());
    const first = await this.firstPieces(queue, expected);
    const stored = transcript.jobResult(condensing.keyOf(first));
    if (stored && stored.tokens <= expected.resultRoom) {
      queue.splice(0, first.length);
      return { text: stored.text, tokens: stored.tokens, condensed: true };
    }

    const fit = async (limits: Limits) => {
      const frame = await this.frame(limits);
      const pieces = await this.firstPieces(queue, frame);
      return { ...(await frame.fill(pieces)), frame, pieces };
    };
    const result = await runner.send(fit, { label: condensing.label, progress });
    if (result.kind === 'failed') throw new JobInterrupted(result);
    const { frame, pieces } = result.fitted;
    queue.splice(0, pieces.length);
    const written = await frame.accept(textOf(result.reply.parts), result.truncated, pieces);
    await transcript.append([{ kind: 'digest', key: condensing.keyOf(pieces), ...written }]);
    return { ...written, condensed: true };
  }

  private frame(limits: Limits): Promise<RequestFrame> {
    if (limits.atMost !== undefined) this.atMost = Math.min(limits.atMost, this.atMost ?? Infinity);
    return this.condensing.frame({ ...limits, atMost: this.atMost });
  }

  /** The first pieces of the queue that fit in one request. A piece that is too long is divided in place. */
  private async firstPieces(queue: Piece[], { room, pieceRoom }: RequestFrame): Promise<Piece[]> {
    let [count, left] = [0, room];
    for (let piece = queue[0]; piece; piece = queue[++count]) {
      if (piece.tokens > (piece.condensed ? room : pieceRoom))
        queue.splice(count, 1, ...(await this.runner.sources.tokenizer.divide(piece.text, pieceRoom)));
      left -= queue[count]?.tokens ?? 0;
      if (left < 0 && count > 0) break;
    }
    return queue.slice(0, count);
  }
}

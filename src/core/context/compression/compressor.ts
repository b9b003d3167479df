import type { Step } from '../steps';
import { isQuestion } from '../../transcript/history';
import type { KeptHistory, StrategyName, Summary } from '../../types';
import { Picker } from './picker';
import { STRATEGY } from './strategies';

const SUMMARY_TOKENS = { least: 100, most: 8000, heading: 10 };

interface CompressionOptions {
  /** The most that the kept messages and the summary may take. */
  maxTokens: number;
  /** How many of the newest messages come before anything else. */
  preserveRecent: number;
  /** The share of `maxTokens` that a summary may take. */
  summaryRatio: number;
  /** Optional messages are added only up to this, which leaves room for a focus or recalled passages. */
  fillTokens?: number;
  /** Messages that bear on what the user asked to keep. */
  favoured?: ReadonlySet<string>;
}

/** A history to compress. `granted` steps are kept and paid for elsewhere; `caps` cut some messages in any view. */
export interface Pool {
  steps: readonly Step[];
  granted: (step: Step) => boolean;
  caps: ReadonlyMap<string, number>;
}

/** How a history would come out, before any summary is made. */
interface Outlook {
  /** Of what is kept, without the summary. */
  tokens: number;
  /** Set if a summary is to stand for the messages up to the place `through`. */
  summary?: { room: number; through: number };
}

/** Chooses what stands for a history, by one of the strategies. It needs no model, and always succeeds. */
export class ContextCompressor {
  constructor(
    private readonly strategy: StrategyName,
    private readonly options: CompressionOptions,
  ) {}

  /** Leaves room for a summary if the strategy makes one and anything has to go. */
  choose(pool: Pool): Outlook {
    const { maxTokens, summaryRatio } = this.options;
    const room = Math.floor(Math.min(maxTokens * summaryRatio, SUMMARY_TOKENS.most));
    const plain = this.pick(pool, 0);
    if (!STRATEGY[this.strategy].summary || !plain.lastDropped || room < SUMMARY_TOKENS.least)
      return { tokens: plain.tokens };
    const { tokens, lastDropped } = this.pick(pool, room);
    return {
      tokens,
      summary: lastDropped && { room: room - SUMMARY_TOKENS.heading, through: lastDropped.end },
    };
  }

  /** Gives the room that a summary did not use back to the messages. */
  settle(pool: Pool, summary: Summary | undefined): { kept: KeptHistory['kept']; dropped: Step[] } {
    const { kept, dropped } = this.pick(pool, summary ? summary.tokens + SUMMARY_TOKENS.heading : 0);
    return { kept, dropped };
  }

  private pick({ steps, granted, caps }: Pool, summaryRoom: number): Picker {
    const { maxTokens, fillTokens = maxTokens, preserveRecent, favoured } = this.options;
    const picker = new Picker(steps, caps, maxTokens - summaryRoom);
    for (const step of steps) if (granted(step)) picker.grant(step);

    const opening = steps.find(({ message }) => isQuestion(message));
    if (opening) picker.preserve(opening, 1 / 2, 1 / 4);
    const recent = steps.slice(Math.max(0, steps.length - preserveRecent)).reverse();
    for (const [index, step] of recent.entries()) {
      if (!picker.preserve(step, 1, 1 / Math.max(2, recent.length - index))) break;
    }

    picker.limitTo(Math.min(fillTokens, maxTokens) - summaryRoom);
    if (favoured) picker.takeEach(({ message }) => favoured.has(message.id));
    STRATEGY[this.strategy].fill(picker);
    return picker;
  }
}

import { isQuestion } from '../transcript/history';
import type { HistorySelection, StrategyName, Summary } from '../types';
import { StepPicker } from './step-picker';
import type { Step } from './steps';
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

/** A history to compress. Required steps are always kept, and counted elsewhere. `caps` are sizes that some messages are always cut to. */
export interface Candidates {
  steps: readonly Step[];
  isRequired: (step: Step) => boolean;
  caps: ReadonlyMap<string, number>;
}

/** How a history would come out, before any summary is made. */
interface Estimate {
  /** Of what is kept, without the summary. */
  tokens: number;
  /** Set if a summary is to stand for the messages up to the position `through`. */
  summary?: { room: number; through: number };
}

/** Chooses which messages to keep, by one of the strategies. It needs no model, and always succeeds. */
export class ContextCompressor {
  constructor(
    private readonly strategy: StrategyName,
    private readonly options: CompressionOptions,
  ) {}

  /** Leaves room for a summary if the strategy makes one and anything has to go. */
  estimate(candidates: Candidates): Estimate {
    const { maxTokens, summaryRatio } = this.options;
    const room = Math.floor(Math.min(maxTokens * summaryRatio, SUMMARY_TOKENS.most));
    const plain = this.pick(candidates, 0);
    if (!STRATEGY[this.strategy].summary || !plain.lastDropped || room < SUMMARY_TOKENS.least)
      return { tokens: plain.tokens };
    const { tokens, lastDropped } = this.pick(candidates, room);
    return {
      tokens,
      summary: lastDropped && { room: room - SUMMARY_TOKENS.heading, through: lastDropped.end },
    };
  }

  /** Gives the room that a summary did not use back to the messages. */
  finish(
    candidates: Candidates,
    summary: Summary | undefined,
  ): { kept: HistorySelection['kept']; dropped: Step[] } {
    const { kept, dropped } = this.pick(candidates, summary ? summary.tokens + SUMMARY_TOKENS.heading : 0);
    return { kept, dropped };
  }

  private pick({ steps, isRequired, caps }: Candidates, summaryRoom: number): StepPicker {
    const { maxTokens, fillTokens = maxTokens, preserveRecent, favoured } = this.options;
    const picker = new StepPicker(steps, caps, maxTokens - summaryRoom);
    for (const step of steps) if (isRequired(step)) picker.keepUncounted(step);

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

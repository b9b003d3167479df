import { isQuestion } from '../transcript/history';
import type { StrategyName } from '../types';
import type { StepPicker } from './step-picker';

/** A way to choose what is sent of a long history. */
export interface Strategy {
  /** How the model summarises what goes: span after span into one summary, or in chunks that are then merged. */
  summary?: 'rolling' | 'chunked';
  /** The most that passages recalled for each question may take of a budget. */
  recallRoom(budget: number): number;
  /** Uses the room that the pins, the opening request, the summary and the preserved messages have left. */
  fill(picker: StepPicker): void;
}

const RECALL_TOKENS = 6000;

const newest = (picker: StepPicker) => picker.takeNewest();
const noRecall = () => 0;

export const STRATEGY: Record<StrategyName, Strategy> = {
  'recent-first': { recallRoom: noRecall, fill: newest },
  summary: { summary: 'rolling', recallRoom: noRecall, fill: newest },
  'chunk-and-summarize': { summary: 'chunked', recallRoom: noRecall, fill: newest },
  relevance: { recallRoom: (budget) => Math.max(RECALL_TOKENS, budget / 5), fill: newest },
  auto: {
    summary: 'chunked',
    recallRoom: () => RECALL_TOKENS,
    fill(picker) {
      picker.stubToolResults();
      picker.takeNewest(0.6);
      // What the user said holds the goals and corrections, and is small beside the replies.
      picker.takeEach(({ message }) => isQuestion(message));
      picker.takeNewest();
    },
  },
};

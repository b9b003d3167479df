import { questionText, type ContextState } from './context-state';
import { RECALL_HEADING } from './prompts';
import type { Recall } from './recall';
import { headedSegment, readingsIn, shownIn, type RequestSegment } from './segments';
import { STRATEGY } from './strategies';
import type { TokenCounter } from './token-counter';

const LEAST_RECALL_TOKENS = 40;

/** A compression that the user asked for keeps its own strategy; an automatic one follows the setting. */
export function recallRoomOf({ history, settings, selection, hasGap, room }: ContextState): number {
  if (!hasGap) return 0;
  const checkpoint = history.checkpoints.at(-1);
  const chosen = checkpoint && checkpoint.selection === selection && !checkpoint.automatic;
  return STRATEGY[chosen ? checkpoint.report.strategy : settings.compression.strategy].recallRoom(
    room.budget,
  );
}

/** The old passages that bear on the question, within what is `left` of the request. */
export async function recallPassages(
  state: ContextState,
  left: number,
  recall: Recall,
  counter: TokenCounter,
): Promise<RequestSegment | undefined> {
  const room = Math.min(recallRoomOf(state), left) - (await counter.count(RECALL_HEADING));
  const question = questionText(state);
  if (room < LEAST_RECALL_TOKENS || !question) return undefined;
  const { history, steps, segments, focused, pastes } = state;
  const exclude = [
    ...shownIn(segments),
    ...readingsIn(segments).map(({ id }) => id),
    ...(focused.length > 0 ? pastes.map(({ id }) => id) : []),
  ];
  const found = await recall.find(history, steps.question.end, exclude, question, room);
  if (!found.text) return undefined;
  return { ...(await headedSegment(RECALL_HEADING, found, 'messages', counter)), flexible: true };
}

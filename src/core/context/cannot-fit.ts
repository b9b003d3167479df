import type { Limits } from '../models/limits';
import type { RawAction, RawNotice } from '../types';
import { formatCount, LeewayError, phrase, type Wording } from '../util';
import type { PlanInput } from './plan-input';

/** No request can be made, and `notice` says what would have to change. */
export class CannotFit extends LeewayError {
  constructor(readonly notice: RawNotice) {
    super(notice.text);
  }
}

/** Names the largest of the things that cannot be cut. `given` is the instructions and the tools. */
export function describeObstacle(
  { instructions: { source }, owner }: PlanInput,
  { budget: { tokens, bound }, scale }: Limits,
  { least, pins, call, given }: Record<'least' | 'pins' | 'call' | 'given', number>,
): RawNotice {
  const largest = Math.max(pins, call, given);
  const [size, budget] = [formatCount(largest * scale), formatCount(tokens)];
  const refusal = (text: Wording, detail: Wording, ...actions: RawAction[]): RawNotice => ({
    level: 'error',
    text,
    detail,
    actions: [...actions, { kind: 'retry' }],
  });
  if (largest === pins) {
    const text = phrase(
      'The pinned items take {0} tokens, which leaves no room in the budget of {1}.',
      size,
      budget,
    );
    return refusal(text, phrase('The request was not sent. Unpin something, then retry.'));
  }
  if (largest === given && (source || owner.alwaysOffersTools)) {
    const text = source
      ? phrase(
          'The instructions in {0} take {1} tokens, which leaves no room in the budget of {2}.',
          source,
          size,
          budget,
        )
      : phrase(
          'The instructions and tools take {0} tokens, which leaves no room in the budget of {1}.',
          size,
          budget,
        );
    return refusal(text, phrase('The request was not sent. Shorten the instructions, then retry.'));
  }
  const text =
    largest === call
      ? phrase(
          'The last tool call takes {0} tokens, which leaves no room in the budget of {1}.',
          size,
          budget,
        )
      : phrase(
          'The budget of {0} tokens is too small: the instructions and the shortest request need {1}.',
          budget,
          formatCount(least * scale),
        );
  return refusal(
    text,
    phrase('The request was not sent.'),
    bound === 'cap' ? { kind: 'openSetting', setting: 'maxContextTokens' } : { kind: 'selectModel' },
  );
}

import { sum } from '../../../src/core/common';
import type { Chip } from '../../../src/protocol/chat';

interface FocusSaving {
  /** The attachments to switch. */
  ids: string[];
  whole: number;
  focus: number;
  /**
   * 0 on the free tier, where the price is unknown, and once an attachment has been sent, since Gemini's cache may
   * then make the whole cheaper than a new Focus.
   */
  savedUsd: number;
}

/** What Focus would save, for the attachments that it would send at under a third of their size. */
export function focusSaving(chips: Chip[]): FocusSaving | undefined {
  const savings = chips.flatMap(({ inDraft, estimate }) => {
    if (!estimate) return [];
    const { id, mode, mark, offers } = estimate;
    const [whole, focus] = ['whole', 'focus'].map((wanted) => offers.find((offer) => offer.mode === wanted));
    const isFree = mark !== 'pinned' && mark !== 'leftOut';
    return mode === 'whole' && isFree && whole && focus && focus.tokens * 3 < whole.tokens
      ? [{ id, inDraft, whole, focus }]
      : [];
  });
  if (savings.length === 0) return undefined;
  return {
    ids: savings.map(({ id }) => id),
    whole: sum(savings, ({ whole }) => whole.tokens),
    focus: sum(savings, ({ focus }) => focus.tokens),
    savedUsd: savings.every(({ inDraft }) => inDraft)
      ? sum(savings, ({ whole, focus }) => (whole.costUsd ?? 0) - (focus.costUsd ?? 0))
      : 0,
  };
}

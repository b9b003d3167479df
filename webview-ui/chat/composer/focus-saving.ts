import { sum, type AttachmentEstimate } from '../../../src/core/common';

interface FocusSaving {
  /** The attachments to switch. */
  ids: string[];
  whole: number;
  focus: number;
  /** 0 on the free tier, and where the price is unknown. */
  savedUsd: number;
}

/** What Focus would save, for the attachments that it would send at under a third of their size. */
export function focusSaving(estimates: AttachmentEstimate[]): FocusSaving | undefined {
  const savings = estimates.flatMap(({ id, mode, mark, offers }) => {
    const [whole, focus] = ['whole', 'focus'].map((wanted) => offers.find((offer) => offer.mode === wanted));
    const isFree = mark !== 'pinned' && mark !== 'leftOut';
    return mode === 'whole' && isFree && whole && focus && focus.tokens * 3 < whole.tokens
      ? [{ id, whole, focus }]
      : [];
  });
  if (savings.length === 0) return undefined;
  return {
    ids: savings.map(({ id }) => id),
    whole: sum(savings, ({ whole }) => whole.tokens),
    focus: sum(savings, ({ focus }) => focus.tokens),
    savedUsd: sum(savings, ({ whole, focus }) => (whole.costUsd ?? 0) - (focus.costUsd ?? 0)),
  };
}

/** What the model sees in place of a credential. */
export const MASK = '[masked]';

/** Raise this when the rules come to mask more, so that text which was stored under the old ones is masked again. */
export const MASK_VERSION = 2;

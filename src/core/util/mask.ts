/** What the model sees in place of a credential. */
export const MASK = '[masked]';

/** `interrupted` is what a shell reports for Ctrl-C. */
export const EXIT = { finished: 0, failed: 1, usage: 2, interrupted: 130 } as const;

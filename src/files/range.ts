/** Offsets in a text. The end is exclusive. */
export type Range = [start: number, end: number];

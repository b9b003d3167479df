// The layout of dist/vocabulary.bin. The build fills these tables, so a thread only has to read the file.

/** The rank of text that is no piece. It is above every real rank, so it never wins a merge. */
export const NO_PIECE = 0x3ffff;

/** A slot's low bits hold the place of an entry in `entries`, or 0 if it is free. */
export const PLACE_BITS = 21;
/** An entry is a piece's rank without its low byte, then that byte above the piece's length, then the piece. */
export const ENTRY_HEAD = 2;
export const SLOT_BITS = 19;
const PAIR_BITS = 20;
const HUMP_BITS = 16;

const HEADER_WORDS = 2;

export type Tables = ReturnType<typeof tablesIn>;

export function hashOf(text: Uint16Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 0x01000193) + text[at]! + 1) | 0;
  return scramble(hash);
}

/** Spreads a hash over the high bits, from which tables take their index. */
export function scramble(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);
}

export function unitsOf(text: string): Uint16Array {
  const units = new Uint16Array(text.length);
  Buffer.from(units.buffer).write(text, 'utf16le');
  return units;
}

export function pairBit(left: number, right: number): number {
  return Math.imul((left << 16) | right, 0x9e3779b1) >>> (32 - PAIR_BITS);
}

/** A small letter before a capital, as in the middle of `camelCase`. */
export function isHump(left: number, right: number): boolean {
  return left >= 0x61 && left <= 0x7a && right >= 0x41 && right <= 0x5a;
}

/** `before` and `after` are the units on either side of the hump, or 0 where a piece has none. */
export function humpSlot(before: number, left: number, right: number, after: number): number {
  return Math.imul((before << 21) ^ (left << 14) ^ (right << 7) ^ after, 0x9e3779b1) >>> (32 - HUMP_BITS);
}

/** The tables as views of a file's bytes. Its header is the number of symbols, and the length of `entries`. */
export function tablesIn({ buffer, byteOffset, length }: Uint8Array) {
  const [symbols = 0, units = 0] = new Uint32Array(buffer, byteOffset, HEADER_WORDS);
  if (length !== sizeOf(units)) throw new RangeError('It is not as long as its header says');
  let offset = byteOffset + 4 * HEADER_WORDS;
  const next = <Table extends ArrayBufferView>(
    View: new (buffer: ArrayBufferLike, offset: number, length: number) => Table,
    items: number,
  ) => {
    const table = new View(buffer, offset, items);
    offset += table.byteLength;
    return table;
  };
  return {
    /** The ranks below this are symbols such as `<table>`, which are matched whole and never merge. */
    symbols,
    /** 1 at `left << 7 | right` where some piece has these two ASCII characters side by side. */
    asciiPairs: next<Uint8Array>(Uint8Array, 1 << 14),
    /** The same for any other two units, at their `pairBit`. */
    otherPairs: next<Uint8Array>(Uint8Array, 1 << (PAIR_BITS - 3)),
    /** 1 at the `humpSlot` of each hump in a piece. */
    humps: next<Uint8Array>(Uint8Array, 1 << HUMP_BITS),
    /** Open addressing. A slot holds a place under some bits of its piece's hash, which settle nearly every miss. */
    slots: next<Int32Array>(Int32Array, 1 << SLOT_BITS),
    entries: next<Uint16Array>(Uint16Array, units),
  };
}

function sizeOf(units: number): number {
  const bytes = (1 << 14) + (1 << (PAIR_BITS - 3)) + (1 << HUMP_BITS);
  return bytes + 4 * (HEADER_WORDS + (1 << SLOT_BITS)) + 2 * units;
}

/** The file for these pieces. The first `symbols` of them are symbols, and the rest are in the order in which they merge. */
export function packTables(pieces: string[], symbols: number): Uint8Array {
  const length = pieces.reduce((total, piece) => total + ENTRY_HEAD + piece.length, 1);
  if (length > 1 << PLACE_BITS) throw new RangeError('The pieces do not fit the table');
  const file = new Uint8Array(sizeOf(length));
  new Uint32Array(file.buffer, 0, HEADER_WORDS).set([symbols, length]);
  const tables = tablesIn(file);
  const { slots, entries } = tables;
  let place = 1;
  for (const [rank, piece] of pieces.entries()) {
    const units = unitsOf(piece);
    entries.set([rank >>> 8, (rank << 8) | units.length, ...units], place);
    if (rank >= symbols) addPairs(tables, units);
    const hash = hashOf(units, 0, units.length);
    let index = hash >>> (32 - SLOT_BITS);
    while (slots[index] !== 0) index = (index + 1) & (slots.length - 1);
    slots[index] = (hash << PLACE_BITS) | place;
    place += ENTRY_HEAD + units.length;
  }
  return file;
}

function addPairs({ asciiPairs, otherPairs, humps }: Tables, piece: Uint16Array): void {
  for (let at = 1; at < piece.length; at++) {
    const [left, right] = [piece[at - 1]!, piece[at]!];
    if (isHump(left, right)) humps[humpSlot(piece[at - 2] ?? 0, left, right, piece[at + 1] ?? 0)] = 1;
    const bit = pairBit(left, right);
    if ((left | right) < 0x80) asciiPairs[(left << 7) | right] = 1;
    else otherPairs[bit >>> 3]! |= 1 << (bit & 7);
  }
}

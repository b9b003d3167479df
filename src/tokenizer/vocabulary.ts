/** The rank of text that is no piece. It is above every real rank, so it never wins a merge. */
export const NO_PIECE = 0x3ffff;

const HEADER_BYTES = 8;
const RANK_BITS = 18;
const SLOT_BITS = 19;
const PAIR_BITS = 20;
const HUMP_BITS = 16;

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

function pairBit(left: number, right: number): number {
  return Math.imul((left << 16) | right, 0x9e3779b1) >>> (32 - PAIR_BITS);
}

/** A small letter before a capital, as in the middle of `camelCase`. */
export function isHump(left: number, right: number): boolean {
  return left >= 0x61 && left <= 0x7a && right >= 0x41 && right <= 0x5a;
}

/** `before` and `after` are the units on either side of the hump, or 0 where a piece has none. */
function humpSlot(before: number, left: number, right: number, after: number): number {
  return Math.imul((before << 21) ^ (left << 14) ^ (right << 7) ^ after, 0x9e3779b1) >>> (32 - HUMP_BITS);
}

/** Gemma 3's pieces, as scripts/pack-vocabulary.mjs wrote them. A piece of lower rank merges first. */
export class Vocabulary {
  /** The ranks below this are symbols such as `<table>`, which are matched whole and never merge. */
  readonly symbols: number;
  /** 1 at `left << 7 | right` where some piece has these two ASCII characters side by side. */
  readonly asciiPairs = new Uint8Array(1 << 14);
  private readonly otherPairs = new Uint8Array(1 << (PAIR_BITS - 3));
  private readonly humps = new Uint8Array(1 << HUMP_BITS);
  private readonly units: Uint16Array;
  private readonly starts: Int32Array;
  /** Open addressing. A slot holds a rank under some bits of its hash, which settle nearly every miss. */
  private readonly slots = new Int32Array(1 << SLOT_BITS).fill(NO_PIECE);

  constructor(packed: Buffer) {
    const pieces = packed.readUInt32LE(0);
    if (pieces === 0 || pieces >= NO_PIECE) throw new RangeError('It does not begin as a vocabulary does');
    this.symbols = packed.readUInt32LE(4);
    this.units = unitsOf(packed.toString('utf8', HEADER_BYTES + pieces));
    this.starts = new Int32Array(pieces + 1);
    for (let rank = 0; rank < pieces; rank++) this.add(rank, packed[HEADER_BYTES + rank]!);
    if (this.starts[pieces] !== this.units.length)
      throw new RangeError('Its pieces do not match their lengths');
  }

  /** The rank of `text[start, end)`. */
  rankOf(text: Uint16Array, start: number, end: number): number {
    const { slots } = this;
    const hash = hashOf(text, start, end);
    for (let index = hash >>> (32 - SLOT_BITS); ; index = (index + 1) & (slots.length - 1)) {
      const slot = slots[index]!;
      if (slot === NO_PIECE) return NO_PIECE;
      const rank = slot & NO_PIECE;
      if (slot - rank === hash << RANK_BITS && this.spells(rank, text, start, end)) return rank;
    }
  }

  rankOfString(piece: string): number {
    const units = unitsOf(piece);
    return this.rankOf(units, 0, units.length);
  }

  /**
   * For two units that are not both ASCII: false only if no piece has them side by side. A wrong "true" costs
   * time and never changes a count.
   */
  mayJoin(left: number, right: number): boolean {
    const bit = pairBit(left, right);
    return (this.otherPairs[bit >>> 3]! & (1 << (bit & 7))) !== 0;
  }

  /**
   * For a hump between the units at `at - 1` and `at`: false only if no piece of the text lies across it. Nearly
   * every pair of letters is in some piece, so this looks one unit further each way.
   */
  maySpanHump(text: Uint16Array, at: number): boolean {
    const { humps } = this;
    const before = at > 1 ? text[at - 2]! : 0;
    const left = text[at - 1]!;
    const right = text[at]!;
    const after = at + 1 < text.length ? text[at + 1]! : 0;
    const found =
      humps[humpSlot(before, left, right, after)]! |
      humps[humpSlot(0, left, right, after)]! |
      humps[humpSlot(before, left, right, 0)]! |
      humps[humpSlot(0, left, right, 0)]!;
    return found !== 0;
  }

  private spells(rank: number, text: Uint16Array, start: number, end: number): boolean {
    const { units } = this;
    let at = this.starts[rank]!;
    if (this.starts[rank + 1]! - at !== end - start) return false;
    while (start < end) if (units[at++] !== text[start++]) return false;
    return true;
  }

  private add(rank: number, length: number): void {
    const { units, slots } = this;
    const start = this.starts[rank]!;
    this.starts[rank + 1] = start + length;
    if (rank >= this.symbols) {
      for (let at = start + 1; at < start + length; at++) this.addPair(at, start, start + length);
    }
    const hash = hashOf(units, start, start + length);
    let index = hash >>> (32 - SLOT_BITS);
    while (slots[index] !== NO_PIECE) index = (index + 1) & (slots.length - 1);
    slots[index] = (hash << RANK_BITS) | rank;
  }

  /** The units at `at - 1` and `at`, of the piece from `start` to `end`. */
  private addPair(at: number, start: number, end: number): void {
    const { units } = this;
    const left = units[at - 1]!;
    const right = units[at]!;
    if (isHump(left, right)) {
      const slot = humpSlot(
        at - 2 < start ? 0 : units[at - 2]!,
        left,
        right,
        at + 1 < end ? units[at + 1]! : 0,
      );
      this.humps[slot] = 1;
    }
    if ((left | right) < 0x80) {
      this.asciiPairs[(left << 7) | right] = 1;
    } else {
      const bit = pairBit(left, right);
      this.otherPairs[bit >>> 3]! |= 1 << (bit & 7);
    }
  }
}

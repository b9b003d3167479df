import { ENTRY_HEAD, hashOf, humpSlot, NO_PIECE, pairBit, PLACE_BITS, SLOT_BITS, tablesIn } from './tables';

export type Vocabulary = ReturnType<typeof createVocabulary>;

/** Gemma 3's pieces, as `packTables` wrote them. A piece of lower rank merges first. */
export function createVocabulary(packed: Uint8Array) {
  const { symbols, asciiPairs, otherPairs, humps, slots, entries } = tablesIn(packed);

  /** The rank of `text[start, end)`. */
  function rankOf(text: Uint16Array, start: number, end: number): number {
    const hash = hashOf(text, start, end);
    for (let index = hash >>> (32 - SLOT_BITS); ; index = (index + 1) & (slots.length - 1)) {
      const slot = slots[index]!;
      if (slot === 0) return NO_PIECE;
      const place = slot & ((1 << PLACE_BITS) - 1);
      if ((slot ^ place) === hash << PLACE_BITS && spells(place, text, start, end))
        return (entries[place]! << 8) | (entries[place + 1]! >> 8);
    }
  }

  function spells(place: number, text: Uint16Array, start: number, end: number): boolean {
    if ((entries[place + 1]! & 0xff) !== end - start) return false;
    for (let at = place + ENTRY_HEAD; start < end;) if (entries[at++] !== text[start++]) return false;
    return true;
  }

  /**
   * For two units that are not both ASCII: false only if no piece has them side by side. A wrong "true" costs
   * time and never changes a count.
   */
  function mayJoin(left: number, right: number): boolean {
    const bit = pairBit(left, right);
    return (otherPairs[bit >>> 3]! & (1 << (bit & 7))) !== 0;
  }

  /**
   * For a hump between `left` and `right`: false only if no piece lies across it. Nearly every pair of letters is
   * in some piece, so this looks one unit further each way.
   */
  function maySpanHump(before: number, left: number, right: number, after: number): boolean {
    const found =
      humps[humpSlot(before, left, right, after)]! |
      humps[humpSlot(0, left, right, after)]! |
      humps[humpSlot(before, left, right, 0)]! |
      humps[humpSlot(0, left, right, 0)]!;
    return found !== 0;
  }

  return { symbols, asciiPairs, rankOf, mayJoin, maySpanHump };
}

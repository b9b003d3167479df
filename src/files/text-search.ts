// Masking reads every character that is sent, so its first look at a text is not left to regular expressions, which
// try their alternatives one by one at each place. The arrays are constants of closures, which V8 reads three times
// as fast as others, as long as each closure is made only once.

const WINDOW = 16 * 1024;

/**
 * Gives, in order, the places in a text where one of the words may begin, going by three characters and ignoring
 * the case of ASCII letters. The caller checks each place. A word has at least two characters.
 */
export function createWordSearch(words: string[]): (text: string) => number[] {
  /** For the low seven bits of two characters, a bit for the low five of each that may follow them. */
  const thirds = new Int32Array(1 << 14);
  const codesAt = (word: string, at: number) =>
    [word[at]!.toLowerCase(), word[at]!.toUpperCase()].map((letter) => letter.charCodeAt(0) & 0x7f);
  for (const word of words) {
    for (const first of codesAt(word, 0))
      for (const second of codesAt(word, 1))
        thirds[(first << 7) | second]! |= word.length > 2 ? 1 << (word.charCodeAt(2) & 31) : -1;
  }
  const bytes = Buffer.alloc(WINDOW + 2);

  function searchWindow(offset: number, length: number, places: number[]): void {
    let pair = bytes[0]! & 0x7f;
    for (let at = 0; at < length; at++) {
      pair = ((pair << 7) & 0x3fff) | (bytes[at + 1]! & 0x7f);
      if ((thirds[pair]! >> bytes[at + 2]!) & 1) places.push(offset + at);
    }
  }

  return (text) => {
    const places: number[] = [];
    for (let offset = 0; offset < text.length; offset += WINDOW) {
      const length = bytes.write(text.slice(offset, offset + WINDOW + 2), 'latin1');
      searchWindow(offset, Math.min(length - 1, WINDOW), places);
    }
    return places;
  };
}

const SHORTEST_RUN = 16;
const FEWEST_LETTERS = 5;

/**
 * For a text of up to `capacity` units, gives the runs without a space that are long enough to hold a token. Most
 * characters are stepped over unread.
 */
export function createRunSearch(capacity: number): (text: string) => string {
  const units = new Uint16Array(capacity + 1);
  const bytes = Buffer.from(units.buffer);

  return (text) => {
    const { length } = text;
    bytes.write(text, 'utf16le');
    units[length] = 0;
    const runs: string[] = [];
    // No token has a comma, and a row of a table has little else between its cells. A URL's password may have one.
    // Slashes are looked for first, since a colon stands in every time of day.
    const comma = text.includes('//') && text.includes('://') ? -1 : 44;
    for (let start = 0; start + SHORTEST_RUN <= length;) {
      let at = start + SHORTEST_RUN - 1;
      while (at >= start && units[at]! > 32 && units[at] !== comma) at--;
      if (at < start) {
        let letters = 0;
        for (at = start; units[at]! > 32 && units[at] !== comma; at++) letters += Number(units[at]! > 64);
        // Rows of numbers and timestamps are long runs too.
        if (letters >= FEWEST_LETTERS) runs.push(text.slice(start, at));
      }
      start = at + 1;
    }
    return runs.join(' ');
  };
}

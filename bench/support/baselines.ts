/** Plain BM25 with its usual constants over lower-cased words. It shares no code with Leeway's ranking. */
export function plainBm25<T extends { text: string }>(items: T[]): (question: string) => T[] {
  const wordsOf = (text: string) => text.toLowerCase().match(/\w+/g) ?? [];
  const documents = items.map((item) => {
    const words = wordsOf(item.text);
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { item, counts, length: words.length };
  });
  const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;

  return (question) => {
    const scored = documents.map((document) => ({ ...document, score: 0 }));
    for (const word of new Set(wordsOf(question))) {
      const matching = scored.filter(({ counts }) => counts.has(word));
      const idf = Math.log(1 + (scored.length - matching.length + 0.5) / (matching.length + 0.5));
      for (const document of matching) {
        const count = document.counts.get(word)!;
        document.score += (idf * count) / (count + 1.2 * (0.25 + (0.75 * document.length) / meanLength));
      }
    }
    return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
  };
}

/** Takes each item that still fits, in the given order. */
export function fill<T extends { tokens: number }>(items: T[], room: number): Set<T> {
  const taken = new Set<T>();
  let left = room;
  for (const item of items) {
    if (item.tokens > left) continue;
    taken.add(item);
    left -= item.tokens;
  }
  return taken;
}

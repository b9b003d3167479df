import { sum } from '../core/util';

/** Posting this many characters to a thread takes a few milliseconds. */
const BATCH_CHARACTERS = 2_000_000;
/** What an item costs apart from its text, so that a batch of short ones is bounded too. */
const ITEM_CHARACTERS = 1000;

/** Has `map` answer for the items a batch at a time, since posting a whole long chat would hold up this thread. */
export async function inBatches<Item, Result>(
  items: readonly Item[],
  map: (batch: Item[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  do {
    const start = next;
    for (let size = 0; next < items.length && size < BATCH_CHARACTERS; next++)
      size += ITEM_CHARACTERS + charactersIn(items[next]);
    results.push(...(await map(items.slice(start, next))));
  } while (next < items.length);
  return results;
}

function charactersIn(value: unknown): number {
  if (typeof value === 'string') return value.length;
  return typeof value === 'object' && value !== null ? sum(Object.values(value), charactersIn) : 0;
}

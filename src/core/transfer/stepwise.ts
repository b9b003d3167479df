import { yieldToEventLoop } from '../util/yield';

/** Work that yields wherever it may be paused. Whoever runs it decides whether it is. */
export type Stepwise<T> = Generator<void, T>;

/** An item takes microseconds, so asking the clock after each would be much of the work. */
const ITEMS_IN_STEP = 100;

export function* eachOf<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Stepwise<void> {
  for (const [index, item] of items.entries()) {
    if (index % ITEMS_IN_STEP === 0) yield;
    visit(item, index);
  }
}

export function* flatMapped<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => readonly Result[],
): Stepwise<Result[]> {
  const results: Result[] = [];
  yield* eachOf(items, (item, index) => results.push(...map(item, index)));
  return results;
}

export function runAtOnce<T>(work: Stepwise<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export async function runInTurns<T>(work: Stepwise<T>): Promise<T> {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    await yieldToEventLoop();
  }
}

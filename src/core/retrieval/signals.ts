/** Named measurements of a list of items, each from 0 to about 1. */
export type Signals<Name extends string = string> = Record<Name, Float64Array>;

export function signalOf<T>(
  items: readonly T[],
  valueOf: (item: T, at: number) => number | boolean,
): Float64Array {
  const values = new Float64Array(items.length);
  for (let at = 0; at < items.length; at++) values[at] = Number(valueOf(items[at]!, at));
  return values;
}

/** For each item, its signals times their weights, added up. */
export function weighted<Name extends string>(
  signals: Signals<Name>,
  weights: Record<Name, number>,
): Float64Array {
  const names = Object.keys(weights) as Name[];
  const scores = new Float64Array(signals[names[0]!].length);
  for (const name of names) {
    const [values, weight] = [signals[name], weights[name]];
    for (let at = 0; at < scores.length; at++) scores[at]! += weight * values[at]!;
  }
  return scores;
}

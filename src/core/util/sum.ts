export function sum<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

export function tokensOf(items: Iterable<{ tokens: number }>): number {
  return sum(items, (item) => item.tokens);
}

/** A total of costs is unknown as soon as one of them is. */
export function addCosts(...costs: (number | undefined)[]): number | undefined {
  return costs.includes(undefined) ? undefined : sum(costs, (cost) => cost ?? 0);
}

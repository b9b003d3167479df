/** Remembers a function's latest results. All are dropped when there are `limit` of them. */
export function memoized<T>(compute: (key: string) => T, limit: number): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as T;
    if (results.size >= limit) results.clear();
    const result = compute(key);
    // Copied, since a piece of a string keeps all of it in memory.
    results.set(` ${key}`.slice(1), result);
    return result;
  };
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}

/** Lower is better, and undefined is no match. */
function rankOf(path: string, query: string): number | undefined {
  if (!hasInOrder(path, query)) return undefined;
  const name = path.slice(path.lastIndexOf('/') + 1);
  const tests = [name.startsWith(query), name.includes(query), path.includes(query), hasInOrder(name, query)];
  return tests.includes(true) ? tests.indexOf(true) : tests.length;
}

/** The best matches as Quick Open would have them: by name before folder, and the shorter path first. */
export function matchPaths<Entry extends { path: string }>(
  entries: readonly Entry[],
  query: string,
  limit: number,
): Entry[] {
  const wanted = query.toLowerCase();
  return entries
    .flatMap((entry) => {
      const rank = rankOf(entry.path.toLowerCase(), wanted);
      return rank === undefined ? [] : { entry, rank };
    })
    .sort((a, b) => a.rank - b.rank || a.entry.path.length - b.entry.path.length)
    .slice(0, limit)
    .map(({ entry }) => entry);
}

/** The entry with this very path, or else the only one whose path ends with it. */
export function onlyPath<Entry extends { path: string }>(
  entries: readonly Entry[],
  name: string,
): Entry | undefined {
  const wanted = name.replaceAll('\\', '/').replace(/^\.\/|\/$/g, '');
  const found = entries.filter(({ path }) => `/${path}`.endsWith(`/${wanted}`));
  return found.length === 1 ? found[0] : found.find(({ path }) => path === wanted);
}

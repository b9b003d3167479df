import { bestFirst, normalised } from './bm25';
import type { RowFile } from './row';

/** How many of the best files speak for their kin. */
const LEADERS = 20;
const LEADING_TESTS = 5;
const WEIGHTS = { imported: 0.3, folder: 0.3, tested: 0.2 };

function vote(votes: Map<string, number>, key: string, weight: number): void {
  votes.set(key, (votes.get(key) ?? 0) + weight);
}

/**
 * How close each file is to those that match best: imported by them, in their folder, or the subject of a
 * matching test. The cause of a fault is often in such a file, which shares no word with the report.
 */
export function kinship(files: RowFile[], scores: Float64Array): Float64Array {
  const order = bestFirst(scores, 0);
  const imported = new Float64Array(files.length);
  const folders = new Map<string, number>();
  order.slice(0, LEADERS).forEach((place, rank) => {
    const leader = files[place]!;
    for (const other of new Set(leader.imported)) imported[other]! += 1 / (rank + 2);
    if (leader.kind === 'source') vote(folders, leader.folder, 1 / (rank + 2));
  });
  const subjects = new Map<string, number>();
  const tests = order.filter((place) => files[place]!.kind === 'test').slice(0, LEADING_TESTS);
  tests.forEach((place, rank) => vote(subjects, files[place]!.subject, 1 / (rank + 1)));

  const byImport = normalised(imported.map(Math.sqrt));
  const byFolder = normalised(scores.map((_, place) => Math.sqrt(folders.get(files[place]!.folder) ?? 0)));
  const byTest = normalised(scores.map((_, place) => subjects.get(files[place]!.subject) ?? 0));
  return scores.map(
    (_, place) =>
      WEIGHTS.imported * byImport[place]! +
      WEIGHTS.folder * byFolder[place]! +
      WEIGHTS.tested * byTest[place]!,
  );
}

/** How widely each file is imported, from 0 to 1. */
export function centrality(files: RowFile[]): Float64Array {
  const importers = new Float64Array(files.length);
  for (const { imported } of files) for (const other of imported) importers[other]!++;
  return normalised(importers.map(Math.log1p));
}

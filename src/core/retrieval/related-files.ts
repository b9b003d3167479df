import { bestFirst, normalised } from './bm25';
import type { CorpusFile } from './search-corpus';

/** How many of the best files raise the scores of related ones. */
const BEST_FILES = 20;
const BEST_TESTS = 5;
const WEIGHTS = { imported: 0.3, folder: 0.3, tested: 0.2 };

function vote(votes: Map<string, number>, key: string, weight: number): void {
  votes.set(key, (votes.get(key) ?? 0) + weight);
}

/**
 * How close each file is to those that match best: imported by them, in their folder, or the subject of a
 * matching test. The cause of a fault is often in such a file, which shares no word with the report.
 */
export function relatedFileScores(files: CorpusFile[], scores: Float64Array): Float64Array {
  const order = bestFirst(scores, 0);
  const imported = new Float64Array(files.length);
  const folders = new Map<string, number>();
  order.slice(0, BEST_FILES).forEach((file, rank) => {
    const best = files[file]!;
    for (const other of new Set(best.imported)) imported[other]! += 1 / (rank + 2);
    if (best.kind === 'source') vote(folders, best.folder, 1 / (rank + 2));
  });
  const subjects = new Map<string, number>();
  const tests = order.filter((file) => files[file]!.kind === 'test').slice(0, BEST_TESTS);
  tests.forEach((file, rank) => vote(subjects, files[file]!.subject, 1 / (rank + 1)));

  const byImport = normalised(imported.map(Math.sqrt));
  const byFolder = normalised(scores.map((_, file) => Math.sqrt(folders.get(files[file]!.folder) ?? 0)));
  const byTest = normalised(scores.map((_, file) => subjects.get(files[file]!.subject) ?? 0));
  return scores.map(
    (_, file) =>
      WEIGHTS.imported * byImport[file]! + WEIGHTS.folder * byFolder[file]! + WEIGHTS.tested * byTest[file]!,
  );
}

/** How widely each file is imported, from 0 to 1. */
export function centrality(files: CorpusFile[]): Float64Array {
  const importers = new Float64Array(files.length);
  for (const { imported } of files) for (const other of imported) importers[other]!++;
  return normalised(importers.map(Math.log1p));
}

import { bestFirst, normalised } from './bm25';
import type { CorpusFile } from './search-corpus';
import { signalOf } from './signals';

/** How many of the best files raise the scores of related ones. */
const BEST = { sources: 20, tests: 8 };

/**
 * How close each file is to those that match best: imported by them, in their folder, or the subject of a
 * matching test or doc page. The cause of a fault is often in such a file, which shares no word with the report.
 */
export function relatedFileScores(files: CorpusFile[], scores: Float64Array) {
  const order = bestFirst(scores, 0);
  const [imported, own] = [new Float64Array(files.length), new Float64Array(files.length)];
  const [folders, subjects] = [new Map<string, number>(), new Map<string, number>()];
  const sources = order.filter((file) => files[file]!.kind === 'source').slice(0, BEST.sources);
  sources.forEach((file, rank) => {
    const weight = (own[file] = 1 / (rank + 2));
    for (const other of new Set(files[file]!.imported)) imported[other]! += weight;
    add(folders, files[file]!.folder, weight);
  });
  const tests = order.filter((file) => ['test', 'prose'].includes(files[file]!.kind)).slice(0, BEST.tests);
  tests.forEach((file, rank) => add(subjects, files[file]!.subject, 1 / (rank + 1)));

  return {
    imported: normalised(imported.map(Math.sqrt)),
    sameFolder: normalised(
      signalOf(files, ({ folder }, at) => Math.sqrt(Math.max(0, (folders.get(folder) ?? 0) - own[at]!))),
    ),
    tested: normalised(
      signalOf(files, ({ kind, subject }) => kind === 'source' && (subjects.get(subject) ?? 0)),
    ),
  };
}

function add(totals: Map<string, number>, key: string, weight: number): void {
  totals.set(key, (totals.get(key) ?? 0) + weight);
}

/** How widely each file is imported, from 0 to 1. */
export function centrality(files: CorpusFile[]): Float64Array {
  const importers = new Float64Array(files.length);
  for (const { imported } of files) for (const other of imported) importers[other]!++;
  return normalised(importers.map(Math.log1p));
}

import type { Count } from '../core/retrieval/text';
import type { AnalysisJob, AnalysisResult } from './analysis';
import type { IndexCache } from './index-cache';
import type { MediaCounter } from './media';
import type { Helper } from './shared-work';

/** The jobs that a second thread can do, each with its result. */
export interface HelperJobs {
  count: [job: string, result: number];
  analyse: [job: AnalysisJob, result: AnalysisResult];
}

export type HelperFor<Kind extends keyof HelperJobs> = Helper<HelperJobs[Kind][0], HelperJobs[Kind][1]>;

export type StartHelper = <Kind extends keyof HelperJobs>(kind: Kind) => HelperFor<Kind>;

/** What all reading of files in one process shares. */
export interface FileServices {
  count: Count;
  media: MediaCounter;
  startHelper?: StartHelper;
  cache?: IndexCache;
  /** How much of an attachment's text stays in memory, if not the default. */
  keptCharacters?: number;
}

export function helperFor<Kind extends keyof HelperJobs>(
  { startHelper }: FileServices,
  kind: Kind,
): (() => HelperFor<Kind>) | undefined {
  return startHelper && (() => startHelper(kind));
}

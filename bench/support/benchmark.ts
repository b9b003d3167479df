/** One line of the table that `npm run bench` prints. `met` goes with `target`. */
export interface Row {
  what: string;
  leeway: string;
  peers?: string;
  target?: string;
  met?: boolean;
}

/** Paths of data sets that are not part of the project. */
export interface BenchOptions {
  folder?: string;
  largeFolder?: string;
  ccusage?: string;
  recordings?: string;
  locomo?: string;
  loghub?: string;
  notebook?: string;
  baseline?: string;
  sweBench?: string;
  focusTasks?: string;
  repomix?: string;
  repositories?: string;
  history?: string[];
  geminiCli?: string;
}

/** What each bench/NAME.ts exports. One that lacks its data returns no rows, and is named as passed over. */
export interface Benchmark {
  run(options: BenchOptions): Promise<Row[]>;
}

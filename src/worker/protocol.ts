import type { WorkerPort } from '../core/ports';
import type { Wording } from '../core/util';
import type { HelperJobs } from '../files/services';

/** A thread serves the worker port, or helps another with the files of a large folder. */
export type Method = keyof WorkerPort | keyof HelperJobs;

export interface WorkerData {
  distDir: string;
  /** Where the index is cached. */
  home?: string;
}

/** An error's class does not survive the crossing, so one that is written for the user travels as a value. */
export type Outcome = { kind: 'done'; value: unknown } | { kind: 'refused'; wording: Wording };

/** What the worker thread offers. A signal cannot cross either, so a call is aborted by its number. */
export interface WorkerCalls {
  /** The worker puts its own signal after `args`. */
  run(call: number, method: Method, args: unknown[]): Promise<Outcome>;
  abort(call: number): void;
}

/** What the worker may call. Taking in a list of 100,000 files at once would hold up the receiving thread. */
export interface ClientCalls {
  /** The next items of a long result, or of its list named `field`, which then arrives empty. */
  items(call: number, field: string | undefined, items: unknown[]): void;
}

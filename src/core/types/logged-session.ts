/** The columns of a row of `LoggedSession.rows`. `model` is an index into `models`, and `id` a hash. */
export const LOGGED = {
  id: 0,
  at: 1,
  model: 2,
  input: 3,
  cached: 4,
  output: 5,
  thinking: 6,
  width: 7,
} as const;

/** A request that was refused for its size or for a quota. `tokens` and `limit` are those of an overflow. */
export interface LimitHit {
  at: number;
  kind: 'overflow' | 'rateLimit' | 'dailyQuota' | 'noQuota';
  tokens?: number;
  limit?: number;
}

/** The usage that Gemini CLI wrote into one session file. It holds none of what was said. */
export interface LoggedSession {
  /** A subagent's file has the id of the session that started it. */
  id: string;
  path: string;
  isSubagent: boolean;
  project?: string;
  models: string[];
  /** One row a request, oldest first. A year has too many for an object each to be loaded quickly. */
  rows: Float64Array;
  /** What ended its last turn, if no reply has come since. */
  limitHit?: LimitHit;
}

export interface LoggedSessions {
  sessions: LoggedSession[];
  /** The files that were skipped, wholly or in part. */
  problems: { path: string; kind: 'unreadable' | 'foreign' | 'damaged' }[];
}

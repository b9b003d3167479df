import type { Notice } from './notice';

export type CheckName = 'endpoint' | 'proxy' | 'signIn' | 'model' | 'stream' | 'tools' | 'count';

/** One line of Check Connection's report. */
export interface Check {
  name: CheckName;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  text?: string;
  /** A cause, with its remedy. */
  notice?: Notice;
}

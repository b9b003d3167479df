import type { Slice } from '../ports';
import type { Transcript } from '../transcript/transcript';
import type { JobResult } from '../types';
import { sum, tokensOf } from '../util';
import { hashOf } from '../util/hash';
import type { ReadingTask } from './reading-requests';

/**
 * How far Read everything has got, from the parts that the transcript holds. Positions belong to one version
 * of the files. When that has changed, the reading starts a new pass, which leaves out each file that an earlier
 * pass read as it still stands.
 */
export class ReadingProgress {
  /** The parts of the passes over earlier versions. */
  readonly earlier: JobResult[];
  /** The parts of this pass, in order. */
  readonly done: JobResult[] = [];
  private readonly versionKey: string;
  private readonly passKey: string;

  constructor(
    private readonly task: ReadingTask,
    private readonly transcript: Transcript,
  ) {
    const taskKey = `part:${task.id}:${hashOf(...task.attachments.map(({ attachment }) => attachment.id))}:`;
    this.versionKey = `${taskKey}${hashOf(...task.attachments.map(({ scan }) => scan.hash))}:`;
    const parts = [...transcript.jobResults()].filter(({ key }) => key.startsWith(taskKey));
    const earlier = parts.slice(0, parts.findLastIndex(({ key }) => !key.startsWith(this.versionKey)) + 1);
    this.passKey = `${this.versionKey}${earlier.length}:`;
    // The findings of a part that read a file which is hidden now are void, so its other files are read again.
    const isVoid = ({ files = [] }: JobResult) => files.some((path) => task.hidden.has(path));
    const unread = new Set(earlier.filter(isVoid).flatMap(({ files = [] }) => files));
    this.earlier = earlier
      .filter((part) => !isVoid(part))
      .map((part) => ({ ...part, finished: part.finished?.filter(({ path }) => !unread.has(path)) }));
    this.catchUp();
  }

  /** The key of the next part. */
  get key(): string {
    return `${this.passKey}${this.position}`;
  }

  get position(): number {
    return this.done.at(-1)?.next ?? 0;
  }

  get isComplete(): boolean {
    return this.position >= (this.done.at(-1)?.end ?? Infinity);
  }

  get parts(): JobResult[] {
    return [...this.earlier, ...this.done];
  }

  /** The files that this pass leaves out, unless they have changed. */
  get finished(): NonNullable<JobResult['finished']> {
    return this.earlier.flatMap(({ finished = [] }) => finished);
  }

  get total(): number {
    return sum(this.task.attachments, ({ scan }) => scan.wholeTokens);
  }

  /** The tokens that are still to be read. A changed file counts as read until the pass has begun. */
  get remaining(): number {
    if (this.isComplete) return 0;
    const end = this.done.at(-1)?.end;
    const latest = new Map(this.finished.map((file) => [file.path, file]));
    const left = Math.max(1, this.total - tokensOf(latest.values()));
    return Math.ceil(left * (1 - (end ? this.position / end : 0)));
  }

  catchUp(): void {
    while (!this.isComplete) {
      const jobResult = this.transcript.jobResult(this.key);
      // An imported part may lead nowhere, and is then read again.
      if (!jobResult || (jobResult.next ?? 0) < this.position + Math.min(1, jobResult.end ?? 1)) return;
      this.done.push(jobResult);
    }
  }
}

/** The files whose last line a slice holds. One that it ends inside goes on in the next. */
export function finishedIn({ excerpts, next, end }: Slice): NonNullable<JobResult['finished']> {
  const last = excerpts.at(-1);
  const unfinished = next < end && last?.form === 'passage' ? last.path : undefined;
  return excerpts.flatMap(({ path, hash, tokens }) => (path === unfinished ? [] : { path, hash, tokens }));
}

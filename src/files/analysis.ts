import { kindOf, type TextFile } from '../core/retrieval/corpus';
import { wholeExcerpt } from '../core/retrieval/excerpts';
import { indexText } from '../core/retrieval/file-index';
import { importsOf } from '../core/retrieval/imports';
import type { Count } from '../core/retrieval/text';
import type { FileFacts } from '../core/types';
import { countLong } from './count';
import { hashOf } from './hash';
import { maskSecrets } from './mask';
import type { Pause } from './pause';

/** The work on one file that either thread can do. */
export interface AnalysisJob {
  /** As the model is shown it. */
  path: string;
  text: string;
  firstLine: number | undefined;
  /** The name by which credentials are looked for; undefined if the user allowed them to be sent. */
  maskAs: string | undefined;
  counts: boolean;
}

export interface Counts {
  tokens: number;
  /** With the heading and fences that it is sent in. */
  wholeTokens: number;
}

/** All that is worked out from a file's masked text. */
export interface Analysis extends Pick<TextFile, 'hash' | 'kind' | 'index' | 'imports'> {
  /** How many credentials were masked. */
  masked: number;
  facts?: FileFacts;
  counts: Counts | undefined;
}

export interface AnalysisResult {
  analysis: Analysis;
  /** Undefined if masking changed nothing, which spares copying the text between threads. */
  maskedText: string | undefined;
}

export async function analyse(job: AnalysisJob, count: Count, pause: Pause): Promise<AnalysisResult> {
  const { path, firstLine, maskAs } = job;
  const { text, count: masked } =
    maskAs === undefined ? { text: job.text, count: 0 } : await maskSecrets(job.text, maskAs, pause);
  const kind = kindOf({ path, text });
  const analysis = {
    hash: hashOf(text),
    kind,
    index: await indexText(text, firstLine ?? 1, pause),
    imports: kind === 'source' || kind === 'test' ? importsOf(text) : [],
    masked,
    counts: job.counts
      ? countsOf({ path, text, firstLine }, await countLong(text, count, pause), count)
      : undefined,
  };
  return { analysis, maskedText: text === job.text ? undefined : text };
}

export function countsOf(
  file: Pick<TextFile, 'path' | 'text' | 'firstLine'>,
  tokens: number,
  count: Count,
): Counts {
  const { path, text, firstLine } = file;
  const whole = wholeExcerpt({ attachment: '', hash: '', path, text, firstLine, tokens }, count);
  return { tokens, wholeTokens: whole.tokens };
}

import * as l10n from '@vscode/l10n';
import type { ContextState } from '../context/context-state';
import type { CountedText } from '../context/plan-input';
import { FINDINGS_HEADING } from '../context/prompts';
import { textOfReading } from '../context/recall';
import type { TokenCounter } from '../context/token-counter';
import { newReading } from '../context/whole-readings';
import { roomOf, type Limits } from '../models/limits';
import type { TokenizerPort } from '../ports';
import type { JobResult, Reading, ResultSources } from '../types';
import { inEnglish, tokensOf, type Wording } from '../util';
import { hashOf } from '../util/hash';
import type { JobRunner } from './job-runner';
import { joinTexts, MapAndMerge } from './map-and-merge';
import { frameQuestion, type ReadingTask } from './reading-requests';

const MERGE_PROMPT =
  'You merge findings from several parts of a larger input. Keep every distinct finding that bears on the ' +
  'question, with its `path:line`, and drop only repetition. Be as terse as you can.';

/** The findings may take this share of the request that gives the answer, and the list of gaps a tenth of that. */
const FINDINGS_SHARE = 0.5;
const GAPS_SHARE = 0.1;
const MOST_ROUNDS = 6;
/** A round that leaves more than this share of the findings is the last. */
const LEAST_SHRINKING = 0.95;

export interface Findings extends CountedText {
  jobResults: JobResult[];
  files: ResultSources['files'];
  /** What could not be read, with the reasons. */
  unread: Wording[];
}

function findingsRoom(limits: Limits): number {
  return Math.floor(roomOf(limits).fitted * FINDINGS_SHARE);
}

/** Findings end with a newline, so that the count of several is the sum of their counts. */
export async function countFindings(found: string, tokenizer: TokenizerPort): Promise<CountedText> {
  const text = `${found.trim()}\n`;
  return { text, tokens: (await tokenizer.count([text]))[0] ?? 0 };
}

/** The findings as one request can carry them, with what could not be read. */
export async function findingsWithin(
  found: Findings,
  limits: Limits,
  tokenizer: TokenizerPort,
): Promise<CountedText & { cut: boolean }> {
  const room = findingsRoom(limits);
  const cut = found.tokens > room;
  const body = cut ? await tokenizer.abridge(found.text, room) : found;
  const unread = `[Not read]\n${found.unread.map(inEnglish).join('\n')}\n`;
  const gaps = found.unread.length > 0 ? [await tokenizer.abridge(unread, Math.ceil(room * GAPS_SHARE))] : [];
  return { ...joinTexts([body, ...gaps]), cut };
}

/** The findings as the chat keeps them for later questions. */
export async function findingsReading(
  { files }: Findings,
  state: ContextState,
  counter: TokenCounter,
): Promise<Reading[]> {
  const { findings, history, question } = state;
  if (!findings) return [];
  const text = FINDINGS_HEADING + findings.text;
  const stored = history.findings.get(question.id);
  if (stored && textOfReading(stored) === text) return [];
  const tokens = findings.tokens + (await counter.count(FINDINGS_HEADING));
  const attachments = [...new Set(files.map(({ attachment }) => attachment))];
  const excerpt = {
    attachment: attachments[0] ?? '',
    path: '',
    hash: '',
    form: 'map',
    text,
    tokens,
  } as const;
  const sources = { files, messages: [] };
  return [newReading(state, { mode: 'findings', attachments, fresh: true, excerpts: [excerpt], sources })];
}

/** Has the model merge findings, until they fit beside the chat or stop shrinking. */
export async function mergeFindings(
  found: CountedText[],
  task: ReadingTask,
  runner: JobRunner,
): Promise<string> {
  const { tokenizer } = runner.sources;
  const job = new MapAndMerge(runner, {
    label: l10n.t('Merging findings'),
    concurrency: 1,
    keyOf: (pieces) => `merge:${hashOf(task.id, joinTexts(pieces).text)}`,
    async frame(limits) {
      const { room, fill } = await frameQuestion(task, MERGE_PROMPT, limits, tokenizer);
      return {
        room,
        pieceRoom: room,
        resultRoom: Infinity,
        fill: async (pieces) => fill([{ text: joinTexts(pieces).text }], tokensOf(pieces)),
        async accept(text, truncated, pieces) {
          const written = await countFindings(text, tokenizer);
          // A merge that was cut off or gained nothing would only lose findings, so they then stay as they are.
          return truncated || written.tokens >= tokensOf(pieces) ? joinTexts(pieces) : written;
        },
      };
    },
  });
  let rounds = 0;
  const merged = await job.merge(
    found,
    async (findings, before) =>
      rounds++ >= MOST_ROUNDS ||
      (before && tokensOf(findings) > tokensOf(before) * LEAST_SHRINKING) ||
      tokensOf(findings) <= findingsRoom(await runner.limits()),
  );
  return joinTexts(merged).text;
}

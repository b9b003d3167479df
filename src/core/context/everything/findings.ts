import * as l10n from '@vscode/l10n';
import { roomOf, type Limits } from '../../models/limits';
import { joined } from '../pack';
import type { Library } from '../../ports';
import type { Counted } from '../subject';
import type { Transcript } from '../../transcript/transcript';
import { textOf, type Notice } from '../../types';
import { tokensOf } from '../../util';
import { hashOf } from '../../util/hash';
import type { Overseer, Runner } from './errand';

const MERGE_PROMPT =
  'You merge findings from several parts of a larger input. Keep every distinct finding that bears on the ' +
  'question, with its `path:line`, and drop only repetition. Be as terse as you can.';

/** The findings may take this share of the request that gives the answer, and the list of gaps a tenth of that. */
const FINDINGS_SHARE = 0.5;
const GAPS_SHARE = 0.1;
const MOST_ROUNDS = 6;
/** A round that leaves more than this share of the findings is the last. */
const LEAST_SHRINKING = 0.95;

export type Unfinished = { kind: 'stopped' } | { kind: 'failed'; notice: Notice };

function findingsRoom(limits: Limits): number {
  return Math.floor(roomOf(limits).fitted * FINDINGS_SHARE);
}

/** The findings as one request can carry them, with what could not be read. */
export async function findingsWithin(
  found: Counted & { unread: string[] },
  limits: Limits,
  library: Library,
): Promise<Counted & { cut: boolean }> {
  const room = findingsRoom(limits);
  const cut = found.tokens > room;
  const body = cut ? await library.abridge(found.text, room) : found;
  if (found.unread.length === 0) return { text: body.text, tokens: body.tokens, cut };
  const gaps = await library.abridge(
    `[Not read]\n${found.unread.join('\n')}\n`,
    Math.ceil(room * GAPS_SHARE),
  );
  return { ...joined([body, gaps]), cut };
}

/** Has the model merge the findings of a complete reading. Every merge is stored, and so paid for once. */
export class Merger {
  constructor(
    private readonly runner: Runner,
    private readonly transcript: Transcript,
    private readonly overseer: Overseer,
  ) {}

  /** Merges in rounds, until the findings fit beside the chat or stop shrinking. */
  async merge(found: Counted[]): Promise<Counted | Unfinished> {
    let findings = found;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const before = tokensOf(findings);
      if (before <= findingsRoom(await this.runner.limits())) break;
      const merged: Counted[] = [];
      for (const queue = [...findings]; queue.length > 0;) {
        const progress = {
          done: findings.length - Math.min(queue.length, findings.length),
          total: findings.length,
        };
        this.overseer.witness.show({ kind: 'working', label: l10n.t('Merging findings'), progress });
        const result = await this.mergeFirst(queue);
        if ('kind' in result) return result;
        merged.push(result);
      }
      findings = merged;
      if (tokensOf(findings) > before * LEAST_SHRINKING) break;
    }
    return joined(findings);
  }

  /** Takes from the queue as many findings as one request holds, and gives their merge. */
  private async mergeFirst(queue: Counted[]): Promise<Counted | Unfinished> {
    const { runner, transcript } = this;
    const fit = (limits: Limits) => this.fit(queue, limits);
    const expected = await fit(await runner.limits());
    const stored = transcript.digest(expected.key);
    if (stored) {
      queue.splice(0, expected.taken);
      return { text: stored.text, tokens: stored.tokens };
    }

    const result = await runner.ask(this.overseer, { fit });
    if (result.kind !== 'replied') return result;
    const { key, taken } = result.fitted;
    const group = joined(queue.splice(0, taken));
    const written = await runner.counted(textOf(result.reply.parts));
    // A merge that was cut off or gained nothing would only lose findings, so the group then stays as it is.
    const merged = result.truncated || written.tokens >= group.tokens ? group : written;
    await transcript.append([{ kind: 'digest', key, ...merged }]);
    return merged;
  }

  /** Divides the first finding in place if it alone is too long. */
  private async fit(queue: Counted[], limits: Limits) {
    const { runner } = this;
    const frame = await runner.frameOf(MERGE_PROMPT, limits);
    const [first] = queue;
    if (first && first.tokens > frame.room)
      queue.splice(0, 1, ...(await runner.library.divide(first.text, frame.room)));
    let left = frame.room;
    const over = queue.findIndex(({ tokens }) => (left -= tokens) < 0);
    const taken = over < 0 ? queue.length : over;
    const { text, tokens } = joined(queue.slice(0, taken));
    return { ...frame.around([{ text }], tokens), taken, key: `merge:${hashOf(runner.errand.id, text)}` };
  }
}

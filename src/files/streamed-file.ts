import { countNewlines, safeCut, type Count } from '../core/retrieval/text';
import type { DigestFormat, FileFacts } from '../core/types';
import { loadDigester } from '../readers';
import { BLOCK_BYTES } from '../readers/limits';
import type { Digest, TextBody } from '../readers/reader';
import { detached } from '../readers/strings';
import { hashOf } from './hash';
import { findSecrets, replaceSecrets } from './mask';
import type { Range } from './range';
import type { Pause } from './pause';
import { FileChanged } from './snapshot-file';
import { reasonFor } from './unreadable';

/** A block is searched together with this much of its neighbours, which is more than the longest credential. */
const CONTEXT_LENGTH = 20 * 1024;
/** This much of each block is counted, for the estimate of the whole. */
const SAMPLE_LENGTH = 2048;

type Source = NonNullable<TextBody['source']>;

/** Whole lines of masked text, unless one line is longer than a block. */
export interface TextBlock {
  text: string;
  firstLine: number;
  /** Its offset in the masked text. */
  start: number;
}

/** What the first pass learned of a block, so that later ones need not search it for credentials again. */
interface KnownBlock extends Omit<TextBlock, 'text'> {
  hash: string;
  secrets: Range[];
}

/** A log, table or JSON file that is too large to hold. Its text is read from the disk, and masked, for each use. */
export class StreamedFile {
  hash = '';
  /** Estimated from a sample of each block. */
  tokens = 0;
  /** Of the masked text. */
  length = 0;
  lines = 0;
  masked = 0;
  /** For a table's header. */
  opening = '';
  digest: Digest | undefined;
  private readonly known: KnownBlock[] = [];

  private constructor(
    readonly attachment: string,
    readonly path: string,
    readonly facts: FileFacts,
    private readonly source: Source,
  ) {}

  /** Reads the file through, to mask, measure and digest it. `maskAs` is undefined if its secrets may be sent. */
  static async read(
    { attachment, path, maskAs }: { attachment: string; path: string; maskAs: string | undefined },
    { facts, source }: TextBody,
    count: Count,
    pause: Pause,
  ): Promise<StreamedFile> {
    const file = new StreamedFile(attachment, path, structuredClone(facts!), source!);
    const first = file.firstPass(maskAs, count, pause);
    let passes = 0;
    const digester = await loadDigester(facts!.format as DigestFormat);
    file.digest = await digester(async function* () {
      if (passes++ > 0) for await (const { text } of file.blocks(pause)) yield text;
      // Not `yield*`, which would end the first pass when a digester stops early.
      else for (let next = await first.next(); !next.done; next = await first.next()) yield next.value;
    });
    while (!(await first.next()).done);
    file.hash = hashOf(`${maskAs === undefined} ${file.known.map(({ hash }) => hash).join()}`);
    if (file.facts.unreadable?.count === 0) delete file.facts.unreadable;
    return file;
  }

  /** From the block in which the line begins, or that holds the offset. Rejects if the file has been rewritten. */
  async *blocks(pause: Pause, { line = 1, offset = 0 } = {}): AsyncGenerator<TextBlock> {
    const from = this.known.findLastIndex(({ firstLine, start }) => firstLine < line || start <= offset);
    let index = 0;
    try {
      for await (const text of inWholeLines(this.source())) {
        await pause();
        const known = this.known[index];
        if (index++ < from) continue;
        // Only text that was searched for credentials may be returned, and the hash proves that this is it.
        if (known?.hash !== hashOf(text)) throw new FileChanged(this.path);
        yield {
          text: replaceSecrets(text, known.secrets).text,
          firstLine: known.firstLine,
          start: known.start,
        };
      }
    } catch (error) {
      reasonFor(error);
    }
    if (index !== this.known.length) throw new FileChanged(this.path);
  }

  private async *firstPass(maskAs: string | undefined, count: Count, pause: Pause): AsyncGenerator<string> {
    const onUnreadable = (characters: number) => (this.facts.unreadable!.count += characters);
    let newlines = 0;
    for await (const [tail, raw, after] of withContext(inWholeLines(this.source(), onUnreadable))) {
      // A table's header says which columns hold credentials, so every block is searched under it.
      const needsHeader = this.facts.format === 'table' && tail.includes('\n');
      const before = needsHeader
        ? this.opening.slice(0, this.opening.lastIndexOf('\n')) + tail.slice(tail.indexOf('\n'))
        : tail;
      const found = maskAs === undefined ? [] : await findSecrets(before + raw + after, maskAs, pause);
      const secrets = found
        .map(([start, end]): Range => [
          Math.max(0, start - before.length),
          Math.min(raw.length, end - before.length),
        ])
        .filter(([start, end]) => start < end);
      const { text, count: masked } = replaceSecrets(raw, secrets);
      this.known.push({ hash: hashOf(raw), secrets, firstLine: newlines + 1, start: this.length });
      const sample = text.slice(0, safeCut(text, SAMPLE_LENGTH));
      this.opening ||= detached(sample);
      this.tokens += Math.round((count(sample) * text.length) / sample.length);
      this.length += text.length;
      this.masked += masked;
      newlines += countNewlines(text);
      this.lines = newlines + (text.endsWith('\n') ? 0 : 1);
      await pause();
      yield text;
    }
  }
}

/** Cuts a stream after a run of line feeds, where no token spans the cut. A very long line is cut after a comma. */
export async function* inWholeLines(
  pieces: ReturnType<Source>,
  onUnreadable?: (characters: number) => void,
): AsyncGenerator<string> {
  let rest = '';
  for await (const piece of pieces) {
    onUnreadable?.(piece.unreadable);
    const text = rest + piece.text;
    let last = text.length - 1;
    while (text[last] === '\n') last--;
    let end = last < 0 ? 0 : text.lastIndexOf('\n', last) + 1;
    if (end === 0 && text.length > 2 * BLOCK_BYTES)
      end = text.lastIndexOf(',') + 1 || safeCut(text, text.length - 1);
    if (end > 0) yield text.slice(0, end);
    rest = text.slice(end);
  }
  if (rest) yield rest;
}

async function* withContext(blocks: AsyncIterable<string>): AsyncGenerator<[string, string, string]> {
  let before = '';
  let block: string | undefined;
  for await (const next of blocks) {
    if (block !== undefined) {
      yield [before, block, next.slice(0, CONTEXT_LENGTH)];
      before = block.slice(-CONTEXT_LENGTH);
    }
    block = next;
  }
  if (block !== undefined) yield [before, block, ''];
}

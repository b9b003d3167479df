import type { Excerpt, SentExcerpt } from '../types';
import { tokensOf } from '../util';
import { passageExcerpt, wholeExcerpt } from './excerpts';
import { textLength } from './file-index';
import type { Passage, SearchCorpus } from './search-corpus';
import { advance, type Count } from './text';
import { withUnchangedPassages } from './unchanged-passages';

/** The line numbers and fences around a passage, beside its path. */
const FRAME_TOKENS = 16;
/** Choosing stops after this many passages did not fit. */
const MAX_MISSES = 20;

type Range = { start: number; end: number };

interface Chosen extends Passage {
  tokens: number;
}

/** The passages chosen for one request. Neighbours share a heading, and a file with all chosen goes whole. */
export class PassageSelection {
  /** An estimate, since only `excerpts` writes the headings. */
  tokens = 0;
  /** In the order of choosing, so that the last can be given up if the estimate falls short. */
  private readonly chosen: Chosen[] = [];
  /** For each file, what is held or chosen, from top to bottom. */
  private readonly covered = new Map<number, (Range | Chosen)[]>();

  constructor(
    private readonly corpus: SearchCorpus,
    private readonly count: Count,
  ) {}

  /** Marks the text that the model has already, in its present version, so that it is not chosen again. */
  hold(held: readonly SentExcerpt[]): void {
    const byVersion = new Map<string, SentExcerpt[]>();
    for (const excerpt of withUnchangedPassages(held)) {
      const key = versionOf(excerpt);
      if (excerpt.form === 'whole' || excerpt.range)
        byVersion.set(key, [...(byVersion.get(key) ?? []), excerpt]);
    }
    if (byVersion.size === 0) return;
    this.corpus.files.forEach(({ file }, number) => {
      for (const { range = [0, textLength(file.index)] } of byVersion.get(versionOf(file)) ?? []) {
        for (const gap of this.gapsIn(number, { start: range[0]!, end: range[1]! })) this.cover(number, gap);
      }
    });
  }

  /** Chooses each of the passages that keeps the total within `limit`. */
  takeInOrder(passages: Iterable<Passage>, limit: number): void {
    let misses = 0;
    for (const passage of passages) if (!this.take(passage, limit) && ++misses === MAX_MISSES) return;
  }

  /** Chooses what is neither held nor chosen of a passage, unless that would take the total past `limit`. */
  take(passage: Passage, limit: number): boolean {
    const { file } = this.corpus.files[passage.file]!;
    const gaps = this.gapsIn(passage.file, passage);
    if (gaps.length === 0) return true;
    const { text } = file;
    const heading = this.count(file.path) + FRAME_TOKENS;
    const others = this.covered.get(passage.file) ?? [];
    let cost = 0;
    const pieces = gaps.map(({ start, end }): Chosen => {
      const joins = others.filter(
        (other) => 'tokens' in other && (other.end === start || other.start === end),
      );
      const tokens = this.count(text.slice(start, end));
      cost += tokens + heading * (1 - joins.length);
      return { ...advance(text, passage, start), end, file: passage.file, tokens };
    });
    if (this.tokens + cost > limit) return false;
    this.tokens += cost;
    for (const piece of pieces) this.cover(passage.file, piece);
    this.chosen.push(...pieces);
    return true;
  }

  /** The chosen text within `room`, exactly counted: the best file first, and each from top to bottom. */
  excerpts(room: number): Excerpt[] {
    for (;;) {
      const byFile = new Map<number, Chosen[]>(this.chosen.map(({ file }) => [file, []]));
      for (const piece of this.chosen) byFile.get(piece.file)!.push(piece);
      const excerpts = [...byFile].flatMap(([file, pieces]) => this.excerptsOf(file, pieces));
      let excess = tokensOf(excerpts) - Math.max(0, room);
      if (excess <= 0) return excerpts;
      while (excess > 0 && this.chosen.length > 0) excess -= this.chosen.pop()!.tokens;
    }
  }

  /** The parts of a range that are not covered. An empty file has one, which is empty. */
  private gapsIn(file: number, range: Range): Range[] {
    const covered = this.covered.get(file);
    if (!covered) return [{ start: range.start, end: range.end }];
    const gaps: Range[] = [];
    let start = range.start;
    for (const other of covered) {
      if (other.start >= range.end) break;
      if (other.start > start) gaps.push({ start, end: other.start });
      start = Math.max(start, other.end);
    }
    return start < range.end ? [...gaps, { start, end: range.end }] : gaps;
  }

  private cover(file: number, range: Range): void {
    const covered = this.covered.get(file) ?? [];
    covered.splice(covered.findLastIndex(({ start }) => start < range.start) + 1, 0, range);
    this.covered.set(file, covered);
  }

  private excerptsOf(number: number, pieces: Chosen[]): Excerpt[] {
    const { file } = this.corpus.files[number]!;
    const runs: Passage[] = [];
    for (const piece of pieces.sort((a, b) => a.start - b.start)) {
      const last = runs.at(-1);
      if (last?.end === piece.start) last.end = piece.end;
      else runs.push({ ...piece });
    }
    return runs.map((run) =>
      run.end - run.start === textLength(file.index)
        ? wholeExcerpt(file, this.count)
        : passageExcerpt(file, run, run.end, this.count),
    );
  }
}

function versionOf({ attachment, path, hash }: { attachment: string; path: string; hash: string }): string {
  return `${attachment}\0${path}\0${hash}`;
}

import type { Excerpt } from '../types';
import { tokensOf } from '../util';
import { passageExcerpt, wholeExcerpt } from './excerpts';
import { passageTokens, placesOf, type Row } from './row';
import type { Count } from './text';

const FREE = 0;
const HELD = 1;
const CHOSEN = 2;

/** The line numbers and fences around a passage, beside its path. */
const FRAME_TOKENS = 16;
/** After this many passages that did not fit, the room is as full as it is worth making it. */
const MAX_MISSES = 20;
/** A whole file reads better than most of one, so a remainder this small is sent too. */
const REMAINDER = { tokens: 600, share: 0.2 };

/** The passages chosen for one request. Neighbours share a heading, and a file with all chosen goes whole. */
export class Selection {
  /** An estimate, since only `excerpts` writes the headings. */
  tokens = 0;
  private readonly states: Uint8Array;
  /** In the order of choosing, so that the last can be given up if the estimate falls short. */
  private readonly chosen: number[] = [];
  private readonly chosenTokens: Float64Array;
  private readonly notes = new Map<number, string>();

  constructor(
    private readonly row: Row,
    private readonly count: Count,
    private readonly options: { completesFiles: boolean },
  ) {
    this.states = new Uint8Array(row.passages.length);
    this.chosenTokens = new Float64Array(row.files.length);
  }

  /** Marks a passage that the model has already. */
  hold(place: number): void {
    this.states[place] = HELD;
  }

  /** Adds a remark to each of a file's headings. */
  annotate(file: number, note: string): void {
    this.notes.set(file, note);
  }

  /** Chooses each of the passages that keeps the total within `limit`. */
  takeInOrder(places: number[], limit: number): void {
    let misses = 0;
    for (const place of places) {
      if (this.states[place] !== FREE) continue;
      if (this.take(place, limit)) this.complete(this.row.fileOf[place]!, limit);
      else if (++misses === MAX_MISSES) return;
    }
  }

  /** The chosen text within `room`, exactly counted: the best file first, and each from top to bottom. */
  excerpts(room: number): Excerpt[] {
    for (;;) {
      const files = new Set(this.chosen.map((place) => this.row.fileOf[place]!));
      const excerpts = [...files].flatMap((file) => this.excerptsOf(file));
      let excess = tokensOf(excerpts) - Math.max(0, room);
      if (excess <= 0) return excerpts;
      while (excess > 0 && this.chosen.length > 0) {
        const place = this.chosen.pop()!;
        this.states[place] = FREE;
        excess -= passageTokens(this.row, place);
      }
    }
  }

  private take(place: number, limit: number): boolean {
    const { files, fileOf } = this.row;
    const file = fileOf[place]!;
    const joins = (other: number) => Number(fileOf[other] === file && this.states[other] === CHOSEN);
    const headings = 1 - joins(place - 1) - joins(place + 1);
    const heading =
      headings && this.count(files[file]!.file.path + (this.notes.get(file) ?? '')) + FRAME_TOKENS;
    const body = passageTokens(this.row, place);
    if (this.tokens + body + headings * heading > limit) return false;
    this.tokens += body + headings * heading;
    this.chosenTokens[file]! += body;
    this.states[place] = CHOSEN;
    this.chosen.push(place);
    return true;
  }

  private complete(file: number, limit: number): void {
    const entry = this.row.files[file]!;
    const remainder = entry.file.tokens - this.chosenTokens[file]!;
    const isSmall = remainder <= Math.max(REMAINDER.tokens, entry.file.tokens * REMAINDER.share);
    if (!this.options.completesFiles || !isSmall || remainder > (limit - this.tokens) / 4) return;
    for (const place of placesOf(entry)) if (this.states[place] === FREE) this.take(place, limit);
  }

  private excerptsOf(place: number): Excerpt[] {
    const { file, passages, first } = this.row.files[place]!;
    const states = this.states.subarray(first, first + passages.length);
    const note = this.notes.get(place);
    if (states.every((state) => state === CHOSEN)) return [wholeExcerpt(file, this.count, note)];
    const excerpts: Excerpt[] = [];
    for (let from = states.indexOf(CHOSEN); from >= 0;) {
      let to = from;
      while (states[to + 1] === CHOSEN) to++;
      excerpts.push(passageExcerpt(file, passages[from]!, passages[to]!.end, this.count, note));
      from = states.indexOf(CHOSEN, to + 1);
    }
    return excerpts;
  }
}

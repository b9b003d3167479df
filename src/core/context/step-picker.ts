import { isAssent } from '../retrieval/terms';
import { hasCalls, hasResults, isQuestion } from '../transcript/history';
import { textOf, type HistorySelection } from '../types';
import { stubbedTokens, type Step } from './steps';

/** A message cut shorter than this says nothing. */
const LEAST_ABRIDGED = 60;
/** What is kept of a reply for the sake of the "ok" that follows it. */
const ANSWERED_TOKENS = 300;

/** The server may count a token for each `Content`: a step's one or two, and a filler's after a tool step. */
function contentTokensOf({ results }: Step): number {
  return results ? 3 : 1;
}

/** Chooses steps of a history within a number of tokens. */
export class StepPicker {
  /** The size at which each chosen step is kept. */
  private readonly sizes = new Map<Step, number>();
  private stubbing = false;
  private used = 0;

  /** `caps` are the sizes that some messages are always cut to. */
  constructor(
    private readonly steps: readonly Step[],
    private readonly caps: ReadonlyMap<string, number>,
    private limit: number,
  ) {}

  get tokens(): number {
    return this.used;
  }

  get lastDropped(): Step | undefined {
    return this.steps.findLast((step) => !this.sizes.has(step));
  }

  get dropped(): Step[] {
    return this.steps.filter((step) => !this.sizes.has(step));
  }

  get kept(): HistorySelection['kept'] {
    return [...this.sizes]
      .sort(([a], [b]) => a.end - b.end)
      .map(([step, size]) => {
        const { id, tokens } = step.message;
        return size >= this.fullSize(step) ? { id } : { id, room: step.results ? size - tokens - 1 : size };
      });
  }

  /** What is chosen already stays, even above a lower limit. */
  limitTo(limit: number): void {
    this.limit = limit;
  }

  /** Keeps a step whose tokens are accounted for elsewhere. */
  keepUncounted(step: Step): void {
    this.sizes.set(step, this.fullSize(step));
  }

  /** From now on, a tool step is taken with a stub for its output. */
  stubToolResults(): void {
    this.stubbing = true;
  }

  /** Keeps a step whole if it takes at most `whole` of what is left, else its start and end in `cut` of it. */
  preserve(step: Step, whole: number, cut: number): boolean {
    const left = this.limit - this.used;
    if (this.sizes.has(step) || (this.fullSize(step) <= left * whole && this.take(step, this.fullSize(step))))
      return true;
    // Cutting a lone call or result would leave text that was never said.
    if (!step.results && (hasCalls(step.message) || hasResults(step.message))) return false;
    const least = step.results ? stubbedTokens(step) + 1 : LEAST_ABRIDGED;
    return this.take(step, Math.min(this.fullSize(step), Math.max(least, Math.floor(left * cut))));
  }

  /** Extends the unbroken run of newest steps, by whole turns, using at most this share of what is left. */
  takeNewest(share = 1): void {
    const end = this.used + (this.limit - this.used) * share;
    let turn: Step[] = [];
    let size = 0;
    for (let index = this.steps.length - 1; index >= 0; index--) {
      const step = this.steps[index] as Step;
      if (!this.sizes.has(step)) {
        size += this.usualSize(step) + contentTokensOf(step);
        if (this.used + size > end) return;
        turn.push(step);
      }
      // A run of tool steps can be longer than any budget, so it may be entered in the middle.
      if (!isQuestion(step.message) && !step.results && index > 0) continue;
      for (const part of turn) this.take(part, this.usualSize(part));
      turn = [];
      size = 0;
    }
  }

  /** Takes each wanted step that fits, newest first. An assent goes with what it answers, or not at all. */
  takeEach(wanted: (step: Step) => boolean): void {
    for (let index = this.steps.length - 1; index >= 0; index--) {
      const step = this.steps[index] as Step;
      const size = this.usualSize(step);
      if (this.used + size > this.limit || !wanted(step) || this.sizes.has(step)) continue;
      const answered = this.steps[index - 1];
      const isReply =
        isQuestion(step.message) && answered?.message.role === 'model' && !hasCalls(answered.message);
      if (isReply && !this.sizes.has(answered) && isAssent(textOf(step.message.parts))) {
        const part = Math.min(this.fullSize(answered), ANSWERED_TOKENS);
        if (this.used + size + part > this.limit) continue;
        this.take(answered, part);
      }
      this.take(step, size);
    }
  }

  private take(step: Step, size: number): boolean {
    if (this.used + size + contentTokensOf(step) > this.limit) return false;
    this.sizes.set(step, size);
    this.used += size + contentTokensOf(step);
    return true;
  }

  /** A tool step may need a filler turn of one token after it. */
  private fullSize(step: Step): number {
    if (step.results) return step.tokens + 1;
    return this.caps.size > 0
      ? Math.min(step.tokens, this.caps.get(step.message.id) ?? Infinity)
      : step.tokens;
  }

  private usualSize(step: Step): number {
    return this.stubbing && step.results ? stubbedTokens(step) + 1 : this.fullSize(step);
  }
}

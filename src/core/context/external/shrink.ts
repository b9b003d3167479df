import type { Recalled } from '../../ports';
import { sum, tokensOf } from '../../util';
import { GAP_NOTE, RECALL_HEADING } from '../prompts';
import type { Searcher } from './cut-text';
import { cutTurn, FAILURE_QUERY, fairShare, proseOf, queriesOf, stubResults, withoutMedia } from './shorten';
import { countTurns, newestStepOf, withParts, type Counter, type Turn } from './turns';

/** One turn of a request that was made smaller. A note stands before the client's turn of the same `index`. */
export interface ShownTurn {
  index: number;
  form: 'whole' | 'cut' | 'stub' | 'note';
  turn: Turn;
}

/** What is sent in place of the first `length` turns. Later requests begin with it, so that the cache hits. */
export interface ShrunkHistory {
  shown: ShownTurn[];
  length: number;
  /** Before this turn, only the user's own messages are left. */
  droppedBefore: number;
}

export interface ShrinkInput {
  turns: readonly Turn[];
  /** The local tokens left once the instructions and tools are in. */
  room: number;
  mediaBytes: number;
  previous?: ShrunkHistory;
  worker: Counter & Searcher;
  /** Searches the turns before the newest step, apart from those in `shown`. */
  recall(question: string, room: number, shown: number[]): Promise<Recalled>;
}

/** What is cut is cut to this share of the room, so that the next steps fit beside it. */
const CUT_SHARE = 0.8;
/** A shrinking leaves room for about this many more steps, since each one costs a cache miss. */
const STEPS_AHEAD = 10;
/** A message cut shorter than this would say nothing. */
const LEAST_MESSAGE_TOKENS = 100;
const MOST_RECALLED_TOKENS = 8000;
/** The note of what is missing, with its heading. */
const NOTE_TOKENS = 70;
/** Gemini CLI opens with a description of the workspace, so the task may be the second message. */
const OPENING_MESSAGES = 2;

export function sizeOf(shown: readonly ShownTurn[]): number {
  return sum(shown, ({ turn }) => turn.tokens);
}

/**
 * Fits a history that is too large. It goes on from the previous request's form for as long as that fits.
 * Otherwise, least harmful first: old tool output becomes stubs, huge results are cut, and old turns go. The
 * user's own messages are touched only when they alone exceed the room. The result may still be too large.
 */
export async function shrinkHistory(input: ShrinkInput): Promise<ShrunkHistory & { isNew: boolean }> {
  const shrinker = new Shrinker(input);
  const isNew = !(await shrinker.continuePrevious());
  if (isNew) await shrinker.shrink();
  return { shown: shrinker.shown, length: input.turns.length, droppedBefore: shrinker.droppedBefore, isNew };
}

class Shrinker {
  shown: ShownTurn[];
  droppedBefore: number;
  private readonly newest: number;
  /** The user's last message. */
  private readonly question: number;
  /** The turns from here on are in no earlier request. */
  private readonly firstNew: number;

  constructor(private readonly input: ShrinkInput) {
    const { turns, previous } = input;
    this.newest = newestStepOf(turns);
    this.question = turns.findLastIndex(({ kind }) => kind === 'message');
    // A client that goes back makes an old step the newest again, and that step must be there.
    const isUsable =
      previous &&
      previous.droppedBefore <= this.newest &&
      !previous.shown.some(({ index, form }) => index >= this.newest && form === 'stub');
    this.firstNew = isUsable ? previous.length : 0;
    this.droppedBefore = isUsable ? previous.droppedBefore : 0;
    this.shown = [...(isUsable ? previous.shown : []), ...this.wholeFrom(this.firstNew)];
  }

  async continuePrevious(): Promise<boolean> {
    if (this.firstNew === 0 || !this.fits()) return false;
    await this.recallForQuestion(Math.min(MOST_RECALLED_TOKENS / 4, this.input.room / 30));
    return true;
  }

  async shrink(): Promise<void> {
    await this.dropMedia();
    if (this.fits()) return;
    const keepsMessages = await this.cutMessages();
    const stubs = await this.stubsOfOldResults();
    await this.cutNewestResults(sum(stubs, ([{ turn }, stub]) => turn.tokens - stub.tokens));
    if (!this.fits()) {
      this.stubOldest(stubs);
      await this.dropOldest(keepsMessages);
    }
    await this.recallForQuestion(Math.min(MOST_RECALLED_TOKENS, this.input.room / 12));
  }

  private wholeFrom(start: number): ShownTurn[] {
    return this.input.turns.slice(start).map((turn, at) => ({ index: start + at, form: 'whole', turn }));
  }

  private fits(): boolean {
    return sizeOf(this.shown) <= this.input.room && this.mediaBytes() <= this.input.mediaBytes;
  }

  private mediaBytes(): number {
    return sum(this.shown, ({ turn }) => turn.mediaBytes);
  }

  private replace(changes: Map<ShownTurn, Turn>, form: ShownTurn['form']): void {
    this.shown = this.shown.map((old) => {
      const turn = changes.get(old);
      return turn ? { index: old.index, form, turn } : old;
    });
  }

  private isMessage = ({ turn, form }: ShownTurn): boolean => turn.kind === 'message' && form !== 'note';

  private newestResults(): ShownTurn[] {
    return this.shown.filter(({ index, turn }) => index >= this.newest && turn.kind === 'results');
  }

  /** The size of the user's messages and the newest step. */
  private required(): number {
    return sizeOf(this.shown.filter((each) => this.isMessage(each) || each.index >= this.newest));
  }

  private queries(): string[] {
    const question = this.input.turns[this.question];
    return question ? queriesOf(question) : [];
  }

  /** For a request that was refused for its bytes. Half of the limit is freed, so that this is rare. */
  private async dropMedia(): Promise<void> {
    let bytes = this.mediaBytes();
    if (bytes <= this.input.mediaBytes) return;
    const changes = new Map<ShownTurn, Turn>();
    for (const each of this.shown) {
      if (bytes <= this.input.mediaBytes / 2 || each.index >= this.newest) break;
      if (each.turn.kind === 'model' || each.turn.mediaBytes === 0) continue;
      bytes -= each.turn.mediaBytes;
      changes.set(each, await withoutMedia(each.turn, this.input.worker));
    }
    this.replace(changes, 'cut');
  }

  /** Cuts the largest messages if the messages cannot all stay whole. Resolves to whether all of them can stay. */
  private async cutMessages(): Promise<boolean> {
    const { room, turns, worker } = this.input;
    const messages = this.shown.filter(this.isMessage);
    const results = sizeOf(this.newestResults());
    const besides = this.required() - sizeOf(messages) - results + Math.min(results, room / 10);
    if (sizeOf(messages) + besides <= room) return true;

    const others = sizeOf(this.shown) - sizeOf(messages);
    const messageRoom = Math.min((room - besides) * CUT_SHARE, Math.max(room / 2, room * CUT_SHARE - others));
    const sizes = messages.map(({ turn }) => turn.tokens);
    const questionRoom = Math.max(fairShare(sizes, messageRoom), messageRoom / 2);
    const left = messageRoom - Math.min(questionRoom, sizes.at(-1) ?? 0);
    // Rather than mangle every message of a long chat, the oldest go whole.
    const share = Math.max(fairShare(sizes.slice(0, -1), left), messageRoom / 8);
    const changes = new Map<ShownTurn, Turn>();
    for (const each of messages) {
      const most = Math.floor(each === messages.at(-1) ? questionRoom : share);
      if (each.turn.tokens > most && most >= LEAST_MESSAGE_TOKENS)
        changes.set(each, await cutTurn(turns[each.index]!, most, this.queries(), worker));
    }
    this.replace(changes, 'cut');
    return sizeOf(this.shown.filter(this.isMessage)) <= messageRoom;
  }

  /** Oldest first. They are made from the client's own turns, so that each names the output's true size. */
  private async stubsOfOldResults(): Promise<Map<ShownTurn, Turn>> {
    const { turns, worker } = this.input;
    const old = this.shown.filter(
      ({ index, form, turn }) => index < this.newest && turn.kind === 'results' && form !== 'stub',
    );
    const stubs = await stubResults(
      old.map(({ index }) => turns[index]!),
      worker,
    );
    const pairs = old.map((each, at) => [each, stubs[at]!] as const);
    return new Map(pairs.filter(([{ turn }, stub]) => stub.tokens < turn.tokens));
  }

  /** Results are cut only if they are huge, and if they do not fit even once the stubs have freed `freed`. */
  private async cutNewestResults(freed: number): Promise<void> {
    const { room, turns, worker } = this.input;
    const results = this.newestResults();
    const rest = sizeOf(this.shown) - freed - sizeOf(results);
    if (rest + sizeOf(results) <= room) return;
    const beside = room - NOTE_TOKENS - (this.required() - sizeOf(results));
    const resultRoom = Math.min(beside, Math.max(room * 0.4, room * CUT_SHARE - rest));
    const share = fairShare(
      results.map(({ turn }) => turn.tokens),
      resultRoom,
    );
    const calls = turns.slice(this.newest).filter(({ kind }) => kind === 'model');
    const queries = [...this.queries(), calls.map(proseOf).join('\n'), FAILURE_QUERY];
    const changes = new Map<ShownTurn, Turn>();
    for (const each of results) {
      if (each.turn.tokens > share)
        changes.set(each, await cutTurn(turns[each.index]!, share, queries, worker));
    }
    this.replace(changes, 'cut');
  }

  private stubOldest(stubs: Map<ShownTurn, Turn>): void {
    const { room, turns } = this.input;
    const free = room - this.required();
    const recent = turns.slice(-2 * STEPS_AHEAD);
    const growth = (tokensOf(recent) / recent.length) * 2 * STEPS_AHEAD;
    let excess =
      sizeOf(this.shown) - this.required() - Math.min(free / 2, Math.max(free / 10, free - growth));
    const changes = new Map<ShownTurn, Turn>();
    for (const [each, stub] of stubs) {
      if (excess <= 0) break;
      excess -= each.turn.tokens - stub.tokens;
      changes.set(each, stub);
    }
    this.replace(changes, 'stub');
  }

  /** Drops old turns until half of the room that they may take is free, unless the stubs have freed enough. */
  private async dropOldest(keepsMessages: boolean): Promise<void> {
    const { room } = this.input;
    const opening = new Set(this.shown.filter(this.isMessage).slice(0, OPENING_MESSAGES));
    const stays = (each: ShownTurn) =>
      this.isMessage(each) && (keepsMessages || opening.has(each) || each.index === this.question);
    const old = this.shown.filter((each) => each.index < this.newest && !stays(each));
    const free = room - (sizeOf(this.shown) - sizeOf(old));
    const hasHeadroom = sizeOf(old) <= Math.min(free, (free + sizeOf(this.newestResults())) * 0.75);
    if (hasHeadroom || old.length === 0) return;

    const recallRoom = Math.min(MOST_RECALLED_TOKENS, free * 0.15);
    let excess = sizeOf(old) - (free / 2 - recallRoom);
    const reached = old.find(({ turn }) => (excess -= turn.tokens) <= 0)?.index ?? this.newest;
    const boundary = this.stepStartAfter(Math.max(reached, this.droppedBefore - 1));
    const before = this.shown.filter(({ index }) => index < boundary);
    // With `keepsMessages` off, messages go only as far as needed, also among those that earlier drops left.
    const kept = before.flatMap((each) => {
      if (stays(each) || (this.isMessage(each) && each.index > reached)) return [each];
      return keepsMessages ? wordsBesideResults(each) : [];
    });
    const after = this.shown.filter(
      ({ index, form }) => index >= boundary && (form !== 'note' || index > boundary),
    );
    this.droppedBefore = boundary;
    this.shown = [...kept, ...after];
    const left = room - sizeOf(this.shown);
    // A question that is the newest step gets its passages just before it.
    const recallsHere = this.question < this.newest || this.question === boundary;
    const note = await this.note(
      GAP_NOTE,
      boundary,
      recallsHere ? Math.min(recallRoom, left - NOTE_TOKENS) : 0,
    );
    // No request may open with the model, so then the note is needed even where it does not fit.
    if (note && (note.turn.tokens <= left || kept.length === 0)) this.shown = [...kept, note, ...after];
  }

  /** A call and its results stay or go together. */
  private stepStartAfter(index: number): number {
    const { turns } = this.input;
    const startsStep = (at: number) =>
      turns[at]!.kind === 'message' || (turns[at]!.kind === 'model' && turns[at - 1]!.kind !== 'model');
    let start = index + 1;
    while (start < this.newest && !startsStep(start)) start++;
    return Math.min(start, this.newest);
  }

  /** A new question gets the passages that bear on it. They stay before it, so that the next request still begins alike. */
  private async recallForQuestion(most: number): Promise<void> {
    const { question, shown } = this;
    const at = shown.findIndex(({ index }) => index === question);
    const isMissing =
      this.droppedBefore > 0 ||
      shown.some((each) => each.index < question && this.isMessage(each) && each.form === 'cut');
    if (!isMissing || question < Math.max(this.firstNew, this.newest) || shown[at]?.form === 'note') return;
    const note = await this.note('', question, Math.min(most, this.input.room - sizeOf(shown) - NOTE_TOKENS));
    if (note) this.shown = shown.toSpliced(at, 0, note);
  }

  private async note(opening: string, index: number, recallRoom: number): Promise<ShownTurn | undefined> {
    const whole = this.shown.filter(({ form }) => form === 'whole').map((each) => each.index);
    const question = this.queries().join('\n');
    const recalled =
      recallRoom >= 1 ? await this.input.recall(question, Math.floor(recallRoom), whole) : undefined;
    const text = opening + (recalled?.text ? RECALL_HEADING + recalled.text : '');
    if (text === '') return undefined;
    const [turn] = await countTurns([{ role: 'user', parts: [{ text }] }], this.input.worker);
    return { index, form: 'note', turn: turn! };
  }
}

/** What the user typed while a tool ran travels with its results, and outlasts them. */
function wordsBesideResults({ index, turn }: ShownTurn): ShownTurn[] {
  const words = turn.kind === 'results' ? turn.parts.filter(({ part }) => part.text) : [];
  return words.length > 0 ? [{ index, form: 'cut', turn: withParts({ role: 'user' }, words) }] : [];
}

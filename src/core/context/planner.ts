import type { Limits } from '../models/limits';
import type { Clock, Library } from '../ports';
import type { Fitted } from '../request/call';
import type { Reading, StrategyName } from '../types';
import { sum, tokensOf } from '../util';
import {
  finishCompression,
  sketchCompression,
  type Compression,
  type Goal,
  type Sketch,
  type Summarised,
  type SummaryNeed,
} from './compression/compression';
import { STRATEGY } from './compression/strategies';
import { CannotFit } from './essentials';
import { stableGauge } from './gauge';
import { LEAST_FOCUS_SHARE } from './modes';
import { RECALL_HEADING } from './prompts';
import { ceilingOf, planFocus, questionText, readFocus, readWhole, wantedFocus } from './readings';
import type { Recall } from './recall';
import type { Ruler } from './ruler';
import { contentsOf, noteSlot, type Slot } from './slots';
import type { Subject } from './subject';
import { readingTokens, surveyOf, viewOf, type Survey } from './survey';
import { TOOLS } from './tools';

/** A compression that is not forced must free this share of the budget, or it would lose the cache for nothing. */
const LEAST_GAIN_SHARE = 0.1;
const LEAST_RECALL_TOKENS = 40;

export interface Desk {
  library: Library;
  ruler: Ruler;
  recall: Recall;
  clock: Clock;
}

interface PlanOptions {
  signal: AbortSignal;
  /** Gets a summary, or says why there is none. `urgent` rules out asking a model. */
  summarise(need: SummaryNeed, urgent: boolean): Promise<Summarised>;
  /** The passages that an earlier step of this turn carried, which later steps keep while they fit. */
  recalled?: Slot;
}

/** A request that fits, and how it was made to. */
export interface Plan extends Fitted {
  /** How things stood before any compression, and after. */
  before: Survey;
  survey: Survey;
  slots: Slot[];
  /** `lasting` is set unless a limit that will expire forced it. */
  compression?: Compression & { lasting: boolean };
  /** The readings that are not stored yet. */
  readings: Reading[];
  recalled?: Slot;
}

/** Whether the view as it stands leaves no room for what must go with it. */
function isOver(survey: Survey): boolean {
  const { room } = survey.essentials;
  const focus = Math.min(wantedFocus(survey), (room.budget * LEAST_FOCUS_SHARE) / 3);
  return survey.stable + focus > room.usable || stableGauge(survey).status === 'LIMIT_EXCEEDED';
}

/** Whether what presses on this request will soon be gone, so that it is worth neither a checkpoint nor a summary. */
function isPassing({ limits, subject, essentials }: Survey): boolean {
  const inToolLoop = essentials.steps.latest !== essentials.steps.question;
  return (
    limits.atMost !== undefined ||
    limits.budget.bound === 'enforced' ||
    subject.standIn === true ||
    subject.foreign !== undefined ||
    inToolLoop
  );
}

export function goalOf(survey: Survey): Goal {
  const strategy = survey.subject.foreign ? 'recent-first' : survey.subject.settings.compression.strategy;
  return { strategy, depth: isPassing(survey) ? 'shallow' : 'deep' };
}

/** The compression that sending would set off, if any. */
export function dueCompression(survey: Survey): Sketch | undefined {
  if (isOver(survey)) return sketchCompression(survey, goalOf(survey));
  if (isPassing(survey) || survey.subject.history.undone || !stableGauge(survey).shouldCompress)
    return undefined;
  const least = survey.essentials.room.budget * LEAST_GAIN_SHARE;
  const said =
    tokensOf(survey.view.slots.filter(({ message }) => message)) - survey.essentials.steps.question.tokens;
  const sketch = sketchCompression(survey, goalOf(survey));
  return said >= least && survey.stable - sketch.stable >= least ? sketch : undefined;
}

/** A compression that the user asked for keeps its own strategy; an automatic one follows the setting. */
function strategyInForce({ subject, selection }: Survey): StrategyName {
  const checkpoint = subject.history.checkpoints.at(-1);
  const chosen = checkpoint && checkpoint.selection === selection && !checkpoint.automatic;
  return chosen ? checkpoint.report.strategy : subject.settings.compression.strategy;
}

export function recallRoomOf(survey: Survey): number {
  if (!survey.view.hasGap || survey.subject.foreign) return 0;
  return STRATEGY[strategyInForce(survey)].recallRoom(survey.essentials.room.budget);
}

/** The messages that a view carries word for word. */
export function shownIn(slots: readonly Slot[]): string[] {
  return slots.flatMap(({ message, abridged }) => (message && !abridged ? [message.id] : []));
}

/** The old passages that bear on the question, within what is `left` of the request. */
export async function recallFor(
  survey: Survey,
  left: number,
  { recall, ruler }: Desk,
): Promise<Slot | undefined> {
  const heading = await ruler.count(RECALL_HEADING);
  const room = Math.min(recallRoomOf(survey), left) - heading;
  const question = questionText(survey);
  if (room < LEAST_RECALL_TOKENS || !question) return undefined;
  const { subject, essentials, view } = survey;
  const exclude = [
    ...shownIn(view.slots),
    ...(survey.focused.length > 0 ? essentials.pastes.map(({ id }) => id) : []),
  ];
  const found = await recall.find(subject.history, essentials.steps.question.end, exclude, question, room);
  if (!found.text) return undefined;
  return { ...noteSlot(RECALL_HEADING + found.text, heading + found.tokens, 'messages'), flexible: true };
}

/** Plans a request that fits the limits. It needs no model, and fails only if what must be sent cannot fit. */
export async function plan(
  subject: Subject,
  limits: Limits,
  desk: Desk,
  options: PlanOptions,
): Promise<Plan> {
  const { library, ruler, clock } = desk;
  const before = await surveyOf(subject, limits, ruler);
  if (before.essentials.obstacle) throw new CannotFit(before.essentials.obstacle);

  const sketch = dueCompression(before);
  let compression: Plan['compression'];
  if (sketch) {
    const started = clock.now();
    const summarised = sketch.need ? await options.summarise(sketch.need, isPassing(before)) : {};
    const made = await finishCompression(sketch, summarised, clock.now() - started, ruler);
    const lasting = !isPassing(before) && limits.budget.bound !== 'quota';
    if (made && made.survey.stable < before.stable) compression = { ...made, lasting };
  }
  const survey = compression?.survey ?? before;

  const whole = await readWhole(survey, sketch !== undefined, library);
  const stable = survey.stable - survey.unread - readingTokens(survey.readings) + readingTokens(whole.all);
  const focus = await readFocus(
    survey,
    planFocus(survey, stable, recallRoomOf(survey)),
    library,
    options.signal,
  );
  const readings = [...whole.all, ...focus.all];
  let { slots } = await viewOf(survey, readings, [], ruler);

  const used = stable + tokensOf(slots.filter(({ flexible }) => flexible));
  const { usable } = survey.essentials.room;
  const ceiling = focus.made[0]?.fresh || focus.all.length === 0 ? ceilingOf(survey, stable) : usable;
  const keep = options.recalled && !compression && used + options.recalled.tokens <= usable;
  const recalled = keep ? options.recalled : await recallFor(survey, ceiling - used, desk);
  if (recalled) ({ slots } = await viewOf(survey, readings, [recalled], ruler));

  const tools = survey.offersTools ? (subject.foreign ? subject.foreign.tools : TOOLS) : undefined;
  return {
    request: { system: subject.instructions.text || undefined, contents: contentsOf(slots), tools },
    counted: subject.instructions.tokens + (tools ? survey.essentials.toolTokens : 0) + tokensOf(slots),
    thoughts: sum(slots, ({ thoughts }) => thoughts),
    before,
    survey,
    slots,
    compression,
    readings: [...whole.made, ...focus.made],
    recalled,
  };
}

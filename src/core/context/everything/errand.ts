import * as l10n from '@vscode/l10n';
import { CannotFit } from '../essentials';
import { roomOf, type Limits } from '../../models/limits';
import type { Placed } from '../modes';
import type { Library } from '../../ports';
import { questionText } from '../readings';
import type { Call, CallResult, Fitted, Witness } from '../../request/call';
import { proseOf } from '../ruler';
import type { Services } from '../../services';
import type { Counted } from '../subject';
import type { Survey } from '../survey';
import { textOf, type Part } from '../../types';
import { NOTHING_USED, withRequest } from '../../usage/used';
import { addCosts, formatCount, sum } from '../../util';
import { hashOf } from '../../util/hash';

/** What the question, and the exchange before it, may take of each request. */
const QUESTION_SHARE = 0.4;
const CONTEXT = { share: 0.012, most: 2000 };
/** What the instructions add to each request, at most. */
const FRAME_TOKENS = 200;
const PART = { share: 1 / 16, least: 200_000 };

/** A question for which attachments are read in full. */
export interface Errand {
  chat: string;
  /** Names the question at its place in the chat. No budget bears on it, so a paused reading is always found. */
  id: string;
  question: string;
  /** The exchange before the question, to make sense of it. */
  context: string;
  attachments: Placed[];
}

export function errandOf(survey: Survey): Errand | undefined {
  const attachments = survey.placed.filter(({ mode }) => mode === 'everything');
  if (attachments.length === 0) return undefined;
  const { earlier, question } = survey.essentials.steps;
  const before = earlier.filter((step) => step.end < question.end && !step.results).slice(-2);
  return {
    chat: survey.subject.chat,
    id: hashOf(textOf(question.message.parts), ...before.map(({ message }) => message.id)),
    question: questionText(survey),
    context: before.map(({ message }) => `${message.role}: ${proseOf(message)}\n`).join(''),
    attachments,
  };
}

/**
 * The most that one part of an input may hold. The part under way when a reading is cut off is paid for
 * twice, so a large input goes in enough parts to keep that to a few percent.
 */
export function largestPart(total: number, room: number): number {
  return total <= room ? room : Math.min(room, Math.max(PART.least, Math.ceil(total * PART.share)));
}

/** How many requests it takes to read `tokens` of a `total`, and how much of the question each repeats. */
export function partsNeeded(
  tokens: number,
  question: number,
  limits: Limits,
  total = tokens,
): { parts: number; repeated: number } {
  const { fitted } = roomOf(limits);
  const repeated = Math.min(question, fitted * QUESTION_SHARE);
  const part = largestPart(total, Math.max(1, fitted - repeated - FRAME_TOKENS));
  return { parts: Math.max(1, Math.ceil(tokens / part)), repeated };
}

/** A request with all but its material. */
interface Frame {
  /** What the material may take. */
  room: number;
  around(parts: Part[], tokens: number): Fitted;
}

/** Who watches an errand. `clear` rejects if, having cost this much, it may not make a request like the last. */
export interface Overseer {
  witness: Witness;
  signal: AbortSignal;
  clear(spentUsd: number, lastUsd: number): Promise<void>;
}

/** Makes the requests of one errand, keeps to the model that last answered, and adds up what they cost. */
export class Runner {
  costUsd: number | undefined = 0;
  used = NOTHING_USED;
  /** Some request carried only the start and end of the question. */
  cutQuestion = false;
  private model: string;
  private lastUsd = 0;

  constructor(
    readonly errand: Errand,
    private readonly services: Services,
  ) {
    this.model = services.settings().model;
  }

  get library(): Library {
    return this.services.library;
  }

  async limits(): Promise<Limits> {
    const { accountant, settings } = this.services;
    return accountant.limits(this.model === settings().model ? await accountant.nextModel() : this.model);
  }

  async ask<F extends Fitted>(
    overseer: Overseer,
    call: Pick<Call<F>, 'fit' | 'onStart'>,
  ): Promise<CallResult<F>> {
    const { witness, signal } = overseer;
    await overseer.clear(this.costUsd ?? 0, this.lastUsd);
    const { model, errand } = this;
    const result = await this.services.gateway.send({
      ...call,
      witness,
      signal,
      model,
      purpose: 'reading',
      chat: errand.chat,
    });
    if (result.kind === 'replied') {
      this.costUsd = addCosts(this.costUsd, result.costUsd);
      this.used = withRequest(this.used, result.reply.usage);
      this.lastUsd = result.costUsd ?? 0;
      this.model = result.model;
    }
    return result;
  }

  async frameOf(system: string, limits: Limits): Promise<Frame> {
    const { library, errand } = this;
    const { fitted } = roomOf(limits);
    const question = await library.abridge(errand.question, Math.floor(fitted * QUESTION_SHARE));
    this.cutQuestion ||= question.text !== errand.question;
    const context = await library.abridge(
      errand.context,
      Math.min(CONTEXT.most, Math.ceil(fitted * CONTEXT.share)),
    );
    const closing = `[The question]\n${question.text}${context.text && `\n\n[It follows this exchange]\n${context.text}`}`;
    const framing = sum(await library.count([system, closing]), (count) => count);
    if (fitted - framing < FRAME_TOKENS) throw tooSmall(limits);
    return {
      room: fitted - framing,
      around: (parts, tokens) => ({
        request: { system, contents: [{ role: 'user', parts: [...parts, { text: closing }] }] },
        counted: framing + tokens,
        thoughts: 0,
      }),
    };
  }

  /** Findings end with a newline, so that the count of several is the sum of their counts. */
  async counted(found: string): Promise<Counted> {
    const text = `${found.trim()}\n`;
    return { text, tokens: (await this.library.count([text]))[0] ?? 0 };
  }
}

export function tooSmall({ budget }: Limits): CannotFit {
  return new CannotFit({
    level: 'error',
    text: l10n.t(
      'The budget of {0} tokens leaves too little room for this step of the reading.',
      formatCount(budget.tokens),
    ),
    actions: [{ kind: 'retry' }],
  });
}

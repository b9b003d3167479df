import * as l10n from '@vscode/l10n';
import { Summaries } from '../context/compression/summaries';
import { CompleteReading } from '../context/everything/complete-reading';
import { errandOf } from '../context/everything/errand';
import type { Desk, Plan } from '../context/planner';
import { SYSTEM_PROMPT } from '../context/prompts';
import { Recall } from '../context/recall';
import { Ruler } from '../context/ruler';
import type { Subject } from '../context/subject';
import { surveyOf, type Survey } from '../context/survey';
import type { Limits } from '../models/limits';
import type { Services } from '../services';
import { readHistory, type History } from '../transcript/history';
import { unstored } from '../transcript/transcript';
import type { Attachment, Budget, Draft, Host, KeptHistory, Message, Part } from '../types';
import { formatCount, LeewayError } from '../util';
import { Journal } from './journal';
import { Shelf, type Scans } from './shelf';

const LONGEST_MESSAGE = 50_000_000;

/** A subject, but for what depends on the limits. */
export interface Matter extends Scans {
  history: History;
  instructions: Subject['instructions'];
}

export function attachmentsIn({ attachments, marks }: History): Attachment[] {
  return [...attachments.values()].flatMap(({ attachment }) =>
    marks.get(attachment.id) === 'leftOut' ? [] : [attachment],
  );
}

/** The parts that work on one chat, and how its present state becomes something to plan from. */
export class Workroom {
  readonly journal: Journal;
  readonly shelf: Shelf;
  readonly summaries: Summaries;
  readonly desk: Desk;
  /** A fit that a passing limit forced, with the limit and the stored selection that it stands in for. */
  private held?: { selection: KeptHistory; budget: Budget; over?: KeptHistory };

  constructor(
    readonly id: string,
    readonly host: Host,
    readonly services: Services,
  ) {
    const { library, clock } = services;
    this.journal = new Journal(services.chats.open(id), clock);
    this.shelf = new Shelf(host, services);
    this.summaries = new Summaries(id, this.journal.transcript, services);
    this.desk = { library, clock, ruler: new Ruler(library), recall: new Recall(id, library) };
  }

  /** The draft as a message that is counted but not stored. */
  async questionOf({ text, attachments }: Draft, media: Part[] = []): Promise<Message> {
    if (text.length > LONGEST_MESSAGE) {
      throw new LeewayError(
        l10n.t(
          'A message can have at most {0} characters. Save this one as a file, and attach that.',
          formatCount(LONGEST_MESSAGE),
        ),
      );
    }
    const parts = [...media, { text }];
    const { tokens } = await this.desk.ruler.sizeOf(parts);
    const attached = attachments.length > 0 && { attachments };
    return { kind: 'message', ...unstored(), role: 'user', parts, tokens, ...attached };
  }

  /** The history as a send of the draft would find it. */
  async withDraft(draft: Draft = { text: '', attachments: [] }): Promise<History> {
    const question = await this.questionOf(draft);
    return readHistory([question, ...this.summaries.late()], this.journal.transcript.history);
  }

  async matterOf(
    history: History,
    readAgain: (id: string) => boolean,
    signal?: AbortSignal,
  ): Promise<Matter> {
    const own = await this.host.instructions();
    const text = own
      ? `${SYSTEM_PROMPT}\n\nThe user’s instructions, from ${own.name}:\n${own.text}`
      : SYSTEM_PROMPT;
    const instructions = { text, tokens: await this.desk.ruler.count(text), source: own?.name };
    return { history, instructions, ...(await this.shelf.scan(attachmentsIn(history), readAgain, signal)) };
  }

  async subjectOf({ history, instructions, scans }: Matter, { model, budget }: Limits): Promise<Subject> {
    const settings = this.services.settings();
    const holds = this.held?.budget.bound === budget.bound && this.held.budget.tokens === budget.tokens;
    const held = holds ? this.heldIn(history) : undefined;
    const standIn =
      model !== settings.model &&
      budget.tokens < (await this.services.accountant.limits(settings.model)).budget.tokens;
    return { chat: this.id, history, instructions, scans, settings, held, standIn };
  }

  /** How a matter stands against the limits of the model that would answer. */
  async surveyOf(matter: Matter): Promise<Survey> {
    const { accountant } = this.services;
    const limits = await accountant.limits(await accountant.nextModel());
    return surveyOf(await this.subjectOf(matter, limits), limits, this.desk.ruler);
  }

  /** How the chat stands between turns. */
  async surveyAtRest(signal?: AbortSignal): Promise<Survey> {
    return this.surveyOf(await this.matterOf(await this.withDraft(), () => false, signal));
  }

  /** The selection that shapes the next view, as far as can be told without asking for the limits. */
  selectionIn(history: History): KeptHistory | undefined {
    const holds = (this.held?.budget.expiresAt ?? 0) > this.services.clock.now();
    return (holds ? this.heldIn(history) : undefined) ?? history.checkpoints.at(-1)?.selection;
  }

  /** Keeps a fit that a passing limit forced, so that the next requests begin alike for as long as it binds. */
  hold({ compression, survey: { limits, subject } }: Plan): void {
    const { budget } = limits;
    if (!compression || compression.lasting || (budget.expiresAt === undefined && !subject.standIn)) return;
    const over = subject.history.checkpoints.at(-1)?.selection;
    this.held = { selection: compression.selection, budget, over };
  }

  /** The complete reading that the question asks for, if it does. */
  readingFor(survey: Survey): CompleteReading | undefined {
    const errand = errandOf(survey);
    return errand && new CompleteReading(errand, this.journal.transcript, this.services);
  }

  private heldIn({ places, checkpoints }: History): KeptHistory | undefined {
    const { held } = this;
    const stored = checkpoints.at(-1)?.selection;
    const applies =
      held &&
      places.has(held.selection.through) &&
      stored?.kept === held.over?.kept &&
      stored?.summary?.text === held.over?.summary?.text;
    return applies ? held.selection : undefined;
  }
}

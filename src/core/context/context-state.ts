import type { Limits } from '../models/limits';
import type { History } from '../transcript/history';
import {
  textOf,
  toLocalTokens,
  type Attachment,
  type LocalTokens,
  type Message,
  type Reading,
} from '../types';
import { sum } from '../util';
import { carriedReadings, outdatedNote, readingTokens } from './carried-readings';
import { layOut, type Layout, type LayoutInput } from './layout';
import { pasteId, type PlanInput } from './plan-input';
import { projectReadings } from './project-readings';
import { chooseReadModes, type ContextAttachment } from './read-modes';
import { findRequiredContent } from './required-content';
import type { TokenCounter } from './token-counter';

/** How a conversation stands against its limits, before anything new is read or compressed. */
export interface ContextState extends LayoutInput, Layout {
  attached: ContextAttachment[];
  /** What goes in Focus: attachments, and the bulk of messages that are too long. */
  focused: { attachment: Attachment; tokens: number }[];
  /** The stored readings that are still sent, apart from any Focus. */
  readings: Reading[];
  /** What this question adds of the workspace. It is among `readings`, but is not stored yet. */
  newProjectReading?: Reading;
  /** What whole attachments have yet to add to the segments. */
  unread: LocalTokens;
  /** The segments, instructions, tools and whole attachments, in local tokens. */
  stable: LocalTokens;
  offersTools: boolean;
}

type Choices = LayoutInput & Pick<ContextState, 'attached'>;

export async function inspectContext(
  input: PlanInput,
  limits: Limits,
  counter: TokenCounter,
): Promise<ContextState> {
  const required = await findRequiredContent(input, limits, counter);
  const selection = input.temporarySelection ?? input.history.checkpoints.at(-1)?.selection;
  const bare = await applyChoices({ ...input, ...required, limits, selection, attached: [] }, counter);
  const attached = chooseReadModes(input, required.question.id, selection, {
    room: required.room,
    required: required.requiredTokens,
    present: bare.stable + (bare.offersTools ? 0 : required.toolTokens),
    mediaBytes: limits.mediaBytes,
  });
  return attached.length === 0 ? bare : applyChoices({ ...bare, attached }, counter);
}

/** Works out the state that follows from a selection of messages and the attachments' read modes. */
export async function applyChoices(choices: Choices, counter: TokenCounter): Promise<ContextState> {
  const { history, limits, selection, attached, toolTokens, pastes } = choices;
  const wholes = attached.filter(({ mode }) => mode === 'whole');
  const chainOf = ({ attachment }: ContextAttachment) => history.whole.get(attachment.id) ?? [];
  const through = history.positions.indexOf(selection?.through);
  const carried = carriedReadings(choices, through);
  const project = projectReadings(choices, through);
  const readings = [...project.all, ...wholes.flatMap(chainOf), ...carried];
  const outdated = (outdatedNote(carried, history) ?? '') + (choices.changedFiles?.text ?? '');
  const { segments, hasGap } = await layOut({ ...choices, outdated }, readings, undefined, counter);

  const focused = [
    ...attached
      .filter(({ mode }) => mode === 'focus')
      .map(({ attachment, scan }) => ({ attachment, tokens: scan.wholeTokens })),
    ...pastes
      .filter((paste) => segments.findLast(({ message }) => message === paste))
      .map((message) => ({ attachment: pasteOf(message, history), tokens: message.tokens })),
  ];
  const leavesOut = hasGap || focused.length > 0 || choices.findings !== undefined;
  const offersTools =
    toolTokens > 0 &&
    (leavesOut || attached.length > 0 || choices.project !== undefined || choices.owner.alwaysOffersTools);
  const unread = sum(wholes, (item) => Math.max(0, item.scan.wholeTokens - readingTokens(chainOf(item))));
  const laidOut = Math.ceil(
    sum(segments, ({ tokens, thoughts }) => tokens + toLocalTokens(thoughts, limits)),
  );
  const stable = choices.instructions.tokens + (offersTools ? toolTokens : 0) + laidOut + unread;
  return {
    ...choices,
    outdated,
    segments,
    hasGap,
    focused,
    readings,
    newProjectReading: project.added,
    unread,
    stable,
    offersTools,
  };
}

/** The question as it is sent: of one that is too long, its start and end. */
export function questionText({ segments, question }: ContextState): string {
  return textOf(segments.findLast(({ message }) => message === question)?.parts ?? []);
}

function pasteOf(message: Message, { positions }: History): Attachment {
  const name = `message-${positions.indexOf(message.id) + 1}`;
  return {
    id: pasteId(message),
    label: name,
    allowSecret: message.allowSecrets,
    source: { kind: 'text', name, text: textOf(message.parts) },
  };
}

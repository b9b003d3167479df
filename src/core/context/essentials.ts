import * as l10n from '@vscode/l10n';
import { roomOf, type Limits, type Room } from '../models/limits';
import type { Action, Message, Notice } from '../types';
import { formatCount, LeewayError, sum } from '../util';
import { isHeldWhole } from './modes';
import { FILLER, FINDINGS_HEADING, GAP_NOTE } from './prompts';
import type { Ruler } from './ruler';
import { stepsOf, stubbedTokens, stubTokens, thoughtsIn, type Step, type Steps } from './steps';
import { pasteId, type Subject } from './subject';
import { TOOLS } from './tools';

/** In a smaller budget, tool results would have no room. */
const LEAST_BUDGET_FOR_TOOLS = 3000;
/** A question of this size is never cut, and a longer one keeps at least this much. */
const LEAST_QUESTION = 100;
const ABRIDGED_QUESTION = { tokens: 4000, share: 0.2 };
/** What the results of the last tool step may take of the room that is left, when they must be cut. */
const CUT_TAIL_SHARE = 0.6;
/** An earlier message that was once too long goes whole again only if it leaves this much of the budget. */
const RETURNING_PASTE_SHARE = 0.4;

/** No request can be made, and `notice` says what would have to change. */
export class CannotFit extends LeewayError {
  constructor(readonly notice: Notice) {
    super(notice.text);
  }
}

/** What every view of a subject must carry, and the room that it has to fit in. */
export interface Essentials {
  room: Room;
  steps: Steps;
  /** Of the tool declarations; 0 if none can be offered. */
  toolTokens: number;
  /** Instructions, tools, notes, findings, pinned messages, the question and the last tool step. */
  tokens: number;
  /** The rooms of the messages that are cut in any view. */
  rooms: Map<string, number>;
  /** Messages that keep only their start and end, and whose bulk is treated as an attachment. */
  pastes: Message[];
  /** The last tool step goes without its signature, as there is no room for the thoughts that it would bring back. */
  unsignedTail: boolean;
  /** Why even these do not fit. */
  obstacle?: Notice;
}

export async function essentialsOf(subject: Subject, limits: Limits, ruler: Ruler): Promise<Essentials> {
  const { history, instructions, scans, foreign, findings } = subject;
  const steps = stepsOf(history);
  const { question, latest } = steps;
  const ownTools =
    limits.budget.tokens >= LEAST_BUDGET_FOR_TOOLS ? await ruler.count(JSON.stringify(TOOLS)) : 0;
  const toolTokens = foreign?.toolTokens ?? ownTools;
  const notes = (await ruler.count(GAP_NOTE)) + 2 * (await ruler.count(FILLER));
  const found = findings ? findings.tokens + (await ruler.count(FINDINGS_HEADING)) : 0;
  const pins = sum(steps.earlier, (step) => (step.pinned && step !== question ? step.tokens : 0));
  const pinnedFiles = sum(scans, ([id, scan]) =>
    isHeldWhole(id, history, question.message.id) ? scan.wholeTokens : 0,
  );
  const fixed = instructions.tokens + toolTokens + notes + found + pins + pinnedFiles;
  const leastTail = latest === question ? 0 : leastOf(latest);
  const least = fixed + leastTail + Math.min(question.tokens, LEAST_QUESTION);
  const room = roomOf(limits, least);

  const share = (room.fitted - fixed - leastTail) * ABRIDGED_QUESTION.share;
  const abridgedRoom = Math.max(LEAST_QUESTION, Math.floor(Math.min(ABRIDGED_QUESTION.tokens, share)));
  const wasTooLong = (step: Step) =>
    step.tokens > room.budget * RETURNING_PASTE_SHARE &&
    step !== question &&
    !step.pinned &&
    history.everFocused.has(pasteId(step.message));
  const tooLong = steps.earlier.filter(wasTooLong);
  if (fixed + leastTail + question.tokens > room.usable) tooLong.push(question);
  const pastes = tooLong.flatMap(({ tokens, message }) => (tokens > abridgedRoom ? message : []));
  const rooms = new Map(pastes.map(({ id }) => [id, abridgedRoom]));

  let tokens = fixed + (rooms.get(question.message.id) ?? question.tokens);
  if (latest !== question) {
    const cut = Math.max(leastTail, Math.floor((room.fitted - tokens) * CUT_TAIL_SHARE));
    const size = tokens + latest.tokens <= room.usable ? latest.tokens : Math.min(latest.tokens, cut);
    const results = latest.results ?? latest.message;
    if (size < latest.tokens) rooms.set(results.id, size - (latest.tokens - results.tokens));
    tokens += size;
  }
  const thoughts = Math.ceil(thoughtsIn(latest.message, limits.model) / limits.scale);
  const unsignedTail = thoughts > 0 && tokens + thoughts > room.usable;
  if (!unsignedTail) tokens += thoughts;

  const sizes = { least, pins: pins + pinnedFiles, call: leastTail, given: instructions.tokens + toolTokens };
  const obstacle = least > room.usable ? obstacleOf(subject, limits, sizes) : undefined;
  return { room, steps, toolTokens, tokens: tokens - pinnedFiles, rooms, pastes, unsignedTail, obstacle };
}

/** The smallest form of a tool step, or of results that have no call. */
function leastOf(step: Step): number {
  return step.results ? stubbedTokens(step) : Math.min(step.tokens, stubTokens(step.message));
}

/** Names the largest of the things that cannot be cut. `given` is the instructions and the tools. */
function obstacleOf(
  { instructions: { source }, foreign }: Subject,
  { budget: { tokens, bound }, scale }: Limits,
  { least, pins, call, given }: Record<'least' | 'pins' | 'call' | 'given', number>,
): Notice {
  const largest = Math.max(pins, call, given);
  const [size, budget] = [formatCount(largest * scale), formatCount(tokens)];
  const refusal = (text: string, detail: string, ...actions: Action[]): Notice => ({
    level: 'error',
    text,
    detail,
    actions: [...actions, { kind: 'retry' }],
  });
  if (largest === pins) {
    return refusal(
      l10n.t('The pinned items take {0} tokens, which leaves no room in the budget of {1}.', size, budget),
      l10n.t('The request was not sent. Unpin something, then retry.'),
    );
  }
  if (largest === given && (source || foreign)) {
    return refusal(
      source
        ? l10n.t(
            'The instructions in {0} take {1} tokens, which leaves no room in the budget of {2}.',
            source,
            size,
            budget,
          )
        : l10n.t(
            'The instructions and tools take {0} tokens, which leaves no room in the budget of {1}.',
            size,
            budget,
          ),
      l10n.t('The request was not sent. Shorten the instructions, then retry.'),
    );
  }
  return refusal(
    largest === call
      ? l10n.t(
          'The last tool call takes {0} tokens, which leaves no room in the budget of {1}.',
          size,
          budget,
        )
      : l10n.t(
          'The budget of {0} tokens is too small: the instructions and the shortest request need {1}.',
          budget,
          formatCount(least * scale),
        ),
    l10n.t('The request was not sent.'),
    bound === 'cap' ? { kind: 'openSetting', setting: 'maxContextTokens' } : { kind: 'selectModel' },
  );
}

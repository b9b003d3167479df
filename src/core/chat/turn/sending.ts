import * as l10n from '@vscode/l10n';
import { CannotFit } from '../../context/essentials';
import { CONTINUE_PROMPT } from '../../context/prompts';
import type { Survey } from '../../context/survey';
import { forecast } from '../measuring';
import { describeFailure } from '../../request/messages';
import { branchWith, marksOf, questionAt, type Replacement } from '../../transcript/branching';
import { hasCalls, isQuestion, isUnfinished, readHistory, type History } from '../../transcript/history';
import { textOf, type Draft, type Finish, type Message, type Notice, type SendResult } from '../../types';
import { LeewayError, messageOf, untilAborted } from '../../util';
import type { Matter, Workroom } from '../workroom';
import { clearAttachments, clearCost } from './clearance';
import { Turn } from './turn';

/** Tool steps may add this much to a cost that the user has confirmed. */
const CONFIRMED_LEEWAY = 1.5;

/** The last question, if it has no finished answer. */
export function openQuestion({ messages }: History): Message | undefined {
  const last = messages.at(-1);
  const answered = last?.role === 'model' && !isUnfinished(last) && !hasCalls(last);
  return answered ? undefined : messages.findLast(isQuestion);
}

function repeats({ text, attachments }: Draft, question: Message): boolean {
  const sent = question.attachments ?? [];
  return (
    text === textOf(question.parts) &&
    attachments.length === sent.length &&
    attachments.every(({ id, mode }) => sent.some((other) => other.id === id && other.mode === mode))
  );
}

/** How the last reply ended, if it has words that could be gone on from. */
function partialFinish({ messages }: History): Finish | undefined {
  const last = messages.at(-1);
  return last && isUnfinished(last) && textOf(last.parts) ? last.reply?.finish : undefined;
}

export function noticeOf(error: unknown, workroom: Workroom): Notice {
  if (error instanceof CannotFit) return error.notice;
  if (error instanceof LeewayError) return { level: 'error', text: error.message };
  workroom.services.log.warn(error instanceof Error ? (error.stack ?? error.message) : String(error));
  return {
    level: 'error',
    text: l10n.t('Leeway met an unexpected problem.'),
    detail: messageOf(error),
    actions: [{ kind: 'showLog' }],
  };
}

/** Saves a draft as a question and answers it. Like the other ways to send, it rejects if nothing was saved. */
export function sendDraft(workroom: Workroom, draft: Draft, signal: AbortSignal): Promise<SendResult> {
  const { journal } = workroom;
  const { history } = journal.transcript;
  const onSaved = () => journal.emit({ kind: 'accepted' });
  // Asking again what failed, as a script does, must not put the question in the chat twice. After the output
  // limit, though, the same words ask for the next part.
  const open = partialFinish(history) === 'truncated' ? undefined : openQuestion(history);
  return open && repeats(draft, open)
    ? answerAgain(workroom, open, signal, onSaved)
    : sendNew(workroom, draft, signal, { onSaved });
}

export function continueReply(workroom: Workroom, signal: AbortSignal): Promise<SendResult> {
  const { history } = workroom.journal.transcript;
  const draft = { text: CONTINUE_PROMPT, attachments: [] };
  const open = partialFinish(history) ? undefined : openQuestion(history);
  return open && repeats(draft, open)
    ? answerAgain(workroom, open, signal)
    : sendNew(workroom, draft, signal, {});
}

/** Asks a new version of the question that a message is or answers, on a branch of its own. */
export function resend(
  workroom: Workroom,
  messageId: string,
  edit: Draft | undefined,
  signal: AbortSignal,
): Promise<SendResult> {
  const { journal } = workroom;
  const original = questionAt(journal.transcript.history, messageId);
  const attachedAgain = edit?.attachments ?? [];
  const draft = {
    text: edit?.text ?? textOf(original.parts),
    attachments: [...(original.attachments ?? []), ...attachedAgain],
  };
  const onSaved = edit && (() => journal.emit({ kind: 'accepted' }));
  return sendNew(workroom, draft, signal, { replacing: { original, attachedAgain }, onSaved });
}

async function sendNew(
  workroom: Workroom,
  draft: Draft,
  signal: AbortSignal,
  { replacing, onSaved }: { replacing?: Replacement; onSaved?: () => void },
): Promise<SendResult> {
  const { journal } = workroom;
  const { transcript } = journal;
  if (!draft.text.trim()) throw new LeewayError(l10n.t('Type a question first.'));
  if (draft.attachments.length > 0) journal.show({ kind: 'working', label: l10n.t('Reading attachments') });
  const attachments = await clearAttachments(workroom, draft.attachments, signal);
  // An imported question may carry media in itself.
  const media = replacing?.original.parts.filter(({ inlineData }) => inlineData);
  const question = await untilAborted(workroom.questionOf({ ...draft, attachments }, media), signal);
  const { history, entries } = replacing
    ? branchWith(question, replacing, transcript)
    : { history: readHistory([question], transcript.history), entries: [question] };

  const isStale = (id: string) => !attachments.some((attachment) => attachment.id === id);
  const matter = await untilAborted(workroom.matterOf(history, isStale, signal), signal);
  const allowedUsd = await clear(workroom, matter, signal);
  await transcript.append(entries, replacing && transcript.parentOf(replacing.original.id));
  onSaved?.();
  return answer(workroom, matter, allowedUsd, signal);
}

/** A question that was left out, as a blocked one is, comes back with its attachments. */
export async function answerAgain(
  workroom: Workroom,
  question: Message,
  signal: AbortSignal,
  onSaved?: () => void,
): Promise<SendResult> {
  const { transcript } = workroom.journal;
  const marks = transcript.history.marks.get(question.id) === 'leftOut' ? marksOf(question, 'none') : [];
  const history = readHistory(marks, transcript.history);
  const matter = await untilAborted(
    workroom.matterOf(history, () => true, signal),
    signal,
  );
  const allowedUsd = await clear(workroom, matter, signal);
  await transcript.append(marks);
  onSaved?.();
  return answer(workroom, matter, allowedUsd, signal);
}

/** A question that only the safety margin would cut is counted by the server, so that it goes whole if it can. */
async function calibrateOnQuestion(
  { services }: Workroom,
  { essentials, limits }: Survey,
  signal: AbortSignal,
): Promise<boolean> {
  const { message } = essentials.steps.question;
  if (limits.calibrated || !essentials.pastes.includes(message) || message.tokens > essentials.room.budget)
    return false;
  const stated = await services.model.countTokens(limits.model, message.parts, signal);
  if (stated === undefined) return false;
  await (await services.accountant.lessons()).learnCount(limits.model, stated, message.tokens);
  return true;
}

async function costOf(workroom: Workroom, matter: Matter, signal: AbortSignal): Promise<number | undefined> {
  let survey = await workroom.surveyOf(matter);
  if (await calibrateOnQuestion(workroom, survey, signal)) survey = await workroom.surveyOf(matter);
  return survey.essentials.obstacle ? 0 : (await forecast(workroom, survey)).costUsd;
}

/** Gets consent to the cost, and gives the most that the send may spend. */
async function clear(workroom: Workroom, matter: Matter, signal: AbortSignal): Promise<number> {
  const { accountant, settings } = workroom.services;
  if (!(await accountant.account())) return 0;
  const costUsd = await untilAborted(costOf(workroom, matter, signal), signal);
  await clearCost(workroom, costUsd, signal);
  const { confirmAboveUsd } = settings();
  if (workroom.journal.transcript.consented) return Infinity;
  return costUsd !== undefined && costUsd > confirmAboveUsd ? costUsd * CONFIRMED_LEEWAY : confirmAboveUsd;
}

/** The question is saved by now, so whatever happens ends in an answer or in a notice among the chat's items. */
async function answer(
  workroom: Workroom,
  matter: Matter,
  allowedUsd: number,
  signal: AbortSignal,
): Promise<SendResult> {
  const { accountant, clock, settings } = workroom.services;
  let result: SendResult;
  try {
    const facts = { model: settings().model, retries: 0, now: clock.now(), audience: {} };
    result = (await accountant.account())
      ? await new Turn(workroom, matter, allowedUsd, signal).run()
      : { kind: 'failed', notice: describeFailure({ kind: 'signedOut', message: '' }, facts) };
  } catch (error) {
    if (signal.aborted) return { kind: 'stopped' };
    const notice = noticeOf(error, workroom);
    result = {
      kind: 'failed',
      notice:
        error instanceof CannotFit
          ? notice
          : { ...notice, actions: [{ kind: 'retry' }, ...(notice.actions ?? [])] },
    };
  }
  if (result.kind === 'failed') await workroom.journal.tell(result.notice);
  return result;
}

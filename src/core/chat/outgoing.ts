import * as l10n from '@vscode/l10n';
import { CONTINUE_PROMPT } from '../context/prompts';
import { questionAt, type Replacement } from '../transcript/branching';
import { hasCalls, hasResults, isQuestion, isUnfinished, type History } from '../transcript/history';
import { textOf, type Draft, type Finish, type Message } from '../types';
import { LeewayError } from '../util';

/** What a send is to answer: a new question, or one that is in the chat already. */
export type Outgoing =
  | { kind: 'new'; draft: Draft; replacing?: Replacement; clearsDraft: boolean }
  | { kind: 'again'; question: Message; clearsDraft: boolean };

/** Asking again what failed, as a script does, must not put the question in the chat twice. */
export function outgoingDraft(history: History, draft: Draft): Outgoing {
  // After the output limit, the same words ask for the next part.
  const open = partialFinish(history) === 'truncated' ? undefined : openQuestion(history);
  return newOrAgain(draft, open, true);
}

export function outgoingContinuation(history: History): Outgoing {
  const open = partialFinish(history) ? undefined : openQuestion(history);
  return newOrAgain({ text: CONTINUE_PROMPT, attachments: [] }, open, false);
}

export function outgoingRetry(history: History): Outgoing {
  const question = openQuestion(history);
  if (!question) throw new LeewayError(l10n.t('There is no unanswered question to retry.'));
  return { kind: 'again', question, clearsDraft: false };
}

/** A new version of the question that a message is or answers, on a branch of its own. */
export function outgoingVersion(history: History, messageId: string, edit?: Draft): Outgoing {
  const original = questionAt(history, messageId);
  const attachedAgain = edit?.attachments ?? [];
  const attachments = [...(original.attachments ?? []), ...attachedAgain];
  const draft = {
    text: textOf(original.parts),
    allowSecrets: edit ? undefined : original.allowSecrets,
    ...edit,
    attachments,
  };
  return { kind: 'new', draft, replacing: { original, attachedAgain }, clearsDraft: edit !== undefined };
}

/** The same question again, with the credentials that were masked in it. */
export function outgoingAsTyped(history: History, questionId: string): Outgoing {
  const text = textOf(questionAt(history, questionId).parts);
  return {
    ...outgoingVersion(history, questionId, { text, attachments: [], allowSecrets: true }),
    clearsDraft: false,
  };
}

function newOrAgain(draft: Draft, open: Message | undefined, clearsDraft: boolean): Outgoing {
  // The chips are gone once a question is saved, so the same words with fewer attachments are the same question.
  const sent = open?.attachments ?? [];
  const repeats =
    open &&
    !draft.allowSecrets === !open.allowSecrets &&
    draft.text.trim() === textOf(open.parts).trim() &&
    draft.attachments.every(({ id, mode }) =>
      sent.some((other) => other.id === id && (mode ?? other.mode) === other.mode),
    );
  return repeats ? { kind: 'again', question: open, clearsDraft } : { kind: 'new', draft, clearsDraft };
}

/** The last question, if it has no finished answer. */
function openQuestion({ messages }: History): Message | undefined {
  const last = messages.at(-1);
  const answered =
    last?.role === 'model'
      ? !isUnfinished(last) && !hasCalls(last)
      : last && hasResults(last) && messages.at(-2)?.reply?.endsTurn;
  return answered ? undefined : messages.findLast(isQuestion);
}

/** How the last reply ended, if it has words that could be continued. */
export function partialFinish({ messages }: History): Finish | undefined {
  const last = messages.at(-1);
  return last && isUnfinished(last) && textOf(last.parts) ? last.reply?.finish : undefined;
}

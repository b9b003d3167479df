import * as l10n from '@vscode/l10n';
import type { AnswerItem, ChatItem, Notice, ProposalItem, QuestionItem } from '../../../src/core/common';
import { isResend } from './remedies';

/** Something that a send did on the way to its answer. Of a reply, that is its thinking alone. */
export type Detail = Exclude<ChatItem, QuestionItem | ProposalItem>;

/** An error, a way to go on with an unfinished turn, and a question that was changed ask something of the user. */
function needsAttention({ level, actions = [] }: Notice): boolean {
  return level === 'error' || actions.some(({ kind }) => isResend(kind) || kind === 'sendAsTyped');
}

function isDetail(item: ChatItem): item is Detail {
  if (item.kind === 'notice') return !needsAttention(item.notice);
  if (item.kind === 'checkpoint') return item.automatic;
  return item.kind === 'answer' ? item.thinking !== '' : item.kind === 'tool';
}

function endsSend({ id, finish }: AnswerItem, next: ChatItem | undefined): boolean {
  return finish !== 'interrupted' && next?.id !== `${id}:tools`;
}

const isThinking = ({ kind }: Detail) => kind === 'answer';

/** Like thinking, a single look-up is one line already. */
function isOneStep([first, ...others]: Detail[]): boolean {
  return first?.kind === 'tool' && first.steps.length === 1 && others.length === 0;
}

/** By the id of a question, what goes behind the one line above its answer. */
export function sendDetails(items: readonly ChatItem[]): Map<string, Detail[]> {
  const sends = new Map<string, Detail[]>();
  let details: Detail[] | undefined;
  for (const [index, item] of items.entries()) {
    if (item.kind === 'question') sends.set(item.id, (details = []));
    if (isDetail(item)) details?.push(item);
    if (item.kind === 'answer' && endsSend(item, items[index + 1])) details = undefined;
  }
  return new Map([...sends].filter(([, all]) => !all.every(isThinking) && !isOneStep(all)));
}

interface Headline {
  text: string;
  isWarning: boolean;
  /** How many other things the line opens to. */
  others: number;
}

/** A warning comes first, then what was fitted or compressed, the latest look-up, and a list of skipped files. */
export function headlineOf(details: readonly Detail[]): Headline {
  const notices = details.flatMap((item) => (item.kind === 'notice' ? item.notice : []));
  const steps = details.flatMap((item) => (item.kind === 'tool' ? item.steps : []));
  const compressions = details.flatMap((item) => (item.kind === 'checkpoint' ? item.state : []));
  const warning = notices.findLast(({ level }) => level === 'warning');
  const compressed =
    compressions.at(-1) === 'undone' ? l10n.t('Compression undone') : l10n.t('Compressed automatically');
  const text =
    (warning ?? notices.find(({ list }) => !list))?.text ??
    (compressions.length > 0 ? compressed : (steps.at(-1) ?? notices[0]?.text ?? ''));
  const others = notices.length + steps.length + compressions.length - 1;
  return { text, isWarning: warning !== undefined, others };
}

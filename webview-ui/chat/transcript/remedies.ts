import type { Action, ChatItem } from '../../../src/core/common';

export type ResendKind = 'retry' | 'continue';

export function isResend(kind: Action['kind']): kind is ResendKind {
  return kind === 'retry' || kind === 'continue';
}

/** How the last turn can be finished. With no `notice` to hold the buttons, they go at the end of the chat. */
export interface Unfinished {
  remedies: ResendKind[];
  notice?: string;
}

export function unfinishedTurn(items: readonly ChatItem[]): Unfinished | undefined {
  const index = items.findLastIndex(
    ({ kind }) => kind === 'question' || kind === 'answer' || kind === 'tool',
  );
  const last = items[index];
  if (!last || (last.kind === 'answer' && (last.finish ?? 'complete') === 'complete')) return undefined;
  const canContinue = last.kind === 'answer' && last.text !== '' && last.finish !== 'blocked';
  const notice = items
    .slice(index + 1)
    .findLast((item) => item.kind === 'notice' && item.notice.actions?.some(({ kind }) => isResend(kind)));
  return { remedies: canContinue ? ['continue', 'retry'] : ['retry'], notice: notice?.id };
}

/** Failures that the chat has moved on from. Their buttons would mend what is no longer wrong. */
export function pastFailures(items: readonly ChatItem[]): Set<string> {
  const isFailure = (item: ChatItem) => item.kind === 'notice' && item.notice.level === 'error';
  const latest = items.findLastIndex(
    (item) => isFailure(item) || item.kind === 'question' || item.kind === 'answer',
  );
  return new Set(items.filter((item, index) => index < latest && isFailure(item)).map(({ id }) => id));
}

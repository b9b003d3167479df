import type { ChatItem, Notice } from '../../../src/core/common';
import { isResend } from './remedies';

/** An error, a warning with a remedy, or a way to go on with an unfinished turn asks something of the user. */
function needsAttention({ level, actions = [] }: Notice): boolean {
  if (actions.some(({ kind }) => isResend(kind))) return true;
  return level === 'error' || (level === 'warning' && actions.length > 0);
}

/**
 * The notices between a question and its answer that ask nothing of the user share one line. By item id, the
 * first of them has them all, and the others have none.
 */
export function quietNotices(items: readonly ChatItem[]): Map<string, Notice[]> {
  const lines = new Map<string, Notice[]>();
  let line: Notice[] | undefined;
  for (const [index, item] of items.entries()) {
    if (item.kind === 'question') line = [];
    else if (item.kind === 'answer' && items[index + 1]?.id !== `${item.id}:tools`) line = undefined;
    else if (item.kind === 'notice' && line && !needsAttention(item.notice)) {
      lines.set(item.id, line.length === 0 ? line : []);
      line.push(item.notice);
    }
  }
  return lines;
}

/** The notice that the line shows: a warning comes before news of what was fitted, and that before a list. */
export function leadingNotice(notices: readonly Notice[]): Notice | undefined {
  return (
    notices.findLast(({ level }) => level === 'warning') ?? notices.find(({ list }) => !list) ?? notices[0]
  );
}

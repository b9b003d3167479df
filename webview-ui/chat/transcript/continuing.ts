import { CONTINUE_PROMPT, type ChatItem } from '../../../src/core/common';
import { openFenceOf } from '../markdown/blocks';

/** A reply that goes on inside a block of code is drawn after that block's start, so the block is whole again. */
export function continued(openFence: string | undefined, text: string): string {
  // Some replies open a block of their own. A bare fence closes the old one.
  return openFence === undefined || /^\s*```\w/.test(text) ? text : openFence + text;
}

/** For each reply that continues inside a block of code, that block so far. `next` is for the reply to come. */
export function openFences(items: readonly ChatItem[]): { byReply: Map<string, string>; next?: string } {
  const byReply = new Map<string, string>();
  let [unclosed, next]: (string | undefined)[] = [];
  for (const item of items) {
    if (item.kind === 'question') next = item.text === CONTINUE_PROMPT ? unclosed : undefined;
    if (item.kind !== 'answer') continue;
    if (next !== undefined) byReply.set(item.id, next);
    const isUnfinished = (item.finish ?? 'complete') !== 'complete';
    unclosed = isUnfinished ? openFenceOf(continued(next, item.text)) : undefined;
  }
  return { byReply, next };
}

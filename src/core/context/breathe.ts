import { setImmediate } from 'node:timers/promises';
import type { History } from '../transcript/history';

/** A pass over fewer messages than this takes a millisecond or so. */
const LONG_CHAT = 2000;

/** Lets the thread do other work between two passes over a long chat. */
export async function breathe({ messages }: History): Promise<void> {
  if (messages.length >= LONG_CHAT) await setImmediate();
}

import { attachmentsIn, readHistory } from '../transcript/history';
import type { Attachment, Message } from '../types';
import type { ChatParts } from './chat-parts';

/** A chat with fewer is loaded too quickly for anything to be gained. */
const OPENING_MESSAGES = 50;

/**
 * Loads a chat that is about to be measured. While this thread reads a long log, the worker scans what its opening
 * messages attached. Failures of that are passed over, since the measurement meets them again and reports them.
 */
export async function loadReadingAhead({
  load,
  transcript,
  planner,
  scans,
  ledger,
}: Pick<ChatParts, 'load' | 'transcript' | 'planner' | 'scans' | 'ledger'>): Promise<void> {
  const abort = new AbortController();
  const opening: Message[] = [];
  let early: Attachment[] = [];
  async function scanOpening(): Promise<void> {
    const history = readHistory(opening);
    early = attachmentsIn(history).filter(({ source }) => source.kind === 'path');
    const hidden = await planner.privacy.files.attachmentsIn(history);
    await scans.scan(
      early.filter(({ id }) => !hidden.has(id)),
      () => false,
      abort.signal,
    );
  }

  let wanted: Attachment[] = [];
  try {
    await load((entry) => {
      if (entry.kind !== 'message' || opening.length === OPENING_MESSAGES) return;
      if (opening.push(entry) === OPENING_MESSAGES) scanOpening().catch(() => undefined);
    });
    if (early.length > 0) wanted = attachmentsIn(transcript.history);
  } finally {
    // It may have been left out since, or be on another branch.
    if (!early.every(({ id }) => wanted.some((each) => each.id === id))) abort.abort();
  }
  if (opening.length < OPENING_MESSAGES) return;
  // The meter needs these last of all, and this thread would otherwise wait for the worker first.
  Promise.all([ledger.today(), ledger.read(opening[0]!.at)]).catch(() => undefined);
}

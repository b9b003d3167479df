import type { ChatSession } from '../core';
import {
  describeCoverage,
  isUnfinished,
  textOf,
  translate,
  type ChatEvent,
  type Draft,
  type Entry,
  type Message,
  type Meter,
} from '../core/common';
import { EXIT } from './exit-codes';
import { describeCompression, describeMeter, describeNotice } from './notices';
import { printPatch } from './patch';
import { ProgressLine } from './progress';
import { print, startLine, tell } from './terminal';

/**
 * Sends a draft and prints the answer. A terminal sees it stream. A pipe or a file cannot take back an
 * attempt that is retried, so it gets the last attempt alone, once that is known.
 */
export async function answer(session: ChatSession, draft: Draft, saved: boolean): Promise<number> {
  const earlier = session.entries().length;
  const lastReply = () =>
    session
      .entries()
      .slice(earlier)
      .findLast(
        (entry): entry is Message =>
          entry.kind === 'message' && entry.role === 'model' && textOf(entry.parts) !== '',
      );
  const progress = new ProgressLine();
  let meter: Meter | undefined;
  let streamed = false;

  function follow(event: ChatEvent): void {
    if (event.kind === 'activity') progress.show(event.activity);
    if (event.kind === 'notice') tell(describeNotice(event.notice, saved));
    if (event.kind === 'compressed') tell(describeCompression(event.report));
    if (event.kind === 'meter') meter = event.meter;
    if (event.kind === 'delta' && !event.thinking && process.stdout.isTTY) {
      // A CRLF may be split between two pieces, and half of one would be shown as an escape.
      print(event.text.replace(/\r$/, ''));
      streamed = true;
    }
    if (event.kind === 'streamEnd' && streamed) {
      streamed = false;
      startLine();
      const reply = lastReply();
      if (reply && isUnfinished(reply)) tell('[The reply above is unfinished.]');
    }
  }

  session.subscribe(follow);
  stopOnSignals(session);
  const result = await session.send(draft);

  const reply = lastReply();
  const proposal = session
    .entries()
    .slice(earlier)
    .find((entry) => entry.kind === 'proposal');
  // A pipe gets the patch alone, since git would also apply any diff in the reply's words.
  if (reply && !process.stdout.isTTY) {
    if (proposal) tell(textOf(reply.parts).trimEnd());
    else print(textOf(reply.parts).replace(/(?<!\n)$/, '\n'));
  }
  const lacksEdits = proposal && !(await printPatch(proposal, session));
  if (reply?.reply?.coverage) tell(`Read ${translate(describeCoverage(reply.reply.coverage))}.`);
  switch (result.kind) {
    case 'answered':
      if (meter) tell(describeMeter(meter, session.entries().findLast(isReply)?.reply));
      return lacksEdits || result.lacksEdits || (reply && leftPartsUnread(session, reply))
        ? EXIT.failed
        : EXIT.finished;
    case 'stopped':
      tell(reply && saved ? 'Stopped. The partial reply is saved in the chat.' : 'Stopped.');
      return EXIT.interrupted;
    case 'refused':
      tell(describeNotice(result.notice, saved));
      return EXIT.failed;
    case 'failed':
      if (reply && !process.stdout.isTTY) tell('The reply that was printed is unfinished.');
      return EXIT.failed;
  }
}

function isReply(entry: Entry): entry is Message {
  return entry.kind === 'message' && entry.role === 'model';
}

/** The first signal stops the send, which keeps what has arrived. A second does not wait for that. */
function stopOnSignals(session: ChatSession): void {
  let stopping = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (stopping) process.exit(EXIT.interrupted);
      stopping = true;
      session.stop();
    });
  }
  // A terminal that is closed sends this, and its shell sends it again.
  process.on('SIGHUP', () => session.stop());
}

/** An answer from a complete reading with gaps in it is not the job that was asked for. */
function leftPartsUnread(session: ChatSession, { reply }: Message): boolean {
  const sources = new Set(reply?.coverage?.readings);
  return session
    .entries()
    .some((entry) => entry.kind === 'digest' && sources.has(entry.id) && entry.unread?.length);
}

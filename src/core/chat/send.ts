import * as l10n from '@vscode/l10n';
import { CannotFit } from '../context/cannot-fit';
import { isPaste } from '../context/plan-input';
import { billableSizeOf } from '../request/call';
import { describeFailure } from '../request/messages';
import { branchWith, marksOf } from '../transcript/branching';
import { readHistory, type History } from '../transcript/history';
import {
  toServerTokens,
  type RawAction,
  type Confirmation,
  type LinkedEntry,
  type RawSendResult,
} from '../types';
import type { Allowance } from '../usage/allowance';
import { LeewayError, phrase, untilAborted } from '../util';
import { noticeOfError } from './chat-notices';
import type { ChatParts } from './chat-parts';
import type { ChatInput } from './chat-planner';
import { checkAttachments } from './check-attachments';
import type { Outgoing } from './outgoing';
import { tokensAfterStep } from './tool-steps';
import { Turn } from './turn';

/**
 * One send, from the draft to the answer. It rejects if nothing was saved. Once the question is saved, whatever
 * happens ends in an answer or in a notice among the chat's items.
 */
export async function sendQuestion(
  outgoing: Outgoing,
  chat: ChatParts,
  signal: AbortSignal,
): Promise<RawSendResult> {
  const { transcript, events, notices, planner, clock, log, settings } = chat;

  // 1. Read the attachments and count the question.
  const { history, entries, parent, scanned } = await prepareEntries(outgoing, chat, signal);
  const input = await untilAborted(
    planner.readInput(history, (id) => !scanned.includes(id), signal),
    signal,
  );

  // 2. Price the send, and ask if it costs much. Nothing leaves the machine before this.
  const signedIn = await chat.isSignedIn();
  const allowance = chat.startAllowance();
  if (signedIn) await confirmSend(input, allowance, chat, signal);

  // 3. Save the question.
  await transcript.append(entries, parent);
  if (outgoing.clearsDraft) events.emit({ kind: 'accepted' });

  // 4. Get the answer.
  let result: RawSendResult;
  try {
    const facts = { model: settings().model, retries: 0, now: clock.now(), audience: {} };
    result = signedIn
      ? await new Turn(input, allowance, chat, signal).run()
      : { kind: 'failed', notice: describeFailure({ kind: 'signedOut', message: '' }, facts) };
  } catch (error) {
    if (signal.aborted) return { kind: 'stopped' };
    const notice = noticeOfError(error, log);
    const retry: RawAction[] = error instanceof CannotFit ? [] : [{ kind: 'retry' }];
    result = { kind: 'failed', notice: { ...notice, actions: [...retry, ...(notice.actions ?? [])] } };
  }
  if (result.kind === 'failed') await notices.tell(result.notice);
  return result;
}

/** The entries that put the question in the chat, the history that they give, and the attachments just read. */
async function prepareEntries(
  outgoing: Outgoing,
  { transcript, events, scans, planner, host, worker }: ChatParts,
  signal: AbortSignal,
): Promise<{ history: History; entries: LinkedEntry[]; parent?: string | null; scanned: string[] }> {
  const { history } = transcript;
  if (outgoing.kind === 'again') {
    // A question that was left out, as a blocked one is, comes back with its attachments.
    const { question } = outgoing;
    const entries = history.marks.get(question.id) === 'leftOut' ? marksOf(question, 'none') : [];
    return { history: readHistory(entries, history), entries, scanned: [] };
  }

  const { draft, replacing } = outgoing;
  if (!draft.text.trim()) throw new LeewayError(phrase('Type a question first.'));
  if (draft.attachments.length > 0) events.show({ kind: 'working', label: l10n.t('Reading attachments') });
  const found = await scans.scan(draft.attachments, () => true, signal);
  const confirm = (question: Confirmation) => untilAborted(host.confirm(question, signal), signal);
  // Another version of a question keeps an attachment that has been deleted or renamed since.
  const lost = replacing?.original.attachments?.filter(({ id }) => found.errors.has(id)) ?? [];
  const readable = draft.attachments.filter((attachment) => !lost.includes(attachment));
  const checked = [...lost, ...(await checkAttachments(readable, found, history, confirm, worker))];
  const attachments = await Promise.all(checked.map((each) => planner.privacy.files.withOrigins(each)));
  // An imported question may carry media in itself.
  const media = replacing?.original.parts.filter(({ inlineData }) => inlineData);
  const { lineage } = transcript;
  const before = replacing && readHistory(lineage.slice(0, lineage.indexOf(replacing.original)));
  // "This file" in another version of a question is the one that was open then.
  const asking = planner.questionOf({ ...draft, attachments }, media, before, replacing?.original.view);
  const question = await untilAborted(asking, signal);
  const scanned = [...found.scans.keys()];
  if (!replacing) return { history: readHistory([question], history), entries: [question], scanned };
  const isGone = (id: string) => found.errors.has(id) || !(history.attachments.has(id) || isPaste({ id }));
  return {
    ...branchWith({ ...question, detached: replacing.original.detached }, replacing, transcript, isGone),
    parent: transcript.parentOf(replacing.original.id),
    scanned,
  };
}

/** Asks if the send could pass a spending limit. A yes holds only for the model that was priced. */
async function confirmSend(
  input: ChatInput,
  allowance: Allowance,
  chat: ChatParts,
  signal: AbortSignal,
): Promise<void> {
  const { planner, meter, settings } = chat;
  const chosen = settings().model;
  const plan = await untilAborted(planner.plan(input, { estimates: true }), signal);
  const { limits } = plan.state;
  if (!plan.state.obstacle) {
    const size = billableSizeOf(toServerTokens(plan.plannedTokens, limits), limits);
    const offersTools = plan.state.offersTools || plan.plannedTokens < plan.before.stable;
    const nextTokens = offersTools ? tokensAfterStep(size.tokens, plan.state) : undefined;
    await allowance.approve(size, { usualUsd: await meter.costOf(plan), nextTokens }, signal);
  }
  if (settings().model !== chosen) {
    allowance.revoke();
    return confirmSend(input, allowance, chat, signal);
  }
}

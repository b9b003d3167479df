import * as l10n from '@vscode/l10n';
import { pasteId } from '../context/plan-input';
import { describePlan } from '../context/plan-notices';
import { ReadEverythingJob } from '../jobs/read-everything';
import { readingTaskOf } from '../jobs/reading-requests';
import type { ModelPort } from '../ports';
import { expectedTokens, type Fitted } from '../request/call';
import { withoutRefused } from '../request/refusals';
import { translateNotice, type Draft, type NextRequest, type Notice } from '../types';
import { formatCount, LeewayError } from '../util';
import type { ChatParts } from './chat-parts';

/** What sending the draft would send first. Nothing is stored, and no model is asked. */
export async function previewRequest(
  draft: Draft,
  {
    planner,
    catalogue,
    jobSources,
    worker,
  }: Pick<ChatParts, 'planner' | 'catalogue' | 'jobSources' | 'worker'>,
  port: Pick<ModelPort, 'bodyOf'>,
): Promise<NextRequest> {
  const text = draft.text.trim() ? draft.text : l10n.t('(your next message)');
  const input = await planner.readInput(await planner.withDraft({ ...draft, text }), () => true);
  for (const { id } of draft.attachments)
    if (input.errors.has(id)) throw new LeewayError(input.errors.get(id)!);
  const state = await planner.inspect(input);
  const { limits } = state;
  const notices: Notice[] = [];
  const differs = (how: string) => notices.push({ level: 'info', text: how });
  const preview = (fitted: Fitted): NextRequest => {
    const { model } = limits;
    const adapted = withoutRefused(fitted, model, limits.refusals, true);
    notices.push(...adapted.notices.map(({ notice }) => translateNotice(notice)));
    return {
      model,
      tokens: expectedTokens(fitted, limits),
      body: port.bodyOf({ ...adapted.fitted.request, model }),
      notices,
    };
  };

  const secret = draft.attachments.find(
    ({ id, allowSecret }) => input.scans.get(id)?.looksSecret && !allowSecret,
  );
  if (secret)
    differs(l10n.t('{0} looks like a secret. Sending asks first, and then sends it unmasked.', secret.label));

  const task = readingTaskOf(state);
  const reading = task && new ReadEverythingJob(task, jobSources, worker);
  if (reading?.remaining) {
    const remaining = formatCount(reading.remaining);
    differs(
      l10n.t('This is the next part of a complete reading; {0} tokens are still to be read.', remaining),
    );
    return preview(await reading.fit(limits));
  }
  if (reading) differs(l10n.t('Sending would add the findings of the complete reading to this request.'));

  const plan = await planner.plan(input, {}, limits);
  // The draft gets a new id when it is sent, so an index of its bulk would never be used again.
  await worker.release([pasteId(state.question)]);
  if (plan.missingSummary)
    differs(
      l10n.t(
        'Sending would first try to summarise the older messages. This is the request without that summary.',
      ),
    );
  const told = describePlan(plan, await catalogue.audience()).notices;
  notices.unshift(
    ...told.flatMap(({ notice, cause = '' }) =>
      input.history.causes.has(cause) ? [] : translateNotice(notice),
    ),
  );
  return preview(plan);
}

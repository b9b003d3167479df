import * as l10n from '@vscode/l10n';
import { accountOf } from '../context/account';
import { plan } from '../context/planner';
import { pasteId } from '../context/subject';
import { expectedTokens } from '../request/courier';
import type { Draft, NextRequest, Notice } from '../types';
import { formatCount, LeewayError } from '../util';
import type { Workroom } from './workroom';

/** What sending the draft would send first. Nothing is stored, and no model is asked. */
export async function nextRequest(workroom: Workroom, draft: Draft): Promise<NextRequest> {
  const { accountant, gateway, library, model: port, settings } = workroom.services;
  const { signal } = new AbortController();
  const text = draft.text.trim() ? draft.text : l10n.t('(your next message)');
  const history = await workroom.withDraft({ ...draft, text });
  const matter = await workroom.matterOf(history, () => true);
  for (const { id } of draft.attachments)
    if (matter.errors.has(id)) throw new LeewayError(matter.errors.get(id));
  const secret = draft.attachments.find(
    ({ id, allowSecret }) => matter.scans.get(id)?.looksSecret && !allowSecret,
  );

  const { thinkingLevel } = settings();
  const model = await accountant.nextModel();
  const limits = await accountant.limits(model);
  const notices: Notice[] = [];
  const differs = (how: string) => notices.push({ level: 'info', text: how });
  if (secret)
    differs(l10n.t('{0} looks like a secret. Sending asks first, and then sends it unmasked.', secret.label));

  const reading = workroom.readingFor(await workroom.surveyOf(matter));
  if (reading?.remaining) {
    const part = await reading.fit(limits);
    differs(
      l10n.t(
        'This is the next part of a complete reading; {0} tokens are still to be read.',
        formatCount(reading.remaining),
      ),
    );
    return {
      model,
      tokens: expectedTokens(part, limits),
      body: port.bodyOf({ ...part.request, model }),
      notices,
    };
  }

  if (reading) differs(l10n.t('Sending would add the findings of the complete reading to this request.'));

  const planned = await plan(await workroom.subjectOf(matter, limits), limits, workroom.desk, {
    signal,
    summarise: (need, urgent) => {
      const summary = workroom.summaries.stored(need);
      if (!summary && !urgent)
        differs(
          l10n.t(
            'Sending would first try to summarise the older messages. This is the request without that summary.',
          ),
        );
      return Promise.resolve({ summary });
    },
  });
  // The draft gets a new id when it is sent, so an index of its bulk would never be used again.
  await library.release([pasteId(planned.survey.essentials.steps.question.message)]);
  const tellings = accountOf(planned, await gateway.audience()).tellings.filter(
    ({ cause }) => !history.causes.has(cause ?? ''),
  );
  return {
    model,
    tokens: expectedTokens(planned, limits),
    body: port.bodyOf({ ...planned.request, model, thinking: thinkingLevel }),
    notices: [...tellings.map(({ notice }) => notice), ...notices],
  };
}

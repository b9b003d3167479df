import * as l10n from '@vscode/l10n';
import type { Attachment } from '../../types';
import { formatUsd, LeewayError } from '../../util';
import type { Workroom } from '../workroom';
import type { Spending } from './tool-steps';

/** Asks about a cost above the user's limits. Rejects with the reason if the answer is no. */
export async function clearCost(
  workroom: Workroom,
  costUsd: number | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { host, journal, services } = workroom;
  const { confirmAboveUsd, dailyCapUsd } = services.settings();
  if (costUsd !== undefined && costUsd > confirmAboveUsd && !journal.transcript.consented) {
    const text = l10n.t(
      'This would cost about {0}, above the {1} at which Leeway asks first.',
      formatUsd(costUsd),
      formatUsd(confirmAboveUsd),
    );
    const consent = await host.confirm({ kind: 'cost', text, costUsd }, signal);
    signal.throwIfAborted();
    if (consent === 'no')
      throw new LeewayError(
        l10n.t('Nothing was sent: the cost of about {0} was not confirmed.', formatUsd(costUsd)),
      );
    if (consent === 'always') await journal.transcript.append([{ kind: 'consent' }]);
  }
  const cleared = await services.accountant.clearDailyCap(
    costUsd,
    (question) => host.confirm(question, signal),
    signal,
  );
  signal.throwIfAborted();
  if (!cleared)
    throw new LeewayError(
      l10n.t('Nothing was sent: it would pass the daily cap of {0}.', formatUsd(dailyCapUsd)),
    );
}

/** Findings can be far longer than was estimated, so a complete reading asks again as it passes either limit. */
export async function clearOverrun(
  workroom: Workroom,
  spending: Spending,
  nextUsd: number,
  signal: AbortSignal,
): Promise<void> {
  const { host, journal, services } = workroom;
  const { costUsd = 0, allowedUsd } = spending;
  const refusal = () =>
    new LeewayError(
      l10n.t('The reading is paused after about {0}. Asking again goes on from there.', formatUsd(costUsd)),
    );
  if (costUsd > allowedUsd) {
    const text = l10n.t(
      'The reading has cost about {0}, more than expected. Going on may cost as much again.',
      formatUsd(costUsd),
    );
    const consent = await host.confirm({ kind: 'cost', text, costUsd }, signal);
    if (consent === 'no') throw refusal();
    if (consent === 'always') await journal.transcript.append([{ kind: 'consent' }]);
    spending.allowedUsd = consent === 'always' ? Infinity : 2 * costUsd;
  }
  if (
    !(await services.accountant.clearDailyCap(nextUsd, (question) => host.confirm(question, signal), signal))
  )
    throw refusal();
}

/** Reads a draft's attachments and asks about those that look like secrets. Rejects if one cannot or may not be sent. */
export async function clearAttachments(
  workroom: Workroom,
  draft: Attachment[],
  signal: AbortSignal,
): Promise<Attachment[]> {
  const { scans, errors } = await workroom.shelf.scan(draft, () => true, signal);
  const known = workroom.journal.transcript.history.attachments;
  const cleared = new Map<string, Attachment>();
  for (const attachment of draft) {
    const { id, label } = attachment;
    const scan = scans.get(id);
    if (!scan) throw new LeewayError(errors.get(id));
    if (scan.files === 0) {
      const reasons = [...new Set(scan.skipped.map(({ reason }) => reason))].slice(0, 5).join('; ');
      throw new LeewayError(
        reasons
          ? l10n.t('{0} has no file that can be sent. Skipped: {1}', label, reasons)
          : l10n.t('{0} has no files.', label),
      );
    }
    if (scan.looksSecret && !attachment.allowSecret && !known.get(id)?.attachment.allowSecret) {
      const text = l10n.t(
        '{0} looks like a secret. It would be sent as it is, and stored with this chat.',
        label,
      );
      const consent = await workroom.host.confirm({ kind: 'secret', text, label }, signal);
      signal.throwIfAborted();
      if (consent === 'no')
        throw new LeewayError(
          l10n.t('Nothing was sent: {0} looks like a secret, and sending it was not confirmed.', label),
        );
    }
    if (scan.looksSecret) cleared.set(id, { ...attachment, allowSecret: true });
    else
      cleared.set(id, scan.masked.length > 0 ? await withoutCredentials(workroom, attachment) : attachment);
  }
  return [...cleared.values()];
}

/** A selection, a diff or a dropped file is stored in the chat itself, so it is stored as the model gets it. */
async function withoutCredentials({ services }: Workroom, attachment: Attachment): Promise<Attachment> {
  const { source } = attachment;
  if (source.kind === 'path') return attachment;
  const text = await services.library.maskedText(attachment);
  return {
    ...attachment,
    source: source.kind === 'text' ? { ...source, text } : { kind: 'text', name: source.name, text },
  };
}

import * as l10n from '@vscode/l10n';
import type { FileStore } from '../ports';
import type { History } from '../transcript/history';
import type { Confirmation, Consent, Attachment } from '../types';
import { LeewayError, translate } from '../util';
import type { Scans } from './attachment-scans';

/** Checks a draft's scanned attachments, and asks about those that look like secrets. Rejects if one cannot or may not be sent. */
export async function checkAttachments(
  draft: Attachment[],
  { scans, errors }: Scans,
  history: History,
  confirm: (question: Confirmation) => Promise<Consent>,
  files: FileStore,
): Promise<Attachment[]> {
  const checked = new Map<string, Attachment>();
  for (const attachment of draft) {
    const { id, label } = attachment;
    const scan = scans.get(id);
    if (!scan) throw new LeewayError(errors.get(id)!);
    if (scan.files === 0) {
      const reasons = [...new Set(scan.skipped.map(({ reason }) => translate(reason)))]
        .slice(0, 5)
        .join('; ');
      throw new LeewayError(
        reasons
          ? l10n.t('{0} has no file that can be sent. Skipped: {1}', label, reasons)
          : l10n.t('{0} has no files.', label),
      );
    }
    if (scan.looksSecret && !attachment.allowSecret && !history.attachments.get(id)?.attachment.allowSecret) {
      const text = l10n.t(
        '{0} looks like a secret. It would be sent as it is, and stored wherever the chat is saved.',
        label,
      );
      if ((await confirm({ kind: 'secret', text, label })) === 'no')
        throw new LeewayError(
          l10n.t('Nothing was sent: {0} looks like a secret, and sending it was not confirmed.', label),
        );
    }
    if (scan.looksSecret) checked.set(id, { ...attachment, allowSecret: true });
    else checked.set(id, scan.masked.length > 0 ? await withoutCredentials(attachment, files) : attachment);
  }
  return [...checked.values()];
}

/** A selection, a diff or a dropped file is stored in the chat itself, so it is stored as the model gets it. */
async function withoutCredentials(attachment: Attachment, files: FileStore): Promise<Attachment> {
  const { source } = attachment;
  if (source.kind === 'path') return attachment;
  const text = await files.maskedText(attachment);
  return {
    ...attachment,
    source: source.kind === 'text' ? { ...source, text } : { kind: 'text', name: source.name, text },
  };
}

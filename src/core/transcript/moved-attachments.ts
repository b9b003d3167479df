import type { Host } from '../ports';
import type { Reading } from '../types';
import { attachmentOf } from './attachment-names';
import { withoutFiles, type History } from './history';

/**
 * Follows the attachments that the user has renamed. Each keeps its id, and with that its pin. What was sent under
 * its old name is dropped, so it is read again under the new one.
 */
export function withMovedAttachments(history: History, host: Pick<Host, 'movedTo'>): History {
  let result = history;
  for (const [id, { attachment, question }] of history.attachments) {
    const moved = attachment.source.kind === 'path' && host.movedTo?.(attachment.source.path);
    if (!moved) continue;
    const source = { ...attachment.source, ...moved };
    const others = [...result.attachments].flatMap(([other, known]) =>
      other === id ? [] : known.attachment,
    );
    const { label } = attachmentOf(source, others);
    const origins = attachment.origins?.map(() => moved.path);
    const oldPaths = (readings: Reading[]) =>
      readings
        .flatMap(({ excerpts }) => excerpts)
        .flatMap(({ attachment: from, path }) =>
          from === id && !`${path}/`.startsWith(`${label}/`) && !path.startsWith(`${label} `) ? path : [],
        );
    const chain = result.whole.get(id) ?? [];
    result = {
      ...result,
      attachments: new Map(result.attachments).set(id, {
        attachment: { ...attachment, source, label, origins },
        question,
      }),
      whole: new Map(result.whole).set(id, [...withoutFiles(chain, oldPaths(chain))]),
      focus: oldPaths(result.focus).length > 0 ? [] : result.focus,
    };
  }
  return result;
}

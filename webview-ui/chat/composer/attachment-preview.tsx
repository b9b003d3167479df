import * as l10n from '@vscode/l10n';
import { useEffect, useState } from 'preact/hooks';
import type { Preview } from '../../../src/protocol/chat';
import { post, useUpdate } from '../host';

/** What was pasted, selected or gathered is in no file that the user could open. */
export function AttachmentPreview({ id }: { id: string }) {
  const [preview, setPreview] = useState<Preview>();
  useUpdate('preview', (update) => update.id === id && setPreview(update.preview));
  useEffect(() => post({ kind: 'preview', id }), [id]);
  if (!preview) return null;
  return preview.kind === 'image' ? (
    <img class="preview" src={preview.address} alt={l10n.t('The attached image')} />
  ) : (
    <pre class="preview" tabIndex={0}>
      {preview.start}
    </pre>
  );
}

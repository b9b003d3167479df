import * as l10n from '@vscode/l10n';
import { useState } from 'preact/hooks';
import type { CheckpointItem } from '../../../src/core/common';
import { Icon } from '../../shared/icon';
import { Fold } from '../fold';
import { post } from '../host';
import { Markdown } from '../markdown/markdown';
import { describeReport } from '../wording';
import type { MessageProps } from './message-parts';
import { openEditors, TextEditor } from './text-editor';

function Summary({ item, summary, busy }: MessageProps<CheckpointItem> & { summary: string }) {
  // The editor is open for one version of the item, so it closes when the saved summary comes back.
  const [edited, setEdited] = useState(openEditors.has(item.id) ? item : undefined);
  const close = () => setEdited(undefined);
  if (edited?.summary === summary && item.state === 'active')
    return (
      <TextEditor
        label={l10n.t('Summary')}
        initial={summary}
        submitLabel={l10n.t('Save')}
        id={item.id}
        isQuestion={false}
        busy={busy}
        onSubmit={(text) =>
          text.trim() === summary.trim() ? close() : post({ kind: 'editSummary', id: item.id, text })
        }
        onCancel={close}
      />
    );
  return (
    <>
      <Markdown text={summary} />
      {item.state === 'active' && (
        <button class="link" disabled={busy} onClick={() => setEdited(item)}>
          <Icon name="edit" />
          {l10n.t('Edit Summary')}
        </button>
      )}
    </>
  );
}

function headingOf({ state, automatic }: CheckpointItem): string {
  if (state === 'undone') return l10n.t('Compression undone');
  return automatic ? l10n.t('Compressed automatically') : l10n.t('Compressed');
}

export function Checkpoint({ item, busy }: MessageProps<CheckpointItem>) {
  return (
    <div class={`checkpoint ${item.state}`} role="group" aria-label={l10n.t('Checkpoint')}>
      <p class="divider muted">
        <Icon name="fold" />
        {headingOf(item)}
      </p>
      <p class="figures">
        <span>{describeReport(item.report)}</span>
        {item.state === 'active' && (
          <button class="link" disabled={busy} onClick={() => post({ kind: 'command', command: 'undo' })}>
            {l10n.t('Undo')}
          </button>
        )}
        {item.canRedo && (
          <button class="link" disabled={busy} onClick={() => post({ kind: 'command', command: 'redo' })}>
            {l10n.t('Redo')}
          </button>
        )}
      </p>
      {item.recalls && item.state === 'active' && (
        <p class="figures muted">{l10n.t('Each question may add old passages that bear on it.')}</p>
      )}
      {item.summary !== undefined && (
        <Fold label={l10n.t('Summary')}>
          <Summary item={item} summary={item.summary} busy={busy} />
        </Fold>
      )}
    </div>
  );
}

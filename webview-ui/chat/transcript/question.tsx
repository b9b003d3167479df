import * as l10n from '@vscode/l10n';
import { useState } from 'preact/hooks';
import { formatShort, shortName, type QuestionItem } from '../../../src/core/common';
import { Icon, IconButton } from '../../shared/icon';
import { post, useUpdate } from '../host';
import { MessageActions, type MessageProps, Omitted, Standing } from './message-parts';
import { openEditors, TextEditor } from './text-editor';

/** A question is shown as it was typed, but for code between fences, which needs its alignment. */
const FENCED = /^```.*\n([^]*?)\n```$\n?/m;

const MARK_ICONS = { none: 'attach', pinned: 'pinned', leftOut: 'eye-closed' };

function Versions({ item: { versions }, busy }: MessageProps<QuestionItem>) {
  if (!versions) return null;
  const { ids, index } = versions;
  const towards = (id: string | undefined) => ({
    disabled: busy || !id,
    onClick: () => id && post({ kind: 'switchVersion', id }),
  });
  return (
    <span class="versions">
      <IconButton icon="chevron-left" label={l10n.t('Previous Version')} {...towards(ids[index - 1])} />
      {index + 1}/{ids.length}
      <IconButton icon="chevron-right" label={l10n.t('Next Version')} {...towards(ids[index + 1])} />
    </span>
  );
}

function Attached({ item }: { item: QuestionItem }) {
  if (item.attachments.length === 0) return null;
  return (
    <ul class="chips">
      {item.attachments.map(({ id: key, label, mark, tokens }) => (
        <li key={key} class={`chip ${mark}`} title={label}>
          <Icon name={MARK_ICONS[mark]} />
          <span class="name clipped">{shortName(label, item.attachments)}</span>
          {tokens !== undefined && <span class="muted">{formatShort(tokens)}</span>}
        </li>
      ))}
    </ul>
  );
}

export function Question({ item, busy }: MessageProps<QuestionItem>) {
  const { id } = item;
  const [editing, setEditing] = useState(openEditors.get(id));
  useUpdate('editing', (update) => update.id === id && setEditing(update.text));
  if (editing !== undefined)
    return (
      <div class="editing">
        <TextEditor
          label={l10n.t('Edit question')}
          initial={editing}
          submitLabel={l10n.t('Resend')}
          id={id}
          isQuestion
          busy={busy}
          onSubmit={(text) => post({ kind: 'resend', id, text })}
          onCancel={() => setEditing(undefined)}
        />
        <Attached item={item} />
      </div>
    );
  return (
    <article class={`message question ${item.mark}`} aria-label={l10n.t('You')}>
      <div class="bubble">
        <div class="said" dir="auto" tabIndex={item.text.length > 300 ? 0 : undefined}>
          {item.text
            .split(FENCED)
            .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}
        </div>
        <Omitted item={item} />
      </div>
      <Attached item={item} />
      <footer>
        <MessageActions item={item} busy={busy}>
          <IconButton
            icon="edit"
            label={l10n.t('Edit')}
            disabled={busy}
            onClick={() => post({ kind: 'edit', id })}
          />
        </MessageActions>
        <Standing item={item} />
        <Versions item={item} busy={busy} />
      </footer>
    </article>
  );
}

import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { formatCount, type AnswerItem, type QuestionItem } from '../../../src/core/common';
import { Icon, IconButton } from '../../shared/icon';
import { post } from '../host';
import { CopyButton, MarkButtons, Toolbar } from '../toolbar';

export interface MessageProps<Item> {
  item: Item & { omitted?: number };
  busy: boolean;
}

type AnyMessage = MessageProps<QuestionItem | AnswerItem>;

export function Badge({ icon, text, title }: { icon: string; text: string; title?: string }) {
  return (
    <span class="badge" title={title}>
      <Icon name={icon} />
      {text}
    </span>
  );
}

/** Says so when the next request will not simply carry a message as it is. */
export function Standing({ item }: Pick<AnyMessage, 'item'>) {
  if (item.mark === 'pinned')
    return <Badge icon="pinned" text={l10n.t('Pinned')} title={l10n.t('Always sent word for word.')} />;
  if (item.mark === 'leftOut')
    return <Badge icon="eye-closed" text={l10n.t('Left out')} title={l10n.t('Not sent to the model.')} />;
  if (item.standing === 'abridged')
    return <Badge icon="fold" text={l10n.t('Shortened')} title={l10n.t('Its start and end are sent.')} />;
  if (item.standing === 'kept') return null;
  const title = l10n.t('No longer sent word for word. The model can still look it up.');
  return <Badge icon="archive" text={l10n.t('Compressed')} title={title} />;
}

export function Omitted({ item: { id, omitted } }: Pick<AnyMessage, 'item'>) {
  if (!omitted) return null;
  return (
    <button class="link" onClick={() => post({ kind: 'openMessage', id })}>
      {l10n.t('Open in editor ({0} more characters)', formatCount(omitted))}
    </button>
  );
}

export function MessageActions({ item, busy, children }: AnyMessage & { children: ComponentChildren }) {
  const { id, mark } = item;
  return (
    <Toolbar label={l10n.t('Message actions')}>
      {children}
      <CopyButton label={l10n.t('Copy Text')} onClick={() => post({ kind: 'copyMessage', id })} />
      <MarkButtons id={id} mark={mark} disabled={busy} />
      <IconButton
        icon="repo-forked"
        label={l10n.t('Fork from Here')}
        disabled={busy}
        onClick={() => post({ kind: 'fork', id })}
      />
    </Toolbar>
  );
}

import * as l10n from '@vscode/l10n';
import { breakdownRows, formatCount, type ContextItem, type Meter } from '../../src/core/common';
import type { Live } from '../../src/protocol/dashboard';
import { Icon, IconButton } from '../shared/icon';
import { post } from './host';
import { Empty, keepPlace, Key, Section, useRows } from './parts';
import { plainLabel } from './plain-label';
import { formatShare } from './words';

export function Contents({ live: { meter, busy, folders } }: { live: Live }) {
  const [largest, footer] = useRows(meter?.largest ?? []);
  return (
    <Section id="contents" title={l10n.t('What fills the window')}>
      {meter && <Breakdown meter={meter} />}
      <h3>{l10n.t('Largest items')}</h3>
      {largest.length === 0 ? (
        <Empty icon="list-ordered">
          {l10n.t('The messages and attachments that take most room show here.')}
        </Empty>
      ) : (
        <ol class="occupants">
          {largest.map((contextItem) => (
            <ContextItemRow key={contextItem.id} contextItem={contextItem} busy={busy} folders={folders} />
          ))}
        </ol>
      )}
      {footer}
    </Section>
  );
}

function Breakdown({ meter }: { meter: Meter }) {
  const rows = breakdownRows(meter);
  return (
    <>
      <div class="stack" aria-hidden="true">
        {rows.map(
          ({ key, label, tokens }) =>
            tokens > 0 && <span key={key} class={key} title={label} style={{ flexGrow: tokens }} />,
        )}
      </div>
      <dl class="breakdown">
        {rows.map(({ key, label, tokens }) => (
          <div key={key} class={tokens === 0 ? 'muted' : undefined}>
            <dt>
              <Key tone={tokens === 0 ? 'unused' : key}>{label}</Key>
            </dt>
            <dd>{formatCount(tokens)}</dd>
            <dd class="share muted">{tokens > 0 && formatShare(tokens, meter.tokens)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function ContextItemRow({
  contextItem,
  busy,
  folders,
}: { contextItem: ContextItem } & Pick<Live, 'busy' | 'folders'>) {
  const { id, kind, tokens, pinned, item } = contextItem;
  const isFolder = folders.includes(id);
  const label = kind === 'message' ? plainLabel(contextItem.label) : contextItem.label;
  return (
    <li>
      <Icon name={kind === 'message' ? 'comment' : isFolder ? 'folder' : 'file'} />
      <span class="clip" title={label}>
        {isFolder ? (
          <button
            type="button"
            class="link"
            title={l10n.t('See and trim what is inside')}
            onClick={() => post({ kind: 'showFolder', id })}
          >
            {label}
          </button>
        ) : (
          label
        )}
      </span>
      <span>{formatCount(tokens)}</span>
      <span class="actions" role="group" aria-label={label}>
        <IconButton
          icon={pinned ? 'pinned' : 'pin'}
          label={l10n.t('Pin')}
          pressed={pinned}
          disabled={busy}
          onClick={() => post({ kind: 'mark', id, mark: pinned ? 'none' : 'pinned' })}
        />
        <IconButton
          icon="eye-closed"
          label={l10n.t('Leave Out')}
          disabled={busy}
          onClick={() => {
            keepPlace();
            post({ kind: 'mark', id, mark: 'leftOut' });
          }}
        />
        <IconButton icon="arrow-right" label={l10n.t('Go To')} onClick={() => post({ kind: 'goTo', item })} />
      </span>
    </li>
  );
}

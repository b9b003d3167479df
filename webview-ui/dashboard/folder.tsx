import * as l10n from '@vscode/l10n';
import { useLayoutEffect } from 'preact/hooks';
import {
  formatCount,
  formatShort,
  formatUsd,
  isLeftOut,
  type Meter,
  type TokenNode,
} from '../../src/core/common';
import type { FolderView } from '../../src/protocol/dashboard';
import { Icon, IconButton } from '../shared/icon';
import { post } from './host';
import { Empty, keepPlace, Section, useRows } from './parts';
import { Treemap } from './treemap';
import { formatShare } from './words';

function open(path: string): void {
  keepPlace();
  post({ kind: 'openPart', path });
}

/** What is inside an attached or counted folder. `view` is missing while its files are being counted. */
export function Folder({ view, meter }: { view?: FolderView; meter?: Meter }) {
  useLayoutEffect(() => document.getElementById('folder-heading')?.focus(), []);
  const close = (
    <IconButton icon="close" label={l10n.t('Close')} onClick={() => post({ kind: 'closeFolder' })} />
  );
  return (
    <Section
      id="folder"
      title={view ? l10n.t('Inside {0}', view.label) : l10n.t('Inside the folder')}
      tools={close}
    >
      {view ? (
        <>
          <div class="section-head">
            <Trail view={view} />
            <p class="muted" role="status">
              {view.leftOut && meter
                ? l10n.t(
                    '{0} tokens ticked. Next request: {1} · {2}',
                    formatCount(view.tokens),
                    formatShort(meter.tokens),
                    meter.tier === 'free' ? l10n.t('Free') : formatUsd(meter.costUsd),
                  )
                : l10n.t('{0} tokens', formatCount(view.tokens))}
            </p>
          </div>
          <div class="folder-parts">
            <Treemap folder={view.folder} leftOut={view.leftOut ?? []} onOpen={open} />
            <Parts key={view.folder.path} view={view} />
          </div>
        </>
      ) : (
        <Empty icon="loading">{l10n.t('Counting…')}</Empty>
      )}
    </Section>
  );
}

function Trail({ view: { label, folder } }: { view: FolderView }) {
  const steps = folder.path.split('/').filter(Boolean);
  return (
    <nav class="trail" aria-label={l10n.t('Folders')}>
      {[label, ...steps].map((name, depth) =>
        depth === steps.length ? (
          <strong class="clip">{name}</strong>
        ) : (
          <>
            <button type="button" class="link" onClick={() => open(steps.slice(0, depth).join('/'))}>
              {name}
            </button>
            <Icon name="chevron-right" />
          </>
        ),
      )}
    </nav>
  );
}

function Parts({ view: { folder, leftOut } }: { view: FolderView }) {
  const children = folder.children ?? [];
  const [shown, footer] = useRows(children, children.length + (folder.rest?.count ?? 0), 10);
  return (
    <div>
      <ul class="parts">
        {shown.map((node) => (
          <PartRow key={node.path} node={node} total={folder.tokens} leftOut={leftOut} />
        ))}
      </ul>
      {footer}
    </div>
  );
}

function PartRow({ node, total, leftOut }: { node: TokenNode; total: number; leftOut?: string[] }) {
  const { name, path, tokens, children } = node;
  const isOut = isLeftOut(path, leftOut ?? []);
  const isOwnChoice = leftOut?.includes(path);
  return (
    <li class={isOut ? 'muted' : undefined}>
      {leftOut && (
        <input
          type="checkbox"
          aria-label={l10n.t('Send {0}', name)}
          checked={!isOut}
          indeterminate={!isOut && leftOut.some((other) => isLeftOut(other, [path]))}
          disabled={isOut && !isOwnChoice}
          onChange={() => post({ kind: 'leavePartOut', path, isLeftOut: !isOut })}
        />
      )}
      <button type="button" class="link part" title={path} onClick={() => open(path)}>
        <Icon name={children ? 'folder' : 'file'} />
        <span class="clip">{name}</span>
      </button>
      <span class="sent muted">
        {isOwnChoice ? (
          <button
            type="button"
            class="link"
            onClick={() => {
              keepPlace();
              post({ kind: 'ignorePart', path });
            }}
          >
            {l10n.t('Add to .geminiignore')}
          </button>
        ) : (
          describeSent(node)
        )}
      </span>
      <span class="tokens">{formatShort(tokens)}</span>
      <span class="share muted">{formatShare(tokens, total)}</span>
    </li>
  );
}

/** What the last answer was given of it. */
function describeSent({ children, files, whole, partial }: TokenNode): string {
  if (whole + partial === 0) return '';
  if (whole === files) return l10n.t('sent whole');
  return children
    ? l10n.t('sent from {0} of {1} files', formatCount(whole + partial), formatCount(files))
    : l10n.t('sent in part');
}

import * as l10n from '@vscode/l10n';
import type { ComponentChild, ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatCount } from '../../src/core/common';
import { Icon } from '../shared/icon';

const ROWS_AT_A_TIME = 200;

/** What it hides is not drawn until it is opened, so a closed one costs nothing. */
export function Fold({ label, children }: { label: ComponentChild; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  const details = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (open) details.current?.scrollIntoView({ block: 'nearest' });
  }, [open]);
  return (
    <details ref={details} class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span>{label}</span>
      </summary>
      {open && <div class="folded">{children}</div>}
    </details>
  );
}

/** A list of any length, drawn a part at a time. */
export function Rows<Row>({ rows, draw }: { rows: Row[]; draw: (row: Row) => ComponentChild }) {
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  return (
    <ul class="rows" tabIndex={0}>
      {rows.slice(0, limit).map((row, index) => (
        <li key={index}>{draw(row)}</li>
      ))}
      {rows.length > limit && (
        <li>
          <button class="link" onClick={() => setLimit(limit * 2)}>
            {l10n.t('Show more ({0} left)', formatCount(rows.length - limit))}
          </button>
        </li>
      )}
    </ul>
  );
}

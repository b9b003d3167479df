import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { describeLevel, formatCount, type Level, type Report } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { post } from './host';
import { formatTime } from './words';

interface SectionProps {
  id: string;
  title: string;
  /** Shown beside the heading. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ id, title, tools, children }: SectionProps) {
  return (
    <section id={id} aria-labelledby={`${id}-heading`}>
      <div class="section-head">
        <h2 id={`${id}-heading`} tabIndex={-1}>
          {title}
        </h2>
        {tools && <div class="tools">{tools}</div>}
      </div>
      {children}
    </section>
  );
}

/** For a control that is about to go away, so that the keyboard does not lose its place in the page. */
export function keepPlace(): void {
  document.activeElement?.closest('section')?.querySelector('h2')?.focus({ preventScroll: true });
}

export function Empty({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <p class="empty muted">
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

/** A labelled figure, to stand in a `dl`. */
export function Figure({ label, value, note }: { label: string; value: string; note?: string }) {
  return (
    <div class="figure">
      <dt class="muted">{label}</dt>
      <dd class="value">{value}</dd>
      {note && <dd class="note muted">{note}</dd>}
    </div>
  );
}

/** `tone` is a class that sets the colour of a mark, here and in the chart that it explains. */
export function Key({ tone, children }: { tone: string; children: ComponentChildren }) {
  return (
    <span class="key">
      <span class={`swatch ${tone}`} />
      {children}
    </span>
  );
}

const LEVEL_ICONS = { ok: 'pass', info: 'info', warning: 'warning', critical: 'error' };

export function LevelLabel({ level }: { level: Level }) {
  return (
    <span class={`key level ${level}`}>
      <Icon name={LEVEL_ICONS[level]} />
      {describeLevel(level)}
    </span>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: [Value, string][];
  onChange: (value: Value) => void;
}

export function Choice<const Value extends string | number>(props: ChoiceProps<Value>) {
  const { label, value, options, onChange } = props;
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex]![0])}
    >
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

const FIRST_ROWS = 6;
const MORE_ROWS = 50;

/** The start of a long list, and what stands under it. `total` counts rows that the host did not send too. */
export function useRows<Row>(
  rows: Row[],
  total = rows.length,
  first = FIRST_ROWS,
): [Row[], ComponentChildren] {
  const [count, setCount] = useState(first);
  const shown = rows.slice(0, count);
  const more = shown.length < rows.length;
  const footer = total > first && (
    <p class="more">
      <button type="button" class="link" onClick={() => setCount(more ? count + MORE_ROWS : first)}>
        {more ? l10n.t('Show More') : l10n.t('Show Fewer')}
      </button>
      <span class="muted">{l10n.t('{0} of {1}', formatCount(shown.length), formatCount(total))}</span>
    </p>
  );
  return [shown, footer];
}

interface TableProps {
  label: string;
  columns: string[];
  /** The first cell of a row names it. */
  rows: ComponentChildren[][];
  total?: number;
}

export function Table({ label, columns, rows, total }: TableProps) {
  const [shown, footer] = useRows(rows, total);
  return (
    <>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map(([name, ...cells]) => (
            <tr>
              <th scope="row">{name}</th>
              {cells.map((cell, index) => (
                <td data-label={columns[index + 1]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {footer}
    </>
  );
}

/** The ledger keeps no text, so it cannot name a chat that was deleted or belongs to another workspace. */
export function ChatName({ chat, at, report }: { chat?: string; at?: number; report: Report }) {
  if (chat === undefined) return <span class="clip">{l10n.t('Other extensions')}</span>;
  const title = report.titles.find(([id]) => id === chat)?.[1];
  if (title === undefined)
    return (
      <span class="clip muted" title={l10n.t('It was deleted, or belongs to another workspace.')}>
        {at === undefined ? l10n.t('Unlisted chat') : l10n.t('Unlisted chat, {0}', formatTime(at))}
      </span>
    );
  return (
    <button type="button" class="link chat-name" title={title} onClick={() => post({ kind: 'goTo', chat })}>
      <span class="clip">{title}</span>
    </button>
  );
}

import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Mark } from '../../src/core/common';
import { IconButton } from '../shared/icon';
import { post } from './host';

const COPIED_MS = 1200;

/** One stop for Tab, with the arrow keys moving inside it, as in VS Code's own toolbars. */
export function Toolbar({ label, children }: { label: string; children: ComponentChildren }) {
  const bar = useRef<HTMLDivElement>(null);
  const buttons = () => [...(bar.current?.querySelectorAll<HTMLElement>('button:enabled') ?? [])];
  const rove = () => {
    const all = buttons();
    const stop = all.find((button) => button === document.activeElement) ?? all[0];
    for (const button of all) button.tabIndex = button === stop ? 0 : -1;
  };
  useLayoutEffect(rove);
  const move = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const all = buttons();
    all.at((all.findIndex((button) => button === event.target) + step) % all.length)?.focus();
    event.preventDefault();
    rove();
  };
  return (
    <div ref={bar} class="toolbar" role="toolbar" aria-label={label} onKeyDown={move}>
      {children}
    </div>
  );
}

export function CopyButton({ label, onClick }: { label: string; onClick: () => void }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), COPIED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = () => {
    onClick();
    setCopied(true);
  };
  return <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={copy} />;
}

/** For a message or an attachment. */
export function MarkButtons({ id, mark, disabled }: { id: string; mark: Mark; disabled: boolean }) {
  const toggle = (wanted: Mark) => ({
    pressed: mark === wanted,
    disabled,
    onClick: () => post({ kind: 'mark', id, mark: mark === wanted ? 'none' : wanted }),
  });
  return (
    <>
      <IconButton icon="pin" label={l10n.t('Pin')} {...toggle('pinned')} />
      <IconButton icon="eye-closed" label={l10n.t('Leave Out')} {...toggle('leftOut')} />
    </>
  );
}

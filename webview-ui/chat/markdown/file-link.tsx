import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { listen, post } from '../host';
import { type Reference, splitReferences } from './references';

const BATCH_MS = 50;

const found = new Set<string>();
const asking = new Set<string>();
const waiting = new Set<(askAgain: boolean) => void>();

listen((update) => {
  if (update.kind === 'snapshot') found.clear();
  // Accepting a proposal may have created a file that the reply names.
  if (update.kind === 'items' && update.page.changed.some(({ kind }) => kind === 'proposal'))
    for (const check of waiting) check(true);
  if (update.kind !== 'filesFound') return;
  for (const path of update.paths) found.add(path);
  for (const check of waiting) check(false);
});

function ask(path: string): void {
  if (asking.size === 0)
    setTimeout(() => {
      post({ kind: 'findFiles', paths: [...asking] });
      asking.clear();
    }, BATCH_MS);
  asking.add(path);
}

/** `console.log` looks like a file too, so text becomes a link only when the host has found the file. */
function useIsFile(path: string): boolean {
  const [, setFound] = useState<string>();
  useEffect(() => {
    const check = (askAgain: boolean) => (found.has(path) ? setFound(path) : askAgain && ask(path));
    check(true);
    waiting.add(check);
    return () => void waiting.delete(check);
  }, [path]);
  return found.has(path);
}

export function FileLink({ reference, children }: { reference: Reference; children: ComponentChildren }) {
  if (!useIsFile(reference.path)) return <>{children}</>;
  const open = () => post({ kind: 'openFile', ...reference });
  // With an address, VS Code itself would try to open it.
  return (
    <span
      class="file-link"
      role="link"
      tabIndex={0}
      title={l10n.t('Open {0}', reference.path)}
      onClick={open}
      onKeyDown={(event) => event.key === 'Enter' && open()}
    >
      {children}
    </span>
  );
}

/** Prose in which every file that exists is a link. */
export function Linked({ text: prose }: { text: string }) {
  return (
    <>
      {splitReferences(prose).map(({ text, reference }) =>
        reference ? <FileLink reference={reference}>{text}</FileLink> : text,
      )}
    </>
  );
}

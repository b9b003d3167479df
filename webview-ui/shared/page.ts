import './base.css';
import * as l10n from '@vscode/l10n';
import { type ComponentChild, render } from 'preact';

/** Loads the translations that the host put in the page, then draws it. Call `l10n.t` only while drawing. */
export function startPage(page: ComponentChild): void {
  const bundle = document.querySelector<HTMLMetaElement>('meta[name="l10n"]');
  const root = document.getElementById('root');
  if (!bundle || !root) throw new Error('The page was not loaded by mountPage.');
  l10n.config({ contents: bundle.content });
  render(page, root);
}

import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import * as l10n from '@vscode/l10n';

const KEY = 'leeway.translations';

/** Translates this bundle, and those that are loaded later, in this thread or in any that it starts. */
export function shareTranslations(contents: l10n.l10nJsonFormat): void {
  setEnvironmentData(KEY, contents);
  loadTranslations();
}

/** Each bundle has its own copy of the l10n library, so the entry point of each that has messages calls this. */
export function loadTranslations(): void {
  const contents = getEnvironmentData(KEY) as l10n.l10nJsonFormat | undefined;
  if (contents) l10n.config({ contents });
}

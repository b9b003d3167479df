import type { Token } from 'markdown-it';
import type { IntentOf } from '../../../src/protocol/chat';
import { splitReferences } from './references';

export function languageOf(info: string): string {
  return /[^\s:]+/.exec(info)?.[0] ?? '';
}

/** `earlier` are the reply's tokens before the block. Which of their words are files is for the host to find. */
export function applyIntent(code: string, info: string, earlier: Token[]): IntentOf<'applyCode'> {
  const prose = earlier.flatMap(({ type, content }) => (type === 'inline' ? content : []));
  const pieces = splitReferences([info.replace(':', ' '), ...prose].join('\n'));
  const paths = new Set(pieces.flatMap(({ reference }) => reference?.path ?? []));
  return { kind: 'applyCode', code, language: languageOf(info), paths: [...paths] };
}

const SHELLS = ['bash', 'sh', 'shell', 'zsh', 'console', 'powershell', 'pwsh', 'cmd'];

/** The command of a shell block. A terminal would run every line but the last, so there must be only one. */
export function commandOf(code: string, info: string): string | undefined {
  if (!SHELLS.includes(languageOf(info).toLowerCase())) return undefined;
  const [line, ...others] = code.split('\n').filter((each) => !/^\s*(#|$)/.test(each));
  return others.length === 0 ? line?.trim().replace(/^\$ /, '') : undefined;
}

import type { Token } from 'markdown-it';
import type { IntentOf } from '../../../src/protocol/chat';
import { splitReferences } from './references';

/** The few words between code that is quoted and its replacement, as in "change … to:" or "After:". */
const CONNECTIVE =
  /^(?=.{1,40}$)(?:.*\W)?(?:to|with|into|by|after|new|becomes|fixed)(?: (?:this|code))?\W*$/i;

/** One block that shows both versions, each under a comment of a word or few. */
const BEFORE_AND_AFTER =
  /^\s*(?:\/\/|#|--) *(?:before|old)\b.{0,30}\n([^]*?)\n *(?:\/\/|#|--) *(?:after|new)\b.{0,30}\n([^]*)$/i;

export function languageOf(info: string): string {
  return /[^\s:]+/.exec(info)?.[0] ?? '';
}

function isDiff(info: string): boolean {
  return ['diff', 'patch'].includes(languageOf(info));
}

function pathsIn(text: string): string[] {
  return splitReferences(text).flatMap(({ reference }) => reference?.path ?? []);
}

/** What Apply asks for. `earlier` are the reply's tokens before the block, which say where it goes. */
export function applyIntent(code: string, info: string, earlier: Token[]): IntentOf<'applyCode'> {
  const [first, second, third] = earlier
    .filter(({ type }) => type === 'inline' || type === 'fence')
    .reverse();
  const prose = first?.type === 'inline' ? first.content : '';
  const quote = prose && second?.type === 'fence' ? second.content.replace(/\n$/, '') : undefined;
  const replaces = quote !== undefined && CONNECTIVE.test(prose);

  const comment = /^\s*(?:\/\/|#|--|\/\*|<!--)(.*)/.exec(code)?.[1] ?? '';
  const named = isDiff(info) ? (/^\+\+\+ (?:b\/)?(.*)/m.exec(code)?.[1] ?? '') : comment;
  const leadUp = replaces && third?.type === 'inline' ? `${third.content} ${prose}` : prose;
  const paths = [...pathsIn(info.replace(':', ' ')), ...pathsIn(named), ...pathsIn(leadUp).reverse()];
  const names = Array.from(leadUp.matchAll(/`([\w$.]+)(?:\(\))?`/g), ([, name = '']) =>
    name.split('.'),
  ).flat();
  const place = { paths, names, creates: /\b(create|new file)\b/i.test(prose) };
  const [, before, after] = isDiff(info) ? [] : (BEFORE_AND_AFTER.exec(code) ?? []);
  if (before && after) {
    const quoted = { code: before.trimEnd(), isReplaced: true };
    return { kind: 'applyCode', code: after, isDiff: false, ...place, quoted };
  }
  // A first line that only names the file is not part of it.
  const isLabel =
    !isDiff(info) && pathsIn(comment)[0] === comment.replace(/^\s*(file(name|path)?:)?/i, '').trim();
  return {
    kind: 'applyCode',
    code: isLabel ? code.replace(/^\s*.*\n/, '') : code,
    isDiff: isDiff(info),
    ...place,
    ...(quote !== undefined && { quoted: { code: quote, isReplaced: replaces } }),
  };
}

/** Apply takes one file at a time, so a diff of several is shown as a block for each. */
export function blocksOf(code: string, info: string): string[] {
  if (!isDiff(info)) return [code];
  const heading = /^diff --git /m.test(code) ? /\n+(?=diff --git )/ : /\n+(?=--- .*\n\+\+\+ )/;
  return code.split(heading);
}

const SHELLS = ['bash', 'sh', 'shell', 'zsh', 'console', 'powershell', 'pwsh', 'cmd'];

/** The command of a shell block. A terminal would run every line but the last, so there must be only one. */
export function commandOf(code: string, info: string): string | undefined {
  if (!SHELLS.includes(languageOf(info).toLowerCase())) return undefined;
  const [line, ...others] = code.split('\n').filter((each) => !/^\s*(#|$)/.test(each));
  return others.length === 0 ? line?.trim().replace(/^\$ /, '') : undefined;
}

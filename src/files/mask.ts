import type { rules as presetRules } from '@secretlint/secretlint-rule-preset-recommend';
import { MASK } from '../core/util';
import { CREDENTIAL_STEMS } from './credential-names';
import { diffSections } from './diff-sections';
import type { Pause } from './pause';
import type { Range } from './range';
import { findAssignedSecrets } from './secret-assignments';
import { isSecretPath } from './secret-names';
import { HINTS, PHRASE_RULES, TOKEN_RULES, type OwnRule } from './secret-rules';
import { findKubernetesSecrets, findSecretColumns } from './secret-structures';
import { createRunSearch, createWordSearch } from './text-search';

type Rule = (typeof presetRules)[number];
type Source = Parameters<NonNullable<ReturnType<Rule['create']>['file']>>[0];

/** A long text is searched a block at a time. Blocks overlap by more than the longest secret. */
const BLOCK = 256 * 1024;
const OVERLAP = 20 * 1024;

const PHRASE_WORDS = PHRASE_RULES.flatMap(({ words }) => words);
const PHRASE = new RegExp(PHRASE_WORDS.join('|').replace(/[(.]/g, '\\$&'), 'y');
const placesIn = createWordSearch([...CREDENTIAL_STEMS, ...PHRASE_WORDS]);

const TOKEN_HINTS = [...Object.values(HINTS), ...TOKEN_RULES.map(({ hint }) => hint)];
const ANY_TOKEN = new RegExp(TOKEN_HINTS.map(({ source }) => source).join('|'));
const longRunsOf = createRunSearch(BLOCK + OVERLAP);

/** The rules want no letter before a token, but an escape ends in one, and Korean or Chinese needs no space. */
const GLUE = /(?:\\[nrt]|%[\dA-F]{2}|[^\0-\x7f])(?=[\w.-]{20})/g;

/** A name such as npm_config_user_agent or xoxb-your-token only begins as a token does. */
const PLAIN_NAME = /^[a-z]{1,15}(?:[_-][a-z]{1,15}){2,}$/;

/** Replaces each credential in a text, keeping every line where it was. */
export async function maskSecrets(
  text: string,
  name: string,
  pause: Pause,
): Promise<{ text: string; count: number }> {
  return replaceSecrets(text, await findSecrets(text, name, pause));
}

/** Where the credentials in a text are, in order and with no overlap. */
export async function findSecrets(text: string, name: string, pause: Pause): Promise<Range[]> {
  const found = diffSections(text)
    .filter(({ paths, start, end }) => start < end && paths.some(isSecretPath))
    .map(({ start, end }): Range => [start, end])
    .concat(findKubernetesSecrets(text), findSecretColumns(text, name));
  for (let offset = 0; offset < text.length; offset += BLOCK) {
    const block = text.slice(offset, offset + BLOCK + OVERLAP);
    for (const [start, end] of await findInBlock(block, name)) found.push([offset + start, offset + end]);
    await pause();
  }
  const merged: Range[] = [];
  for (const range of found.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && range[0] < last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  // What is masked already is no finding, so masking twice changes nothing.
  return merged.filter((range) => text.slice(...range).trimEnd() !== MASK);
}

/**
 * A stretch of a text, such as a selection, with those credentials masked that only the rest of the text shows up:
 * a value whose name was not selected, or the middle of a private key. The others are left to the usual masking.
 */
export async function partMaskedInContext(
  text: string,
  name: string,
  [from, to]: Range,
  pause: Pause,
): Promise<string> {
  const part = text.slice(from, to);
  const alone = await findSecrets(part, name, pause);
  const missed = (await findSecrets(text, name, pause))
    .map(([start, end]): Range => [Math.max(start, from) - from, Math.min(end, to) - from])
    .filter(([start, end]) => start < end && !alone.some((found) => found[0] <= start && end <= found[1]));
  return replaceSecrets(part, missed).text;
}

/** Puts the mask in place of each range, followed by the line feeds that the range held. */
export function replaceSecrets(text: string, ranges: Range[]): { text: string; count: number } {
  if (ranges.length === 0) return { text, count: 0 };
  const pieces = ranges.map(
    ([start, end], at) =>
      text.slice(ranges[at - 1]?.[1] ?? 0, start) + MASK + text.slice(start, end).replace(/[^\n]+/g, ''),
  );
  return { text: pieces.join('') + text.slice(ranges.at(-1)?.[1]), count: ranges.length };
}

async function findInBlock(text: string, name: string): Promise<Range[]> {
  const places = placesIn(text);
  const found = findAssignedSecrets(text, name, places);
  const phraseRules = phraseRulesFor(text, places);
  runOwnRules(phraseRules, text, found);
  const mayHoldKey = phraseRules.some(({ words }) => words.includes('PRIVATE KEY'));
  if (!mayHoldKey && !ANY_TOKEN.test(longRunsOf(text))) return found;
  const spaced = text.replace(GLUE, (glue) => ' '.repeat(glue.length));
  for (const form of new Set([text, spaced])) {
    runOwnRules(
      TOKEN_RULES.filter(({ hint }) => hint.test(form)),
      form,
      found,
    );
    await runPreset(form, name, found);
  }
  return found;
}

/** The phrase rules that have one of their words in the text. */
function phraseRulesFor(text: string, places: number[]): typeof PHRASE_RULES {
  const present = new Set<string>();
  for (const place of places) {
    PHRASE.lastIndex = place;
    if (PHRASE.test(text)) present.add(text.slice(place, PHRASE.lastIndex));
  }
  return PHRASE_RULES.filter(({ words }) => words.some((word) => present.has(word)));
}

function runOwnRules(rules: OwnRule[], text: string, found: Range[]): void {
  for (const { pattern, accepts } of rules) {
    for (const { 0: match, 1: secret = match, index } of text.matchAll(pattern)) {
      const end = index + match.length;
      if (accepts?.(secret) ?? true) found.push([end - secret.length, end]);
    }
  }
}

async function runPreset(text: string, name: string, found: Range[]): Promise<void> {
  for (const [id, hint] of Object.entries(HINTS)) {
    if (!hint.test(text)) continue;
    const preset = await import('@secretlint/secretlint-rule-preset-recommend');
    const rule = preset.rules.find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${id}`);
    if (!rule) throw new Error(`secretlint has no rule named ${id}`);
    await runRule(rule, text, name, found);
  }
}

/**
 * Runs a rule without secretlint's engine, which takes quadratic time in the number of findings and keeps a
 * profile of every call.
 */
async function runRule(rule: Rule, text: string, name: string, found: Range[]): Promise<void> {
  const handler = rule.create(
    {
      sharedOptions: {},
      createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
      ignore: () => {},
      report({ message, range }) {
        // Key ids are wanted from the same option, but this matches any twelve digits named "account".
        if (message.messageId === 'AWSAccountID') return;
        const secret = secretRange(text, range, message.data as object);
        if (!PLAIN_NAME.test(text.slice(...secret))) found.push(secret);
      },
    },
    { enableIDScanRule: true },
  );
  // The rules read nothing else of a source.
  await handler.file?.({ content: text, filePath: name } as Source);
}

/**
 * Some rules report a range that starts at the variable's name and ends inside the secret, so the value that
 * the message quotes is what counts. Of a URL only the user and password go, as the rest helps the reader.
 */
function secretRange(text: string, [from, to]: Readonly<Range>, quoted: object = {}): Range {
  const value = Object.values(quoted).find(
    (each): each is string => typeof each === 'string' && each.length === to - from,
  );
  const start = value ? text.indexOf(value, from) : from;
  const login = /^([\w:+]+:\/\/)([^/\s]+)@/.exec(text.slice(start, start + to - from));
  if (!login?.[1]) return [start, start + to - from];
  return [start + login[1].length, start + login[0].length - 1];
}

import { sum } from '../../core/util';
import { hashOfFields, isName, termOf, VARIABLE } from './fields';
import { SEVERITIES, type Severity } from './severity';

/** A field is a value, such as a user's name, once this many words have stood in it with all else the same. */
const LEAST_VALUES = 3;
/** A word that is a value in this many kinds, such as the name of a host, is one in every kind. */
const LEAST_KINDS_OF_VALUE = 3;
/** Lines that differ in several fields at once are one kind if there are this many of them. */
const LEAST_SCATTERED = 30;
/** However many fields are values, this share of a kind's words must stay fixed. */
const LEAST_FIXED_SHARE = 0.5;

/** The events whose words are all the same, so that they differ only in numbers and ids. */
export interface Wording {
  fields: Int32Array;
  severity: Severity;
  count: number;
  firstLine: number;
  lastLine: number;
  /** Of its first event. */
  message: string;
  example: string;
  lastMessage: string;
  /** It stands for many wordings, which were merged to bound the memory. */
  isMerged: boolean;
}

/** Wordings that differ only in values. */
export interface Kind {
  /** The fields that they share, and `VARIABLE` for the others. */
  pattern: Int32Array;
  severity: Severity;
  wordings: Wording[];
}

export const eventsOf = ({ wordings }: Kind): number => sum(wordings, ({ count }) => count);

export function kindsOf(wordings: Wording[]): Kind[] {
  let kinds = wordings.map((wording): Kind => ({
    pattern: wording.fields,
    severity: wording.severity,
    wordings: [wording],
  }));
  kinds = mergeScattered(mergeByOneField(kinds));
  kinds = mergeWhere(kinds, isName, LEAST_VALUES);
  // Merging on one field makes kinds alike in all but another.
  kinds = mergeByOneField(kinds);
  const values = new Set(
    [...valueWords(kinds)].flatMap(([word, count]) => (count >= LEAST_KINDS_OF_VALUE ? [word] : [])),
  );
  kinds = mergeWhere(kinds, (field) => values.has(field), 2);
  // What is left to differ in is how many numbers there are.
  const groups = groupBy(kinds, (kind) =>
    keyOf(
      kind.pattern.filter((field) => field !== VARIABLE),
      kind,
    ),
  );
  return groups.map((group) => merged(group, group[0]!.pattern));
}

/** For each word that stands in a field that varies, the number of kinds in which it does. */
export function valueWords(kinds: Kind[]): Map<number, number> {
  return countOwners(kinds, ({ pattern, wordings }) =>
    wordings.length < 2
      ? []
      : wordings.flatMap(({ fields }) => [...fields].filter((field) => !pattern.includes(field))),
  );
}

/** For each word, how many of the items have it. */
export function countOwners<T>(items: T[], wordsOf: (item: T) => Iterable<number>): Map<number, number> {
  const counts = new Map<number, number>();
  for (const item of items)
    for (const word of new Set(wordsOf(item))) counts.set(word, (counts.get(word) ?? 0) + 1);
  counts.delete(VARIABLE);
  return counts;
}

function mergeByOneField(given: Kind[]): Kind[] {
  return groupBy(given, ({ pattern, severity }) => `${severity} ${pattern.length}`).flatMap((sameLength) => {
    let kinds = sameLength;
    const hashes = new Map(kinds.map((kind) => [kind, hashOfFields(kind.pattern)]));
    const hashOf = (kind: Kind) => hashes.get(kind) ?? hashOfFields(kind.pattern);
    for (let place = sameLength[0]!.pattern.length - 1; place >= 0 && kinds.length > 1; place--) {
      const word = kinds[0]!.pattern[place];
      if (kinds.every(({ pattern }) => pattern[place] === word)) continue;
      const groups = groupBy(kinds, (kind) => (hashOf(kind) - termOf(kind.pattern[place]!, place)) | 0);
      kinds = groups.flatMap((group) => {
        if (group.length < 2) return group;
        const isValue =
          group.length >= LEAST_VALUES || group.some(({ pattern }) => pattern[place] === VARIABLE);
        const pattern = group[0]!.pattern.with(place, VARIABLE);
        return isValue && keepsEnough(pattern, group[0]!) ? [merged(group, pattern)] : group;
      });
    }
    return kinds;
  });
}

/** Where two fields vary at once and neither repeats, no two lines differ in only one. Their words are all rare. */
function mergeScattered(kinds: Kind[]): Kind[] {
  const owners = countOwners(kinds, ({ pattern }) => pattern);
  const rare = Math.max(3, kinds.length / 50);
  return mergeWhere(kinds, (field) => (owners.get(field) ?? 0) <= rare, LEAST_SCATTERED);
}

/** Merges each group of at least `least` kinds that are the same but for the fields that `isValue` accepts. */
function mergeWhere(kinds: Kind[], isValue: (field: number) => boolean, least: number): Kind[] {
  const patternOf = ({ pattern }: Kind) => pattern.map((field) => (isValue(field) ? VARIABLE : field));
  return groupBy(kinds, (kind) => keyOf(patternOf(kind), kind)).flatMap((group) => {
    if (group.length < least) return group;
    const shared = group[0]!.pattern.map((field, place) =>
      group.every(({ pattern }) => pattern[place] === field) ? field : VARIABLE,
    );
    return keepsEnough(shared, group[0]!) ? [merged(group, shared)] : group;
  });
}

function keepsEnough(pattern: Int32Array, { wordings }: Kind): boolean {
  const wordsIn = (fields: Int32Array) => fields.filter((field) => field !== VARIABLE).length;
  return wordsIn(pattern) >= Math.max(2, wordsIn(wordings[0]!.fields) * LEAST_FIXED_SHARE);
}

function merged(group: Kind[], pattern: Int32Array): Kind {
  return { pattern, severity: group[0]!.severity, wordings: group.flatMap(({ wordings }) => wordings) };
}

function keyOf(pattern: Int32Array, { severity }: Kind): string {
  return `${SEVERITIES.indexOf(severity)} ${pattern.join()}`;
}

function groupBy<T>(items: T[], keyOf: (item: T) => string | number): T[][] {
  const groups = new Map<string | number, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

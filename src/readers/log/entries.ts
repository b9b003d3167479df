import { formatCount, sum } from '../../core/util';
import { shortened } from '../strings';
import { CODES, fieldTexts, VARIABLE } from './fields';
import { countOwners, valueWords, type Kind, type Wording } from './kinds';
import { SEVERITIES } from './severity';
import { MONTHS, timeIn, WEEKDAYS } from './time';
import { summaryOf } from './wordings';

/** Beyond this many, the wordings of a kind differ in names and not in meaning, and only rare ones are shown. */
const MAX_WORDINGS_SHOWN = 10;
const RARE = 10;
/** A word that varies in more kinds than this, such as a host's name, is no reason for another example. */
const MAX_KINDS_OF_WORD = 6;
const LISTED_FIELDS = 3;
const LISTED_VALUES = 5;
/** No picture of a log is true without the events that make up most of it. */
const COMMONEST = 10;
const SHORT_LENGTH = { severe: 160, other: 60 };
const HEADER_SHARE = 0.8;
const MAX_HEADER_COLUMNS = 12;
const CALENDAR_WORD = new RegExp(`^\\W?(?:${[...MONTHS, ...WEEKDAYS].join('|')})\\W?$`);

/** How much of an entry is shown. Each step gives up something, so that more kinds fit. */
export const DETAILS = ['full', 'noValues', 'noHeader', 'noTimes', 'noLines', 'short'] as const;
type Detail = (typeof DETAILS)[number];

/** A line of the digest: a kind of event, or one further wording of it. */
export interface Entry {
  kind: Kind;
  events: Wording;
  isKind: boolean;
  /** Those with the least are shortened and left out first. */
  priority: number;
}

/** The entries worth showing, the most important first. */
export function entriesOf(kinds: Kind[]): Entry[] {
  const owners = countOwners(kinds, ({ pattern }) => pattern);
  const varying = valueWords(kinds);
  const heads = kinds.map((kind) => ({ kind, events: summaryOf(kind) }));
  heads.sort((a, b) => b.events.count - a.events.count);
  return heads
    .flatMap(({ kind, events }, rank): Entry[] => {
      // Words that few other kinds have make a kind worth more than one that nearly repeats another.
      const novelty = sum([...new Set(kind.pattern)], (word) => 1 / (owners.get(word) ?? Infinity));
      const level = SEVERITIES.indexOf(kind.severity);
      const weight = kind.severity === 'fatal' ? 1000 : rank < COMMONEST ? 100 : 1 + level * level;
      const priority = weight * (1 + Math.min(novelty, 3) + Math.log10(events.count) / 2);
      const further = furtherWordings(kind, events, varying);
      return [
        { kind, events, isKind: true, priority },
        ...further.map((wording, at) => ({
          kind,
          events: wording,
          isKind: false,
          priority: (1 + level / 4) / (2 + at),
        })),
      ];
    })
    .sort((a, b) => b.priority - a.priority);
}

/** The wordings that bring a word which the kind's examples lack so far, the rarest first. */
function furtherWordings(kind: Kind, first: Wording, varying: Map<number, number>): Wording[] {
  const shown = new Set(first.fields);
  const isNew = (word: number) =>
    word !== VARIABLE &&
    !CODES.has(word) &&
    !shown.has(word) &&
    (varying.get(word) ?? 0) <= MAX_KINDS_OF_WORD;
  const lengths = new Set(kind.wordings.map(({ fields }) => fields.length));
  // A few lengths may be different messages; many are a list of numbers.
  const unseenLengths = lengths.size <= 3 ? lengths : new Set();
  unseenLengths.delete(first.fields.length);
  const further: Wording[] = [];
  for (const wording of kind.wordings.toSorted((a, b) => a.count - b.count)) {
    if (further.length > MAX_WORDINGS_SHOWN) return further.filter(({ count }) => count < RARE);
    if (wording.isMerged || !(unseenLengths.delete(wording.fields.length) || wording.fields.some(isNew)))
      continue;
    for (const word of wording.fields) shown.add(word);
    further.push(wording);
  }
  return further;
}

/** For each leading column that is the same sort of thing in nearly every kind (time, host, level), a test of it. */
export function headerOf(entries: Entry[]): ((word: string) => boolean)[] {
  const lines = entries
    .filter(({ isKind }) => isKind)
    .map(({ events }) => events.message.split(/\s+/, MAX_HEADER_COLUMNS));
  const isNumeric = (word: string) => !/[a-z]/i.test(word) || /\d/.test(word) || CALENDAR_WORD.test(word);
  const tests: ((word: string) => boolean)[] = [];
  for (let column = 0; column < MAX_HEADER_COLUMNS; column++) {
    const counts = new Map<string, number>();
    for (const { [column]: word } of lines) if (word) counts.set(word, (counts.get(word) ?? 0) + 1);
    const test = (word: string) => isNumeric(word) || (counts.get(word) ?? 0) > lines.length / 4;
    const passing = sum([...counts], ([word, count]) => (test(word) ? count : 0));
    if (passing < lines.length * HEADER_SHARE) break;
    tests.push(test);
  }
  return tests;
}

export function describeEntry(
  { kind, events, isKind }: Entry,
  detail: Detail,
  header: ReturnType<typeof headerOf>,
): string {
  const { count, firstLine, lastLine, message, lastMessage } = events;
  const step = DETAILS.indexOf(detail);
  const isSevere = kind.severity === 'fatal' || kind.severity === 'error';
  const example = exampleOf(
    events.example,
    step,
    header,
    isSevere ? SHORT_LENGTH.severe : SHORT_LENGTH.other,
  );
  const [from, to] = step < DETAILS.indexOf('noTimes') ? [timeIn(message), timeIn(lastMessage)] : [];
  const times = [from && !example.includes(from) && `at ${from}`, count > 1 && to && `last at ${to}`];
  const lines = count > 1 ? ` lines ${firstLine}-${lastLine}` : ` line ${firstLine}`;
  const place = `${formatCount(count)}×${isSevere || step < DETAILS.indexOf('noLines') ? lines : ''}`;
  const values = isKind && detail === 'full' ? describeValues(kind) : '';
  return `${isKind ? '' : '  of which '}${[place, ...times].filter(Boolean).join(', ')}${place.endsWith('×') ? '' : ':'} ${example}\n${values}`;
}

function exampleOf(
  whole: string,
  step: number,
  header: ReturnType<typeof headerOf>,
  shortLength: number,
): string {
  let [first = '', ...rest] = whole.split('\n');
  if (step >= DETAILS.indexOf('noHeader')) {
    first = withoutHeader(first, header);
    const frame = rest.findIndex((line) => /^\s/.test(line));
    rest = rest.filter((line, at) => at === frame || /^\S/.test(line));
  }
  const lines = [first, ...rest];
  if (step < DETAILS.indexOf('short')) return lines.join('\n    ');
  const short = (line: string) => shortened(line.replace(/\b(?:0x)?\d[\da-f:.-]{7,}/gi, '…'), shortLength);
  return lines.slice(0, 3).map(short).join('\n    ');
}

function withoutHeader(line: string, header: ReturnType<typeof headerOf>): string {
  let rest = line;
  for (const isHeader of header) {
    const [column, word] = /^(\S+)\s+(?=\S)/.exec(rest) ?? [];
    if (!column || !isHeader(word!)) break;
    rest = rest.slice(column.length);
  }
  return rest;
}

/** The commonest words of the fields in which a kind's wordings differ, each with its exact count. */
function describeValues({ pattern, wordings }: Kind): string {
  if (
    wordings.length < 2 ||
    wordings.some(({ isMerged, fields }) => isMerged || fields.length !== pattern.length)
  )
    return '';
  const lists: string[] = [];
  for (let place = pattern.length - 1; place >= 0 && lists.length < LISTED_FIELDS; place--) {
    if (pattern[place] !== VARIABLE) continue;
    const values = new Map<number, { message: string; count: number }>();
    for (const { fields, message, count } of wordings) {
      const value = values.get(fields[place]!) ?? { message, count: 0 };
      value.count += count;
      values.set(fields[place]!, value);
    }
    if (values.size < 2) continue;
    const commonest = [...values].sort(([, a], [, b]) => b.count - a.count).slice(0, LISTED_VALUES);
    const listed = commonest.map(
      ([word, { message, count }]) =>
        `${CODES.get(word) ?? withoutNumbers(fieldTexts(message)[place]!)} ${formatCount(count)}×`,
    );
    const more = values.size - listed.length;
    lists.unshift(`  varies: ${listed.join(', ')}${more > 0 ? ` and ${formatCount(more)} more` : ''}\n`);
  }
  return lists.join('');
}

/** The count is of all that differ from this value only in numbers, so they are not shown. */
function withoutNumbers(value: string): string {
  const stemOf = (id: string) => /^(?=[a-f]*[g-z])[a-z]{2,}(?=\d+$)/.exec(id)?.[0] ?? '';
  return shortened(value, 60).replace(/[a-z]*\d[a-z\d]*/gi, (id) => `${stemOf(id)}#`);
}

import type { Count } from '../../core/retrieval/text';
import { counted, sum } from '../../core/util';
import type { Digest } from '../reader';
import { describeEntry, DETAILS, entriesOf, headerOf, type Entry } from './entries';
import { EventSplitter } from './events';
import { eventsOf, type Kind } from './kinds';
import { SEVERITIES, type Severity } from './severity';
import { timeIn } from './time';
import { WordingTable } from './wordings';

const TITLES: Record<Severity, string> = {
  fatal: 'Fatal',
  error: 'Errors',
  warning: 'Warnings',
  trouble: 'Other events that mention a failure',
  other: 'Other events',
};
const LEGEND =
  'Counted exactly, over the whole file. Lines that differ only in numbers, ids or names are one kind, and a stack ' +
  'trace is one event. Each entry gives the count, the first and last line, and the first such event; the rarest come first. Where room is short, an example loses its header or is cut.\n';
/** No entry takes fewer tokens, so more than the room holds at this size need not be measured. */
const LEAST_ENTRY_TOKENS = 15;
/** No room would hold this many kinds, and a longer list of them would say little more. */
const COUNTLESS = { kinds: 3000, tokens: 12_000 };

/** Every kind of event in a log, with its exact count, its first and last place, and an example. */
export async function digestLog(blocks: () => AsyncIterable<string>): Promise<Digest> {
  const table = new WordingTable();
  const splitter = new EventSplitter((event) => table.add(event));
  for await (const block of blocks()) {
    splitter.add(block);
    table.endBlock();
  }
  splitter.end();
  table.endBlock();

  const kinds = table.kinds();
  const entries = entriesOf(kinds);
  const opening = `${describeTotals(splitter.lineCount, kinds, entries, table.ungrouped)}${LEGEND}`;
  return (room, count) => {
    const frame = (shown: Map<Entry, string>) => opening + describeSections(kinds, shown);
    const most = kinds.length > COUNTLESS.kinds ? Math.min(room, COUNTLESS.tokens) : room;
    const left = most - count(frame(new Map()));
    return left < 0 ? '' : frame(fitEntries(entries, left, count));
  };
}

function describeTotals(lines: number, kinds: Kind[], entries: Entry[], ungrouped: number): string {
  const heads = entries.filter(({ isKind }) => isKind).map(({ events }) => events);
  const from = heads.toSorted((a, b) => a.firstLine - b.firstLine).find(({ message }) => timeIn(message));
  const to = heads.toSorted((a, b) => b.lastLine - a.lastLine).find(({ lastMessage }) => timeIn(lastMessage));
  const span = from && to ? `, from ${timeIn(from.message)} to ${timeIn(to.lastMessage)}` : '';
  const events = counted(sum(kinds, eventsOf) + ungrouped, 'event');
  const rest = ungrouped > 0 ? ` Too varied to group, and in no entry: ${counted(ungrouped, 'event')}.` : '';
  return `A log of ${counted(lines, 'line')}${span}: ${events} of ${counted(kinds.length, 'kind')}.${rest}\n`;
}

/** Every kind in less detail is worth more than some in full, so entries are shortened before any is left out. */
function fitEntries(all: Entry[], room: number, count: Count): Map<Entry, string> {
  const entries = all.slice(0, Math.ceil(room / LEAST_ENTRY_TOKENS));
  const header = headerOf(entries);
  const shown = new Map<Entry, { text: string; tokens: number }>();
  let used = 0;
  const show = (entry: Entry, text: string) => {
    const tokens = count(text);
    used += tokens - (shown.get(entry)?.tokens ?? 0);
    shown.set(entry, { text, tokens });
  };
  const leaveOut = (entry: Entry) => {
    used -= shown.get(entry)!.tokens;
    shown.delete(entry);
  };
  const leastFirst = entries.toReversed();
  const whileOver = (among: Entry[], change: (entry: Entry) => void) => {
    for (const entry of among) if (used > room) change(entry);
  };

  for (const entry of entries) show(entry, describeEntry(entry, 'full', header));
  for (const detail of DETAILS.slice(1)) {
    // A cut example may no longer say what happened, so as few are cut as will do: the longest.
    const order =
      detail === 'short'
        ? entries.toSorted((a, b) => shown.get(b)!.tokens - shown.get(a)!.tokens)
        : leastFirst;
    whileOver(order, (entry) => show(entry, describeEntry(entry, detail, header)));
  }
  whileOver(leastFirst, leaveOut);
  return new Map([...shown].map(([entry, { text }]) => [entry, text]));
}

function describeSections(kinds: Kind[], shown: Map<Entry, string>): string {
  const texts = new Map<Kind, string>();
  // A kind's own entry has the higher priority, so it comes before its further wordings.
  for (const [{ kind }, text] of shown) texts.set(kind, (texts.get(kind) ?? '') + text);
  return SEVERITIES.toReversed()
    .map((severity) => {
      const own = kinds.filter((kind) => kind.severity === severity);
      if (own.length === 0) return '';
      const listed = own.filter((kind) => texts.has(kind)).sort((a, b) => eventsOf(a) - eventsOf(b));
      const unlisted = own.filter((kind) => !texts.has(kind));
      const size = (some: Kind[]) =>
        `${counted(sum(some, eventsOf), 'event')} of ${counted(some.length, 'kind')}`;
      const rest = unlisted.length > 0 ? `[No room for ${size(unlisted)}.]\n` : '';
      return `## ${TITLES[severity]}: ${size(own)}\n${listed.map((kind) => texts.get(kind)).join('')}${rest}`;
    })
    .join('');
}

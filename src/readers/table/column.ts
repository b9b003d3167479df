import { counted, formatCount, MASK, sum } from '../../core/util';
import { detached, shortened } from '../strings';
import { ValueCounts } from './value-counts';
import {
  dateReadings,
  isIsoDate,
  mayBeValue,
  numberReadings,
  plainNumber,
  typeOfCell,
  type CellType,
  type Readings,
} from './cells';

export const COMMONEST = 5;
/** A column with no more distinct values than this has all of them listed. */
const ALL_VALUES = 20;
const VALUE_LENGTH = 60;
const LISTED_ODD_CELLS = 3;
const NOUNS: Record<CellType, string> = {
  number: 'number',
  date: 'date',
  time: 'time of day',
  boolean: 'true or false',
  text: 'text',
  empty: 'empty',
};

/** The cells of a column as one convention reads them. */
class MinAndMax<T extends number | string> {
  count = 0;
  total = 0;
  least: T | undefined;
  most: T | undefined;

  add(value: T | undefined, times: number): void {
    if (value === undefined) return;
    this.count += times;
    if (typeof value === 'number') {
      this.total += value * times;
      // Most numbers end here, at comparisons that V8 has seen with nothing but numbers.
      if (typeof this.most === 'number' && value <= this.most && value >= (this.least as number)) return;
    }
    if (this.most === undefined) this.least = this.most = value;
    else if (value > this.most) this.most = value;
    else if (value < this.least!) this.least = value;
  }
}

/** Which of two conventions a table's other columns show it to follow, if they do. */
export interface Conventions {
  number: 0 | 1 | undefined;
  date: 0 | 1 | undefined;
}

export class Column {
  readonly values: ValueCounts;
  private readonly types: Record<CellType, number> = {
    number: 0,
    date: 0,
    time: 0,
    boolean: 0,
    text: 0,
    empty: 0,
  };
  private readonly ranges = {
    number: [new MinAndMax<number>(), new MinAndMax<number>()],
    date: [new MinAndMax<string>(), new MinAndMax<string>()],
  } as const;
  /** The first cell that the two conventions read differently. */
  private readonly ambiguous: { number?: string; date?: string } = {};
  /** These all read alike, so they would give a false length and number of distinct values. */
  private masked = 0;
  private hasFractions = false;
  /** Both conventions read these alike, so they are added to the two ranges only at the end. */
  private readonly isoDates = new MinAndMax<string>();
  private shortest = Infinity;
  private longest = 0;
  private readonly examples = new Map<CellType, string[]>();

  constructor(
    readonly name: string,
    capacity: number,
  ) {
    this.values = new ValueCounts(capacity, (cell, times) => this.measure(cell, times));
  }

  /** A value that has its own count is measured only once, at the end. */
  add(cell: string): void {
    if (cell === '') this.types.empty++;
    else if (cell === MASK) this.masked++;
    else this.values.add(cell);
  }

  end(): void {
    for (const [cell, times] of this.values.entries()) this.measure(cell, times);
    for (const range of this.ranges.date) {
      range.add(this.isoDates.least, 0);
      range.add(this.isoDates.most, this.isoDates.count);
    }
  }

  /** The convention that reads more of this column's cells. */
  evidenceFor(type: keyof Conventions): 0 | 1 | undefined {
    const [first, second] = this.ranges[type];
    return first.count === second.count ? undefined : first.count > second.count ? 0 : 1;
  }

  get isEmpty(): boolean {
    return this.values.distinct === 0 && this.masked === 0;
  }

  /** This runs for each cell of a column of ids, times or amounts, so their usual forms take a short way. */
  private measure(cell: string, times: number): void {
    if (cell.length < this.shortest) this.shortest = cell.length;
    if (cell.length > this.longest) this.longest = cell.length;
    const { types, ranges } = this;
    const value = plainNumber(cell);
    if (!Number.isNaN(value) && types.number > 0) {
      types.number += times;
      ranges.number[0].add(value, times);
      if (!Number.isInteger(value)) this.hasFractions = true;
      // A whole number that is written with a point ends in 0.
      else if (cell[cell.length - 1] !== '0' || !cell.includes('.')) ranges.number[1].add(value, times);
    } else if (types.date > 0 && isIsoDate(cell)) {
      types.date += times;
      this.isoDates.add(cell, times);
    } else if (types.text > 1000 && !mayBeValue(cell)) types.text += times;
    else {
      const type = this.measureValue(cell, times);
      if ((types[type] += times) > 1000 && this.examples.has(type)) return;
      const examples = this.examples.get(type) ?? [];
      if (examples.length < LISTED_ODD_CELLS) this.examples.set(type, [...examples, detached(cell)]);
    }
  }

  private measureValue(cell: string, times: number): CellType {
    const dates = dateReadings(cell);
    if (dates) return this.addReadings('date', this.ranges.date, dates, cell, times);
    const numbers = numberReadings(cell);
    if (!numbers) return typeOfCell(cell);
    this.hasFractions ||= numbers.every((value) => !Number.isInteger(value));
    return this.addReadings('number', this.ranges.number, numbers, cell, times);
  }

  private addReadings<T extends number | string>(
    type: keyof Conventions,
    ranges: readonly [MinAndMax<T>, MinAndMax<T>],
    [first, second]: Readings<T>,
    cell: string,
    times: number,
  ): CellType {
    ranges[0].add(first, times);
    ranges[1].add(second, times);
    if (first !== second) this.ambiguous[type] ??= detached(cell);
    return type;
  }

  /** `places` is how many of the commonest values to list. */
  describe(conventions: Conventions, places: number): string {
    const { empty, ...others } = this.types;
    const filled = sum(Object.values(others), (count) => count);
    const withoutValue = [`${formatCount(empty)} empty`];
    if (this.masked > 0) withoutValue.push(`${formatCount(this.masked)} masked, and in no other figure`);
    if (filled === 0) return this.masked > 0 ? withoutValue.join('; ') : 'all empty';
    const [commonestType, count] = Object.entries(others).sort((a, b) => b[1] - a[1])[0] as [
      CellType,
      number,
    ];
    const type = count > filled / 2 ? commonestType : 'text';
    const isRanged = type === 'number' || type === 'date';
    const convention = isRanged ? (this.evidenceFor(type) ?? conventions[type]) : undefined;
    const facts = isRanged
      ? this.describeRange(type, convention, filled)
      : [NOUNS[type], ...(type === 'text' ? [`length ${this.shortest} to ${this.longest}`] : [])];
    const canonical = (cell: string) => {
      const value = (
        type === 'number' ? numberReadings(cell) : type === 'date' ? dateReadings(cell) : undefined
      )?.[convention ?? 0];
      // Text keeps an opening quote, which tells it from a value.
      return value === undefined ? `"${cell.normalize()}` : String(value);
    };
    return [facts[0], ...withoutValue, ...facts.slice(1), this.describeValues(canonical, places)].join('; ');
  }

  private describeRange(type: keyof Conventions, convention: 0 | 1 | undefined, filled: number): string[] {
    const { count, total, least, most } = this.ranges[type][convention ?? 0];
    const isWhole = !this.hasFractions && [least, most, total].every(Number.isInteger);
    const facts = [type === 'number' && isWhole ? 'integer' : NOUNS[type], `from ${least} to ${most}`];
    if (type === 'number')
      facts.push(`sum ${isWhole ? total : rounded(total, 12)}, mean ${rounded(total / count, 6)}`);
    if (count < filled) {
      const odd = [...this.examples].flatMap(([other, cells]) => (other === type ? [] : cells));
      const examples =
        odd.length > 0
          ? `, such as ${odd.slice(0, LISTED_ODD_CELLS).map(quoted).join(', ')}`
          : ' written like the rest';
      facts.push(`${counted(filled - count, 'cell is', 'cells are')} not a ${NOUNS[type]}${examples}`);
    }
    const ambiguous = convention === undefined ? this.ambiguous[type] : undefined;
    if (ambiguous) {
      const [taken, other] =
        type === 'number' ? ['a decimal point', 'a decimal comma'] : ['the day first', 'the month first'];
      facts.push(
        `AMBIGUOUS: ${quoted(ambiguous)} was read with ${taken}, but may have ${other}; say so if you use these figures`,
      );
    }
    return facts;
  }

  private describeValues(canonical: (cell: string) => string, places: number): string {
    const { values } = this;
    let counts = values;
    // 1.5 and 1.50 are one value.
    if (values.isComplete && values.distinct <= 10_000) {
      counts = new ValueCounts();
      for (const [cell, times] of values.entries()) counts.add(canonical(cell), times);
    }
    const shown = (value: string) => {
      const text = counts === values ? canonical(value) : value;
      return text.startsWith('"') ? quoted(text.slice(1)) : text;
    };
    const isFew = counts.distinct <= ALL_VALUES && places >= COMMONEST;
    const { values: top, othersAtMost } = counts.commonest(isFew ? ALL_VALUES : places);
    const listed = top.filter(([, times]) => isFew || times > 1);
    const list = listed.map(([value, times]) => `${shown(value)} ${formatCount(times)}×`).join(', ');
    const distinct = `${counts.isComplete ? '' : 'at least '}${formatCount(counts.distinct)} distinct`;
    if (isFew) return `${distinct}: ${list}`;
    if (list) return `${distinct}, the commonest: ${list}`;
    if (places === 0) return distinct;
    return counts.isComplete
      ? `${distinct}, none repeated`
      : `${distinct}, none more than ${formatCount(othersAtMost)} times`;
  }
}

function quoted(cell: string): string {
  return JSON.stringify(shortened(cell, VALUE_LENGTH));
}

function rounded(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}

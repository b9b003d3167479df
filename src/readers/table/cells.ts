import { MONTHS } from '../log/time';

export type CellType = 'empty' | 'number' | 'date' | 'time' | 'boolean' | 'text';

const CURRENCY = '[$€£¥₩₹]';
/** Signs, units and any separators. Which mark is the decimal one is decided for the whole column. */
const NUMBER = new RegExp(
  String.raw`^(\()?([-+−]?)(?:${CURRENCY} ?)?([-+−]?)(\d(?:[\d.,'’ \u00a0\u202f]*\d)?|[.,]\d+)(e[-+]?\d+)?(?:[ \u00a0\u202f]?(?:%|${CURRENCY}))?(\)|-)?$`,
  'i',
);
const LARGEST_EXPONENT = 200;
const WITH_POINT = /^(?:\d*|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[,'’\s]\d{3})+))(?:\.\d+)?$/;
const WITH_COMMA = /^(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d+)?$/;
const CLOCK = String.raw`(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([AP]M)?`;
const DATE = new RegExp(
  String.raw`^(\d{4}|\d\d?|[a-z]{3,9})(?:[-/]|\.? |\.)(\d\d?|[a-z]{3,9})(?:[-/]|[,.]? |\.)(\d{4}|\d\d?)\.?(?:(?:T|,? )${CLOCK}( ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?$`,
  'i',
);
const ISO_DATE = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:[T ]\d\d:\d\d[\d:.Z+-]*)?$/;
const TIME = new RegExp(`^${CLOCK}$`, 'i');
const BOOLEAN = /^(?:true|false)$/i;
const VALUE_START = new RegExp(`^(?:[^a-z]|true|false|${MONTHS.join('|')})`, 'i');
const MONTH_NUMBERS = new Map(MONTHS.map((month, index) => [month.toLowerCase(), index + 1]));

/** A cell's value in each of two conventions. Either is undefined if the cell cannot be read in it. */
export type Readings<T> = [T | undefined, T | undefined];

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => 10 ** power);

/** The value of `-12` or `3.50`, and NaN for any other form. With three decimals, the point may part thousands. */
export function plainNumber(cell: string): number {
  const start = cell.charCodeAt(0) === 45 ? 1 : 0;
  let digits = 0;
  let point = -1;
  if (cell.length > 15 || cell.length === start) return NaN;
  for (let at = start; at < cell.length; at++) {
    const digit = cell.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9 && (digits > 0 || point >= 0 || at === start)) digits = digits * 10 + digit;
    else if (digit === -2 && point < 0) point = at;
    else return NaN;
  }
  const decimals = point < 0 ? 0 : cell.length - 1 - point;
  if (decimals === 3 || point === cell.length - 1) return NaN;
  return (start ? -digits : digits) / POWERS_OF_TEN[decimals]!;
}

export const isIsoDate = (cell: string): boolean => ISO_DATE.test(cell);

/** False for most text, which spares it the patterns of the other types. */
export const mayBeValue = (cell: string): boolean => VALUE_START.test(cell);

/** With a decimal point, and with a decimal comma. */
export function numberReadings(cell: string): Readings<number> | undefined {
  const [, open, sign, innerSign, digits, exponent = '', close] = NUMBER.exec(cell.normalize('NFKC')) ?? [];
  // A leading zero marks a code, such as a postal one, and so do more digits than a number keeps.
  if (!digits || /^(?:0\d+|\d{16,})$/.test(digits) || Boolean(open) !== (close === ')')) return undefined;
  // So does a huge exponent, as in the commit id 1234e567, which would make a column's sum infinite.
  if (Number(exponent.slice(1)) > LARGEST_EXPONENT) return undefined;
  const factor = close || /[-−]/.test(sign! + innerSign!) ? -1 : 1;
  const readings: Readings<number> = [
    WITH_POINT.test(digits) ? factor * Number(digits.replace(/[^\d.]/g, '') + exponent) : undefined,
    WITH_COMMA.test(digits)
      ? factor * Number(digits.replace(/[^\d,]/g, '').replace(',', '.') + exponent)
      : undefined,
  ];
  return readings[0] === undefined && readings[1] === undefined ? undefined : readings;
}

/** As ISO text, which sorts by time: with the day first, and with the month first. */
export function dateReadings(cell: string): Readings<string> | undefined {
  if (isIsoDate(cell)) return [cell, cell];
  const [, a, b, c, hours, minutes, seconds = '', half, zone = ''] = DATE.exec(cell) ?? [];
  // Three short numbers with dots are more often a version than a date.
  if (!a || !b || !c || (/^\d\d?\.\d\d?\.\d\d?$/.test(cell) && cell.length < 8)) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const time = hours ? ` ${twoDigits(hour)}:${minutes}${seconds}${zone}` : '';
  const iso = (year: string, month: string, day: string) => {
    const number = MONTH_NUMBERS.get(month.slice(0, 3).toLowerCase()) ?? Number(month);
    if (!(number >= 1 && number <= 12 && Number(day) >= 1 && Number(day) <= 31) || year.length < 2)
      return undefined;
    // Excel takes 30 to 99 for the twentieth century.
    const century = year.length > 2 ? '' : Number(year) < 30 ? '20' : '19';
    return `${century}${year}-${twoDigits(number)}-${twoDigits(Number(day))}${time}`;
  };
  const [dayFirst, monthFirst] = /^\d{4}$/.test(a) ? [iso(a, b, c)] : [iso(c, b, a), iso(c, a, b)];
  const either = dayFirst ?? monthFirst;
  if (!either) return undefined;
  const hasOneOrder = /^\d{4}$|[a-z]/i.test(a) || /[a-z]/i.test(b);
  // Nobody writes the month first with dots.
  return hasOneOrder
    ? [either, either]
    : [dayFirst, dayFirst && cell[a.length] === '.' ? undefined : monthFirst];
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}

/** The cell is trimmed already. */
export function typeOfCell(cell: string): CellType {
  if (cell === '') return 'empty';
  if (numberReadings(cell)) return 'number';
  if (dateReadings(cell)) return 'date';
  if (TIME.test(cell)) return 'time';
  return BOOLEAN.test(cell) ? 'boolean' : 'text';
}

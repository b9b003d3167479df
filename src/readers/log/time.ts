export const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
export const WEEKDAYS = 'Mon Tue Wed Thu Fri Sat Sun'.split(' ');

const MONTH = `(?:${MONTHS.join('|')})`;
const CLOCK = String.raw`\d\d?[:.]\d\d?[:.]\d\d?(?:[.,:]\d{1,9})?(?: ?[AP]M)?(?:Z| ?[+-]\d\d:?\d\d\b)?`;
const DATE = [
  String.raw`\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?`,
  String.raw`\d{8}`,
  String.raw`\d\d?[ /-]${MONTH}[ /-]\d{2,4}`,
  String.raw`${MONTH} {1,2}\d\d?,?(?: \d{4})?`,
].join('|');

/** The fullest forms first: a date with a time, the same without separators, a time alone, and Unix time. */
const TIMES = [
  // A date that is glued to a word or a dot is part of a name, as in `app.log.2024-03-01_00:00:00`.
  String.raw`(?<![\w.]|\d-)(?:${DATE})(?:[T_:-]|,? {1,2})${CLOCK}(?: 20\d\d\b)?`,
  String.raw`^\W?\d{6}(?:\d\d)?[ T-]\d{6}\b`,
  String.raw`(?<![\d:])\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?![\d:])`,
  String.raw`\b1\d{9}(?:\d{3}|\.\d{1,9})?\b`,
].map((source) => new RegExp(source));

const JSON_TIME = /"(?:@?timestamp|time|ts|@t|date|datetime|asctime)": ?"?([^"{}]{8,40}?)"?[,}]/;
const SEARCHED_LENGTH = 120;

/** The time of a line of a log, as it is written there. */
export function timeIn(line: string): string | undefined {
  const field = line.startsWith('{') ? JSON_TIME.exec(line)?.[1] : undefined;
  if (field) return field;
  const start = line.slice(0, SEARCHED_LENGTH);
  for (const pattern of TIMES) {
    const time = pattern.exec(start)?.[0];
    if (time) return time;
  }
  return undefined;
}

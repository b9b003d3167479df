import { CODES, FAILED_EXIT, hashOfField } from './fields';

/** From the least to the most severe. `trouble` is a line that speaks of a failure under a mild level, or none. */
export const SEVERITIES = ['other', 'trouble', 'warning', 'error', 'fatal'] as const;
export type Severity = (typeof SEVERITIES)[number];

const LEVELS: Record<Exclude<Severity, 'trouble'>, string[]> = {
  other: ['trace', 'debug', 'verbose', 'info', 'notice', 'inf', 'dbg'],
  warning: ['warn', 'warning', 'wrn'],
  error: ['error', 'err', 'severe'],
  fatal: ['fatal', 'panic', 'critical', 'crit', 'emerg', 'emergency', 'alert', 'ftl'],
};
const TROUBLE =
  `fail failed failure failing error errors exception denied refused rejected invalid timeout timed killed
  crash crashed abort aborted corrupt corrupted unable cannot unreachable segfault deadlock oom`.split(/\s+/);

const SEVERITY_OF_LEVEL = new Map(
  Object.entries(LEVELS).flatMap(([severity, words]) => words.map((word) => [word, severity as Severity])),
);
const SEVERITY_OF_CODE: Record<string, Severity> = {
  W: 'warning',
  E: 'error',
  F: 'fatal',
  40: 'warning',
  50: 'error',
  60: 'fatal',
};

const LEVEL = `(${[...SEVERITY_OF_LEVEL.keys()].join('|')})`;
/** A level that a field names, then one in capitals, then one that punctuation or padding marks as a label. */
const LEVEL_PATTERNS = [
  new RegExp(String.raw`\b(?:level|lvl|severity|levelname|loglevel)"?[=:] ?"?${LEVEL}\b`, 'i'),
  // Android's logcat, and glog.
  /^(?:[\d :.-]{18,40} ([VDIWEF])[ /]|([IWEF])(?:\d{4} |\/))/,
  new RegExp(String.raw`(?<![\w.-])${LEVEL.toUpperCase()}(?![\w.-])`),
  new RegExp(String.raw`[[<:]${LEVEL}[\]>]|(?:^|\s)${LEVEL}(?::|\[|  |\t)`, 'i'),
];
const TRACE = /\w(?:Exception|Error)\b|^Traceback /m;
const TROUBLE_PATTERN = new RegExp(String.raw`\b(?:${TROUBLE.join('|')}|out of memory)\b|[✗✖]`, 'i');

/** The fields that make a line worth keeping apart from those that are otherwise like it. */
export const ALARMING_FIELDS = new Set(
  [...LEVELS.warning, ...LEVELS.error, ...LEVELS.fatal, ...TROUBLE]
    .flatMap((word) => [word, word.toUpperCase(), word[0]!.toUpperCase() + word.slice(1)])
    .map(hashOfField)
    .concat(FAILED_EXIT),
);

/** By the event's own level where it has one, and else by its words. */
export function severityOf(message: string, fields: Int32Array): Severity {
  const codes = [...fields].flatMap((field) => CODES.get(field) ?? []);
  const level = SEVERITY_OF_CODE[codes[0] ?? ''] ?? levelOf(message);
  if (level && level !== 'other') return level;
  const hasException = TRACE.test(message);
  if (codes.some((code) => code >= 500) || (!level && hasException)) return 'error';
  const hasFailureCode = codes.length > 0 || fields.includes(FAILED_EXIT);
  return hasFailureCode || hasException || TROUBLE_PATTERN.test(message) ? 'trouble' : 'other';
}

function levelOf(message: string): Severity | undefined {
  const [named, ...others] = LEVEL_PATTERNS.map((pattern) => pattern.exec(message));
  // A level further on is quoted by the message.
  const first = named ?? others.filter((match) => match !== null).sort((a, b) => a.index - b.index)[0];
  const level = first?.[1] ?? first?.[2];
  if (level === undefined) return undefined;
  return SEVERITY_OF_LEVEL.get(level.toLowerCase()) ?? SEVERITY_OF_CODE[level] ?? 'other';
}

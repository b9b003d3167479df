import type { DigestFormat } from '../core/types';
import { timeIn } from './log/time';

const BY_NAME: [RegExp, DigestFormat][] = [
  [/\.log(?:[.-][\d.-]+|\.old|\.txt)?$|\.(?:jsonl|ndjson)$/i, 'log'],
  [/\.[ctp]sv$/i, 'table'],
  [/\.(?:json|geojson|har)$/i, 'json'],
];
/** Names that say nothing of the content: `syslog`, `messages.1`, `build.txt`, a paste. */
const VAGUE_NAME = /(?:^|[\\/])[^.\\/]*$|\.(?:txt|text|out|err|stdout|stderr|output|trace|dat|tab|[\d-]+)$/i;
/** A shorter text fits any request, so its format makes no difference. */
const LEAST_SNIFFED = 2000;
const LOG_FIELD =
  /"(?:@[tlm]t?|@?timestamp|\w*time|ts|\w*level\w*|lvl|severity\w*|msg|message|event|log)" ?:/i;
const SAMPLE_LENGTH = 32_000;
/** A stack trace has no times, and may make up most of a log. */
const LEAST_TIMED_SHARE = 0.3;
const MOST_DISTINCT_SHARE = 0.4;

/** Whether a text is a log, a table or JSON: by its name or, where that says nothing, by its start. */
export function formatOf(name: string, text: string): DigestFormat | undefined {
  const named = BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
  if ((named === 'json' || /\.(?:jsonl|ndjson)$/i.test(name)) && isJsonLines(text))
    return formatOfJsonLines(text);
  if (named || !VAGUE_NAME.test(name)) return named;
  const sample = text.slice(0, SAMPLE_LENGTH);
  if (sample.includes('\x1b[')) return 'log';
  if (text.length < LEAST_SNIFFED) return undefined;
  if (isJsonLines(sample)) return formatOfJsonLines(sample);
  if (/^\s*(?:\{\s*"|\[\s*[{["])/.test(sample)) return 'json';
  const lines = sample.split('\n').filter((line) => /^\S/.test(line));
  if (lines.length < 20) return undefined;
  if (isTable(lines)) return 'table';
  return isLog(lines) ? 'log' : undefined;
}

function isJsonLines(text: string): boolean {
  return /^\{.*\}[ \t]*\n+\{/.test(text.slice(0, SAMPLE_LENGTH));
}

/** Records with no time, level or message are a data set, whose shape says more than its wordings would. */
function formatOfJsonLines(text: string): DigestFormat {
  return LOG_FIELD.test(text.slice(0, SAMPLE_LENGTH)) ? 'log' : 'json';
}

/** Nearly every line has as many fields as the first, which is a header. */
function isTable(lines: string[]): boolean {
  return [',', ';', '\t', '|'].some((delimiter) => {
    const widths = lines.map((line) => line.replace(/"[^"]*"/g, '').split(delimiter).length);
    const usual = widths[widths.length >> 1]!;
    const regular = widths.filter((width) => width === usual).length;
    return usual > 1 && regular >= lines.length * 0.9 && !/\d\d/.test(lines[widths.indexOf(usual)]!);
  });
}

/** Its lines have times, or differ only in their numbers. */
function isLog(lines: string[]): boolean {
  if (lines.filter((line) => timeIn(line)).length >= lines.length * LEAST_TIMED_SHARE) return true;
  const numbered = lines.filter((line) => /\d/.test(line));
  const wordings = new Set(
    numbered.map((line) =>
      line
        .split(' ')
        .filter((word) => !/\d/.test(word))
        .join(' '),
    ),
  );
  return numbered.length >= lines.length / 2 && wordings.size <= numbered.length * MOST_DISTINCT_SHARE;
}

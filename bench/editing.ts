import { basename } from 'node:path';
import { applyEdit, restoreLineEnds } from '../src/core/edits';
import type { BenchOptions, Row } from './support/benchmark';
import { commitsOf, type ChangedFile } from './support/commits';

const COMMITS_IN_EACH = 250;

interface Call {
  oldText: string;
  newText: string;
}

const eachLine = (change: (line: string) => string) => (text: string) =>
  text.split('\n').map(change).join('\n');
const inBoth = (change: (text: string) => string) => (call: Call) => ({
  oldText: change(call.oldText),
  newText: change(call.newText),
});
const indentOf = (line: string) => /^[ \t]*/.exec(line)![0];

function dedent(call: Call): Call {
  const lines = `${call.oldText}\n${call.newText}`.split('\n').filter((line) => line.trim());
  let depth = indentOf(lines[0] ?? '').length;
  while (!lines.every((line) => line.startsWith(lines[0].slice(0, depth)))) depth--;
  return inBoth(eachLine((line) => (line.trim() ? line.slice(depth) : line)))(call);
}

/**
 * Writes each level of the file's indentation as another. A file with no indentation has none to get wrong, and
 * a text that mixes two kinds is left as it is, since afterwards nothing would tell which kind a line had.
 */
const restyle = (into: Record<string, string>) => (call: Call, file: string) => {
  const uses = (unit: string) => file.split(new RegExp(`^\\S.*[{:]\\r?\\n${unit}\\S`, 'm')).length - 1;
  const [unit] = Object.keys(into).sort((a, b) => uses(b) - uses(a));
  if (uses(unit) === 0) return call;
  const convert = (from: string, to: string) =>
    inBoth(eachLine((line) => line.replace(/^[ \t]+(?=\S)/, (indent) => indent.replaceAll(from, to))));
  const slipped = convert(unit, into[unit])(call);
  return convert(into[unit], unit)(slipped).newText === call.newText ? slipped : call;
};

function startAtFirstWord(call: Call): Call {
  const indent = indentOf(call.oldText);
  return indent === indentOf(call.newText) ? inBoth((text) => text.slice(indent.length))(call) : call;
}

/** The ways in which a model writes a change: with how many lines around it, and with what slip. */
const SLIPS: Record<string, { context: number; slip: (call: Call, file: string) => Call }> = {
  'copied exactly': { context: 3, slip: (call) => call },
  'moved to the margin': { context: 3, slip: dedent },
  'tabs and spaces swapped': { context: 3, slip: restyle({ '\t': '    ', '  ': '\t', '    ': '\t' }) },
  'two and four spaces swapped': { context: 3, slip: restyle({ '\t': '  ', '  ': '    ', '    ': '  ' }) },
  'begun at the first word': { context: 3, slip: startAtFirstWord },
  'trailing spaces added': {
    context: 3,
    slip: (call) => ({ ...call, oldText: call.oldText.replace(/(?<=\S)$/gm, '  ') }),
  },
  'CRLF line ends': { context: 3, slip: inBoth((text) => text.replaceAll('\n', '\r\n')) },
  'one line of context': { context: 1, slip: (call) => call },
  'no context': { context: 0, slip: (call) => call },
  'no context, moved to the margin': { context: 0, slip: dedent },
};

/** Counted by a regular expression, so that it shares nothing with the code that is measured. */
function placesOf(oldText: string, file: string): number {
  const lines = oldText.split(/\r?\n/).map((line) => line.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&'));
  const pattern = `(?=(?!(?<=\\w)\\w)${lines.join('[ \\t]*\\r?\\n[ \\t]*')}(?!(?<=\\w)\\w))`;
  return new Set(
    Array.from(
      file.matchAll(new RegExp(pattern, 'g')),
      ({ index }) => file.slice(index).search(/\S/) + index,
    ),
  ).size;
}

type Outcome = 'right' | 'wrong' | 'refused' | 'ambiguous';

/** Each hunk is made in the file as the hunks before it left it, and must give the author's bytes. */
function outcomesOf({ before, hunksWith }: ChangedFile, name: string): Outcome[] {
  const { context, slip } = SLIPS[name];
  let text = before;
  return hunksWith(context).map(({ oldText, newText, after }): Outcome => {
    const call = slip({ oldText, newText }, text);
    const original = text;
    text = after;
    const result = applyEdit(original.replaceAll('\r\n', '\n'), call);
    if ('text' in result) return restoreLineEnds(original, result.text) === after ? 'right' : 'wrong';
    return !call.oldText.trim() || placesOf(call.oldText, original) > 1 ? 'ambiguous' : 'refused';
  });
}

function rowOf(what: string, kinds: Outcome[]): Row {
  const count = (kind: string) => kinds.filter((each) => each === kind).length;
  const unambiguous = kinds.length - count('ambiguous');
  const share = count('right') / unambiguous;
  return {
    what,
    leeway: `${(100 * share).toFixed(2)}% of ${unambiguous} applied, ${count('wrong')} wrong; ${count('ambiguous')} ambiguous refused`,
    target: '99%, none wrong',
    met: share >= 0.99 && count('wrong') === 0,
  };
}

export async function run({ history = [] }: BenchOptions): Promise<Row[]> {
  if (history.length === 0) return [];
  const commits = history.flatMap((clone) => commitsOf(clone, COMMITS_IN_EACH));
  const slips = Object.keys(SLIPS);
  const bySlip = slips.map((name) => commits.flat().flatMap((file) => outcomesOf(file, name)));
  const names = history.map((clone) => basename(clone)).join(', ');
  return [
    rowOf(`Edits: ${commits.length} commits of ${names}`, bySlip.flat()),
    ...slips.map((name, index) => rowOf(`Edits: ${name}`, bySlip[index])),
  ];
}

import type { Line } from './lines';

/** An indentation as the model wrote it in its old text, and as the file has it. */
type Pair = [written: string, actual: string];

/** Turns the model's indentation into the file's. Undefined where that would take away more than there is. */
type Conversion = (written: string) => string | undefined;

export interface IndentationInput {
  /** One for each line of the old text that is not blank, apart from a first that begins inside a line. */
  pairs: Pair[];
  /** The new text. `kept` is the file's indentation of a line that the edit leaves as it is. */
  lines: (Line & { kept?: string })[];
  /** The file's indentation of the first line, if the old text may have begun after it. */
  skipped?: string;
  /** The file's next line that is not blank. */
  next?: Line;
  /** One level in the file, if it has any indentation. */
  unit?: string;
  /** The file indents some lines with tabs and others with spaces. */
  isMixed: boolean;
}

const SPACE_UNITS = [8, 4, 2].map((width) => ' '.repeat(width));
/** The odd space that aligns a comment's stars is no level of indentation. */
const STAR_SPACE = /^((?:\t| {2})*) $/;
const COMMENT = /^[#/*]/;
const OPENS_BLOCK = /(?:[{[(:<]|=>|\b(?:do|then|else)|^<[a-z][^/]*>)(?: +(?:#|\/\/) .*)?$/i;
const MAKE_RULE = /^\S+:/;
const CONTINUES = /^(?:[.?:+]|&&|\|\||(?:and|or)\b)/;
const LEFT_OPEN = /(?:[=+\\]|&&|\|\|)$/;
/** A sentence in a string or a docstring, whose next line may hang or not. */
const PROSE = /^(?![#/*]).{0,200}?(?: [a-z]+){4}/;
const CLOSES_BLOCK = /^(?:[)\]}]|<\/|(?:else|elif|except|finally|end|case|default)\b)/;

/** The commonest step from one line's indentation to the next. One space only aligns a comment's stars. */
export function indentUnitOf(lines: Line[]): string | undefined {
  const counts = new Map<string, number>();
  let previous = '';
  for (const { indent, body } of lines) {
    if (!body) continue;
    const step = indent.startsWith(previous) ? indent.slice(previous.length) : '';
    if (step && step !== ' ') counts.set(step, (counts.get(step) ?? 0) + 1);
    previous = indent;
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/**
 * The indentation of each new line. Models shift a text sideways, write tabs as spaces or two spaces as four,
 * and leave out the first line's indentation. The old text shows which of these happened, and the new text gets
 * the same correction. Undefined if the old text allows several results and the code's shape favours none.
 */
export function fitIndentation(input: IndentationInput): string[] | undefined {
  const isFaithful = explains(asWritten, input.pairs) && input.skipped === undefined;
  return isFaithful ? fitNewLines(input) : correctIndentation(input);
}

/** For an old text that is indented exactly as the file is. Any correction must then be inferred from the new lines. */
function fitNewLines(input: IndentationInput): string[] | undefined {
  const { pairs, lines, unit, isMixed } = input;
  const [written] = indentsBy(asWritten, input);
  const solid = lines.filter(({ body }) => body);
  const isIndented = ({ indent, kept }: (typeof lines)[number]) =>
    kept === undefined && indent.replace(STAR_SPACE, '$1') !== '';
  // Lines that are mostly indented for no reason in the code are text, as in a string or a comment.
  const reasons = solid.flatMap((line, index) => {
    const previous = solid[index - 1];
    if (!isIndented(line) || (previous && isIndented(previous))) return [];
    if (!previous || previous.kept) return true;
    return OPENS_BLOCK.test(previous.body) || MAKE_RULE.test(previous.body) || continues(line, previous);
  });
  const isCode = reasons.length > 0 && 2 * reasons.filter(Boolean).length >= reasons.length;
  if (!written || !isCode || isMixed) return written;

  const restyles = restylesOf(input).filter((convert) => explains(convert, pairs));
  const best = rank([written, ...restyles.flatMap((convert) => indentsBy(convert, input))], input)[0]
    ?.indents;
  // Tabs and spaces are told apart for certain, and so are corrected, but another width of spaces may be meant.
  if (solid.filter(isIndented).every(({ indent }) => indent[0] !== unit?.[0])) return best;
  return best === written || hasTabs(input) ? written : undefined;
}

function correctIndentation(input: IndentationInput): string[] | undefined {
  const { pairs, lines, skipped, unit, isMixed } = input;
  const isPaired = skipped !== undefined && pairs[0]?.[0] === '' && pairs[0][1] === skipped;
  const resultsOf = (style: Conversion) => {
    const shifts = skipped === undefined || isPaired ? shift(style, pairs[0]) : [];
    const fitsRest = skipped !== undefined && explains(style, pairs.slice(isPaired ? 1 : 0));
    return [
      ...shifts.filter((convert) => explains(convert, pairs)).flatMap((convert) => indentsBy(convert, input)),
      ...(fitsRest ? indentsBy(style, input, skipped) : []),
    ];
  };
  const plain = rank(resultsOf(asWritten), input).map(({ indents }) => indents);
  const showsUnit = new Set(pairs.map(([indent]) => indent.replace(STAR_SPACE, '$1'))).size > 1;
  // A string may hold another language, indented in its own way, and no rule tells which way a line had.
  const opensString = lines.some(
    ({ body, kept }) => kept === undefined && !COMMENT.test(body) && body.split('`').length % 2 === 0,
  );
  const isUniform = pairs.every(([, actual]) => !actual.includes(wrongIndentFor(unit)));
  const mayRestyle = !opensString && isUniform && (plain.length === 0 || !(showsUnit || isMixed));
  const [best, rival] = rank([...plain, ...(mayRestyle ? restylesOf(input).flatMap(resultsOf) : [])], input);
  if (!best) return opensString ? undefined : indentsBy(lookUp(pairs), input)[0];

  // A mistake about the first line moves all the others to another block, so any doubt about it refuses the edit.
  const leavesBlock = best.indents.some(
    (indent, index) => lines[index]?.body && !indent.startsWith(skipped ?? ''),
  );
  const doubtsFirstLine = plain.length > 1 && (best.oddities > 0 || leavesBlock);
  // Text at the margin may have another width of spaces on purpose.
  const doubtsWidth =
    plain.length > 0 && !plain.includes(best.indents) && pairs[0]?.[0] === '' && !hasTabs(input);
  return best.oddities === rival?.oddities || doubtsFirstLine || doubtsWidth ? undefined : best.indents;
}

/** One result, or none if the conversion fails for some line. */
function indentsBy(convert: Conversion, { lines }: IndentationInput, first?: string): string[][] {
  const indents = lines.map(({ indent, body, kept }, index) =>
    !body ? '' : (kept ?? (index === 0 ? first : undefined) ?? convert(indent)),
  );
  return indents.every((indent) => indent !== undefined) ? [indents] : [];
}

function writtenIndents({ pairs, lines }: IndentationInput): string[] {
  return [...pairs.map(([indent]) => indent), ...lines.map(({ indent }) => indent)];
}

function hasTabs(input: IndentationInput): boolean {
  return [input.unit, ...writtenIndents(input)].join('').includes('\t');
}

function wrongIndentFor(unit: string | undefined): string {
  return unit === '\t' ? '  ' : '\t';
}

function asWritten(indent: string): string {
  return indent;
}

function explains(convert: Conversion, pairs: Pair[]): boolean {
  return pairs.every(([written, actual]) => convert(written) === actual);
}

/** The ways from another unit of indentation to the file's. Spaces count as a unit only if all lines keep to it. */
function restylesOf(input: IndentationInput): Conversion[] {
  const { unit } = input;
  if (!unit) return [];
  const written = writtenIndents(input);
  const keepsTo = (spaces: string) =>
    written.every((indent) => !indent.replaceAll(spaces, '').includes('  '));
  const fromSpaces = SPACE_UNITS.filter(keepsTo);
  const fromTabs = unit === '\t' ? [] : [unit, ...SPACE_UNITS];
  const changes = [
    ...fromTabs.map((to): Pair => ['\t', to]),
    ...fromSpaces.map((from): Pair => [from, unit]),
  ];
  return changes.map(
    ([from, to]) =>
      (indent) =>
        indent.replaceAll(from, to),
  );
}

/** Follows a conversion with the shift that makes it right for one pair. */
function shift(convert: Conversion, [written, actual]: Pair = ['', '']): Conversion[] {
  const converted = convert(written) ?? '';
  if (actual.endsWith(converted)) {
    const missing = actual.slice(0, actual.length - converted.length);
    return [(indent) => missing + convert(indent)];
  }
  if (!converted.endsWith(actual)) return [];
  const extra = converted.slice(0, converted.length - actual.length);
  return [
    (indent) => (convert(indent)?.startsWith(extra) ? convert(indent)?.slice(extra.length) : undefined),
  ];
}

/** With no rule to be found, an indentation is known only if the old text always uses it for the same one. */
function lookUp(pairs: Pair[]): Conversion {
  const known = new Map<string, string | undefined>();
  for (const [written, actual] of pairs)
    known.set(written, known.has(written) && known.get(written) !== actual ? undefined : actual);
  return (written) => known.get(written);
}

/** The distinct results, those that look most like code first. */
function rank(results: string[][], input: IndentationInput): { indents: string[]; oddities: number }[] {
  const keys = results.map((indents) => indents.join('\n'));
  return results
    .filter((_, index) => keys.indexOf(keys[index] ?? '') === index)
    .map((indents) => ({ indents, oddities: countOddities(indents, input) }))
    .sort((a, b) => a.oddities - b.oddities);
}

function continues(line: Line, previous: Line | undefined): boolean {
  return CONTINUES.test(line.body) || LEFT_OPEN.test(previous?.body ?? '');
}

/** Counts the lines that are indented as code seldom is, or with the wrong character. */
function countOddities(indents: string[], { lines, next, unit = '' }: IndentationInput): number {
  const placed = lines.map((line, index) => ({ ...line, indent: indents[index] ?? '' }));
  let oddities = indents.filter((indent) => indent.includes(wrongIndentFor(unit))).length;
  let previous: Line | undefined;
  let [isAfterBlank, isContinuing] = [false, false];
  for (const line of next ? [...placed, next] : placed) {
    if (!line.body) {
      isAfterBlank = true;
      continue;
    }
    const isAfterProse = PROSE.test(previous?.body ?? '');
    if (previous) {
      const closes = CLOSES_BLOCK.test(line.body);
      const isDeeper = line.indent === previous.indent + unit;
      const isLevel = line.indent === previous.indent;
      const mayStepOut = isAfterBlank || isContinuing || closes || line === next;
      let isUsual = isLevel || (mayStepOut && previous.indent.startsWith(line.indent));
      if (OPENS_BLOCK.test(previous.body) && !closes) isUsual = isDeeper;
      else if (isAfterProse) isUsual ||= isDeeper;
      else if (continues(line, previous))
        isUsual = isDeeper || (isLevel && (isContinuing || CLOSES_BLOCK.test(previous.body)));
      if (!isUsual) oddities++;
    }
    [isAfterBlank, isContinuing] = [false, isAfterProse || continues(line, previous)];
    previous = line;
  }
  return oddities;
}

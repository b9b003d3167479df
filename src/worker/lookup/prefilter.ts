import type { AST } from '@eslint-community/regexpp';
import { escapePattern, type Pattern } from './pattern';

// Trying a pattern on every line is several times slower than ripgrep. Like ripgrep, this picks the rarest
// piece that every match must hold, looks for that in the whole text, and leaves few lines to try.

/** One character of a match. */
interface Atom {
  source: string;
  /** Set if only this character matches. */
  literal?: string;
  /** The share of a typical text's characters that match. */
  frequency: number;
}

/** Runs of characters, of which every match holds at least one. */
type Required = Atom[][];

/** The offset of the next place, at or after `from`, whose line may match; or -1. */
export type Prefilter = (text: string, from: number) => number;

/** Roughly the characters of source code, commonest first. Only speed depends on the order. */
const BY_FREQUENCY = ' etrsaniolc,d()pum_f.h=gx1y0b2"-\'v*:/w;3k[]TSE{}>45IAR+C6N89P7DO#`LMFqz<\\jBUG|H&VW!';
const SHARES = Array.from({ length: 128 }, (_, code) => {
  const rank = BY_FREQUENCY.indexOf(String.fromCharCode(code));
  return rank < 0 ? 0.0002 : rank === 0 ? 0.2 : 0.055 * 0.94 ** rank;
});
/** A longer run is no rarer in practice, and a counted repeat could ask for a huge one. */
const LONGEST_RUN = 24;
/** Commoner than this, a piece is in nearly every line. */
const USEFUL_FREQUENCY = 0.1;

export function prefilterOf({ regex, syntax }: Pattern): Prefilter {
  const required = requiredOfAny(syntax.alternatives, regex.flags);
  if (frequencyOf(required) > USEFUL_FREQUENCY) return (_, from) => from;
  const [only, other] = required;
  if (only && !other && only.every(({ literal }) => literal !== undefined)) return literalFinder(only);
  const finder = new RegExp(required.map(sourceOf).join('|'), `g${regex.flags}`);
  return (text, from) => {
    finder.lastIndex = from;
    return finder.exec(text)?.index ?? -1;
  };
}

/**
 * Says whether a line matches, as the pattern's own expression does, but faster. That one would start `\w+\s*=`
 * at every letter; this starts at the `=` and looks behind.
 */
export function lineTestOf({ regex, syntax }: Pattern): (line: string) => boolean {
  // A back reference cannot look behind for a group that is matched later.
  const source = /\\[1-9k]/.test(regex.source)
    ? regex.source
    : syntax.alternatives.map((alternative) => fromRarestAtom(alternative, regex.flags)).join('|');
  const reordered = new RegExp(source, regex.flags);
  const shortest = shortestOf(syntax);
  return (line) => line.length >= shortest && reordered.test(line);
}

function fromRarestAtom({ elements, raw }: AST.Alternative, flags: string): string {
  const [first] = elements;
  if (first?.type !== 'Quantifier' && first?.type !== 'CapturingGroup' && first?.type !== 'Group') return raw;
  const frequencies = elements.map((element) => {
    const { min, inner } = repeatOf(element);
    return (min > 0 && atomOf(inner, flags)?.frequency) || Infinity;
  });
  const at = frequencies.indexOf(Math.min(...frequencies));
  if (frequencies[at] === Infinity) return raw;
  const { min, max, inner } = repeatOf(elements[at]!);
  const atom = `(?:${inner.raw})`;
  const [before, after] = [elements.slice(0, at), elements.slice(at + 1)].map((part) =>
    part.map((element) => element.raw).join(''),
  );
  return `${atom}(?<=${before}${atom})${atom}{${min - 1},${max === Infinity ? '' : max - 1}}${after}`;
}

function shortestOf({ alternatives }: { alternatives: AST.Alternative[] }): number {
  const lengthOf = (element: AST.Element) => {
    const { min, inner } = repeatOf(element);
    if (inner.type === 'Assertion' || inner.type === 'Backreference') return 0;
    return min * (inner.type === 'Group' || inner.type === 'CapturingGroup' ? shortestOf(inner) : 1);
  };
  return Math.min(
    ...alternatives.map(({ elements }) => elements.reduce((sum, element) => sum + lengthOf(element), 0)),
  );
}

function repeatOf(element: AST.Element): { min: number; max: number; inner: AST.Element } {
  return element.type === 'Quantifier'
    ? { ...element, inner: element.element }
    : { min: 1, max: 1, inner: element };
}

function sourceOf(run: Atom[]): string {
  return run.map(({ source }) => source).join('');
}

/** `indexOf` looks for its first character with memchr, so it is fastest when that one is rare. */
function literalFinder(run: Atom[]): Prefilter {
  const starts = run.slice(0, Math.max(1, run.length - 2)).map(({ frequency }) => frequency);
  const needle = run
    .slice(starts.indexOf(Math.min(...starts)))
    .map(({ literal }) => literal)
    .join('');
  return (text, from) => text.indexOf(needle, from);
}

function frequencyOf(required: Required): number {
  return required.reduce((sum, run) => sum + run.reduce((product, atom) => product * atom.frequency, 1), 0);
}

function requiredOfAny(alternatives: AST.Alternative[], flags: string): Required {
  return alternatives.flatMap(({ elements }) => requiredOfSequence(elements, flags));
}

function requiredOfSequence(elements: AST.Element[], flags: string): Required {
  let run: Atom[] = [];
  const choices: Required[] = [[run]];
  const startRun = (atoms: Atom[]) => choices.push([(run = atoms)]);
  for (const element of elements) {
    if (element.type === 'Assertion') continue;
    const { min, max, inner } = repeatOf(element);
    const atom = atomOf(inner, flags);
    if (atom) {
      const repeated = Array<Atom>(Math.min(min, LONGEST_RUN)).fill(atom);
      run.push(...repeated);
      if (repeated.length < max) startRun(repeated);
      continue;
    }
    if (min > 0 && (inner.type === 'Group' || inner.type === 'CapturingGroup'))
      choices.push(requiredOfAny(inner.alternatives, flags));
    startRun([]);
  }
  return choices.reduce((best, choice) => (frequencyOf(choice) < frequencyOf(best) ? choice : best));
}

function atomOf(element: AST.Element, flags: string): Atom | undefined {
  if (element.type !== 'Character' && element.type !== 'CharacterClass' && element.type !== 'CharacterSet')
    return undefined;
  const character = element.type === 'Character' ? String.fromCodePoint(element.value) : undefined;
  const source = character === undefined ? element.raw : escapePattern(character);
  const regex = new RegExp(source, flags);
  const frequency = SHARES.reduce(
    (sum, share, code) => (regex.test(String.fromCharCode(code)) ? sum + share : sum),
    0,
  );
  const hasCases = flags.includes('i') && character?.toLowerCase() !== character?.toUpperCase();
  return { source, literal: hasCases ? undefined : character, frequency: frequency || 0.0002 };
}

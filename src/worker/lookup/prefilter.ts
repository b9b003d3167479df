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
    const {
      min,
      max,
      element: inner,
    } = element.type === 'Quantifier' ? element : { min: 1, max: 1, element };
    const atom = atomOf(inner, flags);
    if (atom) {
      const repeated = Array<Atom>(Math.min(min, LONGEST_RUN)).fill(atom);
      run.push(...repeated);
      if (repeated.length < max) startRun(repeated);
      continue;
    }
    if (min > 0 && 'alternatives' in inner && inner.type !== 'Assertion')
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

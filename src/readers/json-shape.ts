import { Tokenizer, TokenType } from '@streamparser/json';
import { countNewlines, type Count } from '../core/retrieval/text';
import { formatCount, MASK, sum } from '../core/util';
import type { Digest } from './reader';
import { detached, shortened } from './strings';

/** An object with more distinct keys than this is a map from ids to values, and its members share one shape. */
const MAX_KEYS = 100;
/** Deeper values, and those at further paths, are counted in their container only. */
const MAX_DEPTH = 12;
const MAX_PATHS = 10_000;
const COUNTED_VALUES = 250;
const LISTED_VALUES = 5;
const VALUE_LENGTH = 50;
const MOST_TOKENS = 6000;
/** A counted string keeps its opening quote. */
const MASKED_VALUE = `"${MASK}`;

type JsonType = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

/** All the values at one path. */
class Shape {
  readonly types = new Map<JsonType, number>();
  keys = new Map<string, Shape>();
  /** An array's items. */
  items: Shape | undefined;
  /** The members of an object that is a map. */
  members: Shape | undefined;
  readonly numbers = { least: Infinity, most: -Infinity };
  readonly lengths = { least: Infinity, most: -Infinity };
  /** Dropped once there are too many to count exactly. */
  values: Map<string, number> | undefined = new Map();
  example: string | undefined;
  /** These all read alike, so they would give a false number of distinct values. */
  masked = 0;

  addType(type: JsonType, times = 1): void {
    this.types.set(type, (this.types.get(type) ?? 0) + times);
  }

  addValue(value: string, times = 1): void {
    const known = this.values?.get(value);
    if (value === MASKED_VALUE) this.masked += times;
    else if (known) this.values!.set(value, known + times);
    else if (this.values && this.values.size < COUNTED_VALUES && value.length < 1000)
      this.values.set(detached(value), times);
    else this.values = undefined;
  }

  memberFor(key: string, create: () => Shape | undefined): Shape | undefined {
    let member = this.members ?? this.keys.get(key);
    if (member) return member;
    if (this.keys.size >= MAX_KEYS) return this.becomeMap();
    if ((member = create())) this.keys.set(detached(key), member);
    return member;
  }

  private becomeMap(): Shape {
    this.example ??= this.keys.keys().next().value;
    this.members ??= new Shape();
    for (const member of this.keys.values()) this.members.absorb(member);
    this.keys = new Map();
    return this.members;
  }

  absorb(other: Shape): void {
    for (const [type, times] of other.types) this.addType(type, times);
    for (const range of ['numbers', 'lengths'] as const) {
      this[range].least = Math.min(this[range].least, other[range].least);
      this[range].most = Math.max(this[range].most, other[range].most);
    }
    this.masked += other.masked;
    if (other.values) for (const [value, times] of other.values) this.addValue(value, times);
    else this.values = undefined;
    this.example ??= other.example;
    if (other.items) (this.items ??= new Shape()).absorb(other.items);
    if (other.members) this.becomeMap().absorb(other.members);
    for (const [key, member] of other.keys) this.memberFor(key, () => new Shape())!.absorb(member);
  }

  get size(): number {
    return 1 + sum([...this.keys.values(), this.items, this.members], (shape) => shape?.size ?? 0);
  }
}

/** The shape of a JSON file: each path with its types, its counts, and its range or commonest values. */
export async function digestJson(blocks: () => AsyncIterable<string>): Promise<Digest | undefined> {
  const root = new Shape();
  const open: { shape: Shape | undefined; isArray: boolean; length: number; key?: string }[] = [];
  let paths = 0;
  let isPartial = false;
  let isFull = false;
  const create = () => {
    // Objects that have become maps gave their paths back.
    if (!isFull && ++paths > MAX_PATHS) isFull = (paths = root.size) > MAX_PATHS * 0.9;
    if (open.length <= MAX_DEPTH && !isFull) return new Shape();
    isPartial = true;
    return undefined;
  };

  function enter(type: JsonType): Shape | undefined {
    const parent = open.at(-1);
    let shape: Shape | undefined = root;
    if (parent) {
      parent.length++;
      shape =
        parent.shape &&
        (parent.isArray
          ? (parent.shape.items ??= create())
          : parent.shape.memberFor(parent.key ?? '', create));
      parent.key = undefined;
    }
    shape?.addType(type);
    return shape;
  }

  const tokenizer = new Tokenizer();
  tokenizer.onToken = ({ token, value }) => {
    const parent = open.at(-1);
    if (token === TokenType.COMMA || token === TokenType.COLON) return;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      const isArray = token === TokenType.LEFT_BRACKET;
      if (open.push({ shape: enter(isArray ? 'array' : 'object'), isArray, length: 0 }) > 10_000)
        throw new SyntaxError();
    } else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) {
      open.pop();
      if (parent?.isArray && parent.shape) widen(parent.shape.lengths, parent.length);
    } else if (parent && !parent.isArray && parent.key === undefined) parent.key = String(value);
    else addScalar(enter(value === null ? 'null' : (typeof value as JsonType)), value);
  };

  let line = 1;
  let damage = '';
  for await (const block of blocks()) {
    try {
      // A mask may stand where a number did.
      tokenizer.write(
        block.includes(MASK)
          ? block.replaceAll(`: ${MASK}`, ': null').replaceAll(`":${MASK}`, '":null')
          : block,
      );
    } catch {
      damage = `WARNING: it stops being valid JSON at or after line ${line}, and only what comes before is counted.\n`;
      if (line === 1 && root.size < 3) return undefined;
      break;
    }
    line += countNewlines(block);
  }
  if (!damage && open.length > 0)
    damage = 'WARNING: the file is cut short, so its last values are incomplete.\n';

  const opening =
    `The shape of this JSON: each path, with how many values it has of each type. ${damage || isFull ? '' : 'Counts are exact, over the whole file. '}` +
    `[] is any item of an array, and .* any member of an object that has many keys.${isPartial ? ' Some deep paths are left out.' : ''}\n${damage}`;
  return (room, count) => fitLines(opening, [...describe(root, '$', 0)], room, count);
}

function addScalar(shape: Shape | undefined, value: unknown): void {
  if (!shape || value === null) return;
  if (typeof value === 'number') widen(shape.numbers, value);
  // Strings keep an opening quote, to tell "1" from 1.
  const text = typeof value === 'string' ? `"${value}` : String(value as number | boolean);
  if (typeof value === 'string') shape.example ??= detached(shortened(value, VALUE_LENGTH));
  shape.addValue(text);
}

function widen(range: { least: number; most: number }, value: number): void {
  if (value < range.least) range.least = value;
  if (value > range.most) range.most = value;
}

function* describe(shape: Shape, path: string, depth: number): Generator<{ text: string; depth: number }> {
  const { types, numbers, lengths, values, example, members, masked } = shape;
  const facts = [[...types].map(([type, times]) => `${formatCount(times)} ${type}`).join(', ')];
  if (masked > 0) facts.push(`${formatCount(masked)} masked, and in no other figure`);
  if (lengths.most >= 0)
    facts.push(
      lengths.least === lengths.most
        ? `${formatCount(lengths.most)} items`
        : `${formatCount(lengths.least)} to ${formatCount(lengths.most)} items`,
    );
  if (numbers.least < numbers.most) facts.push(`from ${numbers.least} to ${numbers.most}`);
  if (values && values.size > 0) {
    const shown = (value: string) =>
      value.startsWith('"') ? JSON.stringify(shortened(value.slice(1), VALUE_LENGTH)) : value;
    const top = [...values]
      .sort((a, b) => b[1] - a[1])
      .slice(0, values.size <= 2 * LISTED_VALUES ? undefined : LISTED_VALUES);
    facts.push(
      `${values.size} distinct: ${top.map(([value, times]) => `${shown(value)} ${formatCount(times)}×`).join(', ')}`,
    );
  } else if (example !== undefined)
    facts.push(`${members ? 'keys ' : ''}such as ${JSON.stringify(shortened(example, VALUE_LENGTH))}`);
  yield { text: `${path}: ${facts.join('; ')}\n`, depth };

  if (shape.items) yield* describe(shape.items, `${path}[]`, depth + 1);
  if (members) yield* describe(members, `${path}.*`, depth + 1);
  for (const [key, member] of shape.keys) {
    const step = /^[\w$@-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(shortened(key, VALUE_LENGTH))}]`;
    yield* describe(member, path + step, depth + 1);
  }
}

/** The deepest paths are left out first. */
function fitLines(
  opening: string,
  lines: { text: string; depth: number }[],
  room: number,
  count: Count,
): string {
  const omission = (paths: number) => `[No room for ${formatCount(paths)} more paths.]\n`;
  let left = Math.min(room, MOST_TOKENS) - count(opening + omission(lines.length));
  const kept = new Set<unknown>();
  for (const line of lines.toSorted((a, b) => a.depth - b.depth)) {
    if ((left -= count(line.text)) < 0) break;
    kept.add(line);
  }
  if (kept.size === 0) return '';
  const body = lines.filter((line) => kept.has(line)).map(({ text }) => text);
  return opening + body.join('') + (kept.size < lines.length ? omission(lines.length - kept.size) : '');
}

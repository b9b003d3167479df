import { detached } from '../strings';

/** Counting this many distinct values misses the processor's cache at each cell, which a long table cannot afford. */
const COSTLY = { distinct: 20_000, cells: 300_000 };
/** When the values are too many, this many of the commonest keep their own counts. */
const KEPT = 200;
const MOST_SHARED_COUNTERS = 1 << 16;
const MAX_CANDIDATES = 1000;
const RECENT = 256;
/** Fewer than there are counters, so that the marks stay in the processor's cache. */
const MARKS = 4096;
/** A shared counter is seldom in that cache. So many are raised in one go, so that the waits for them overlap. */
const RAISED_AT_ONCE = 64;

interface Count {
  value: string;
  times: number;
}

export type Counted = [value: string, times: number];

/**
 * How often each value occurs, in bounded memory. Up to `capacity` distinct values are all counted exactly. Past
 * that, most share counters by their hash, which bounds how common any of them can be. One that may be common is a
 * candidate, and a second pass counts those exactly.
 */
export class ValueCounts {
  /** How many distinct values there are, or were when the counting of them stopped. */
  distinct = 0;
  private counts = new Map<string, Count>();
  /** A column of a few values finds each here, by its length and ends, which is quicker than hashing it. */
  private readonly recent = Array.from<Count | undefined>({ length: RECENT });
  private cells = 0;
  private shared: Int32Array | undefined;
  /** Marks the counters of the values that keep their own counts, so that few others need looking up. */
  private mayHaveOwnCount: Uint8Array | undefined;
  private unraised: (Count & { counter: number })[] = [];
  private readonly candidates = new Map<string, { times: number }>();
  private isRecounted = false;

  /** `onUncounted` is given each value that will not be among the `entries`. */
  constructor(
    private readonly capacity = Infinity,
    private readonly onUncounted?: (value: string, times: number) => void,
  ) {}

  get isComplete(): boolean {
    return this.shared === undefined;
  }

  add(value: string, times = 1): void {
    const { shared } = this;
    this.cells += times;
    if (shared) {
      const counter = counterOf(value, shared);
      const known = this.mayHaveOwnCount![counter & (MARKS - 1)] ? this.counts.get(value) : undefined;
      if (known) known.times += times;
      else this.share(value, times, counter);
      return;
    }
    const place =
      (value.length * 41 + value.charCodeAt(0) * 13 + value.charCodeAt(value.length - 1)) & (RECENT - 1);
    let known = this.recent[place];
    if (known?.value !== value)
      known = this.recent[place] = this.counts.get(value) ?? this.addDistinct(value);
    known.times += times;
    const isCostly = this.distinct > COSTLY.distinct && this.cells > COSTLY.cells;
    if (this.onUncounted && (isCostly || this.distinct > this.capacity)) this.startSharing();
  }

  private addDistinct(slice: string): Count {
    const count = { value: detached(slice), times: 0 };
    this.distinct = this.counts.set(count.value, count).size;
    return count;
  }

  private startSharing(): void {
    const all = this.counts;
    const size = Math.min(MOST_SHARED_COUNTERS, 2 ** Math.ceil(Math.log2(this.capacity * 2)));
    const kept = topOf(this.entries(), KEPT).filter(([, times]) => times > 1);
    this.counts = new Map(kept.map(([value, times]) => [value, { value, times }]));
    this.shared = new Int32Array(size);
    this.mayHaveOwnCount = new Uint8Array(MARKS);
    for (const [value, { times }] of all) {
      const counter = counterOf(value, this.shared);
      if (this.counts.has(value)) this.mayHaveOwnCount[counter & (MARKS - 1)] = 1;
      else this.share(value, times, counter);
    }
  }

  private share(value: string, times: number, counter: number): void {
    if (this.unraised.push({ value, times, counter }) === RAISED_AT_ONCE) this.raiseCounters();
    this.onUncounted!(value, times);
  }

  private raiseCounters(): void {
    const { shared, candidates, unraised } = this;
    if (!shared) return;
    // This is far above what chance puts in one counter.
    const common = Math.floor(40 + (6 * this.cells) / shared.length);
    for (const { value, times, counter } of unraised) {
      if ((shared[counter]! += times) > common && candidates.size < MAX_CANDIDATES && !candidates.has(value))
        candidates.set(detached(value), { times: 0 });
    }
    this.unraised = [];
  }

  *entries(): Iterable<Counted> {
    for (const [value, { times }] of this.counts) yield [value, times];
  }

  /** Whether a candidate could be among the `places` commonest values. */
  needsRecount(places: number): boolean {
    this.raiseCounters();
    const { shared, candidates } = this;
    if (!shared || candidates.size === 0) return false;
    const last = topOf(this.entries(), places)[places - 1]?.[1] ?? 0;
    const others = new Set([...candidates.keys()].map((value) => counterOf(value, shared)));
    const bound = shared.reduce(
      (most, times, counter) => (others.has(counter) ? most : Math.max(most, times)),
      0,
    );
    return [...others].some((counter) => shared[counter]! > Math.max(last, 1.5 * bound));
  }

  recount(value: string): void {
    this.isRecounted = true;
    const candidate = this.candidates.get(value);
    if (!candidate) return;
    candidate.times++;
    this.shared![counterOf(value, this.shared!)]!--;
  }

  /** The values that are certain to be the commonest, and the most times that any other can occur. */
  commonest(places: number): { values: Counted[]; othersAtMost: number } {
    this.raiseCounters();
    const recounted = this.isRecounted
      ? [...this.candidates].map(([value, { times }]): Counted => [value, times])
      : [];
    const top = topOf([...topOf(this.entries(), places + 1), ...recounted], places + 1);
    const bound = this.shared?.reduce((most, times) => Math.max(most, times), 0) ?? 0;
    const values = top.slice(0, places).filter(([, times]) => times >= bound);
    return { values, othersAtMost: Math.max(bound, top[values.length]?.[1] ?? 0) };
  }
}

function counterOf(value: string, counters: Int32Array): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < value.length; at++) hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 15)) & (counters.length - 1);
}

function topOf(entries: Iterable<Counted>, places: number): Counted[] {
  const top: Counted[] = [];
  for (const entry of entries) {
    if (top.length === places && entry[1] <= top.at(-1)![1]) continue;
    top.splice(top.findLastIndex(([, times]) => times >= entry[1]) + 1, 0, entry);
    if (top.length > places) top.pop();
  }
  return top;
}

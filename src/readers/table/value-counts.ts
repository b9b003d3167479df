import { detached } from '../strings';

const MAX_CANDIDATES = 1000;

/**
 * How often each value occurs, in bounded memory. The first `capacity` distinct values are counted exactly. Later
 * ones share counters by their hash, which bounds how common any of them can be; one that may be common is a
 * candidate, and a second pass counts those exactly.
 */
export class ValueCounts {
  private readonly counts = new Map<string, { times: number }>();
  private shared: Uint32Array | undefined;
  private sharedTotal = 0;
  private readonly candidates = new Map<string, { times: number }>();
  private isRecounted = false;

  constructor(private readonly capacity: number) {}

  get isComplete(): boolean {
    return this.shared === undefined;
  }

  /** False if the value got no count of its own, so that it will not be among the `entries`. */
  add(value: string, occurrences = 1): boolean {
    const known = this.counts.get(value);
    if (known) known.times += occurrences;
    else if (this.counts.size < this.capacity) this.counts.set(detached(value), { times: occurrences });
    else {
      this.shared ??= new Uint32Array(2 ** Math.ceil(Math.log2(this.capacity * 2)));
      const times = (this.shared[this.bucketOf(value)]! += occurrences);
      this.sharedTotal += occurrences;
      if (times > this.threshold && this.candidates.size < MAX_CANDIDATES && !this.candidates.has(value))
        this.candidates.set(detached(value), { times: 0 });
      return false;
    }
    return true;
  }

  /** Far above what chance puts in one counter. */
  private get threshold(): number {
    return 24 + (4 * this.sharedTotal) / this.shared!.length;
  }

  *entries(): Iterable<[value: string, times: number]> {
    for (const [value, { times }] of this.counts) yield [value, times];
  }

  get distinct(): number {
    return this.counts.size;
  }

  /** Whether a candidate could be among the `places` commonest values. */
  needsRecount(places: number): boolean {
    if (this.candidates.size === 0) return false;
    const last = topOf(this.entries(), places).at(-1)![1];
    return [...this.candidates.keys()].some((value) => this.shared![this.bucketOf(value)]! > last);
  }

  recount(value: string): void {
    this.isRecounted = true;
    const candidate = this.candidates.get(value);
    if (!candidate) return;
    candidate.times++;
    this.shared![this.bucketOf(value)]!--;
  }

  /** The values that are certain to be the commonest, and the most times that any other can occur. */
  commonest(places: number): { values: [value: string, times: number][]; othersAtMost: number } {
    const recounted = this.isRecounted
      ? [...this.candidates].map(([value, { times }]): [string, number] => [value, times])
      : [];
    const top = topOf([...topOf(this.entries(), places + 1), ...recounted], places + 1);
    const bound = this.shared?.reduce((most, times) => Math.max(most, times), 0) ?? 0;
    const values = top.slice(0, places).filter(([, times]) => times >= bound);
    return { values, othersAtMost: Math.max(bound, top[values.length]?.[1] ?? 0) };
  }

  private bucketOf(value: string): number {
    let hash = 0x811c9dc5 | 0;
    for (let at = 0; at < value.length; at++) hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193);
    return (hash ^ (hash >>> 15)) & (this.shared!.length - 1);
  }
}

function topOf(entries: Iterable<[string, number]>, places: number): [string, number][] {
  const top: [string, number][] = [];
  for (const entry of entries) {
    if (top.length === places && entry[1] <= top.at(-1)![1]) continue;
    top.splice(top.findLastIndex(([, times]) => times >= entry[1]) + 1, 0, entry);
    if (top.length > places) top.pop();
  }
  return top;
}

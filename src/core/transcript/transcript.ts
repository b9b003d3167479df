import type { ChatLog, Clock } from '../ports';
import type { JobResult, Entry, LinkedEntry, Message, NewEntry } from '../types';
import { Queue, type Wording } from '../util';
import { newId } from '../util/hash';
import { forEachWithPauses } from '../util/yield';
import { Decisions } from './decisions';
import { isQuestion, readHistory, type History } from './history';

const UNLINKED: ReadonlySet<Entry['kind']> = new Set(['title', 'consent', 'digest', 'decision']);

/** What an entry has for a time and a parent until it is stored. */
export function unstored(): Pick<LinkedEntry, 'id' | 'at' | 'parent'> {
  return { id: newId(), at: 0, parent: null };
}

/** Everything that happened in one chat. It only grows, and an entry is in it only once it is stored. */
export class Transcript {
  private readonly all: Entry[] = [];
  private readonly linked = new Map<string, { entry: LinkedEntry; parent: string | null }>();
  private readonly questionsByParent = new Map<string | null, string[]>();
  /** Holds only the few questions that have several versions, so that it is quick to ask about all of them. */
  private readonly versions = new Map<string, string[]>();
  private readonly jobResultsByKey = new Map<string, JobResult>();
  private head: string | null = null;
  private current: { lineage?: LinkedEntry[]; history?: History } = {};
  /** The last history that was read, which a longer branch needs only to add to. */
  private lastRead?: { history: History; length: number; tip?: LinkedEntry };
  private readonly queue = new Queue();
  readonly decisions = new Decisions();
  title?: string;
  /** The user does not want to be asked about the cost of a send in this chat. */
  consented = false;

  constructor(
    private readonly log: ChatLog,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {}

  get entries(): readonly Entry[] {
    return this.all;
  }

  /** The current branch, from the root. */
  get lineage(): readonly LinkedEntry[] {
    return (this.current.lineage ??= this.lineageOf(this.head));
  }

  get history(): History {
    if (this.current.history) return this.current.history;
    const { lineage, lastRead } = this;
    const known = lastRead && lineage[lastRead.length - 1] === lastRead.tip ? lastRead : undefined;
    const history = readHistory(lineage.slice(known?.length), known?.history);
    this.lastRead = { history, length: lineage.length, tip: lineage.at(-1) };
    return (this.current.history = history);
  }

  private lineageOf(id: string | null): LinkedEntry[] {
    const lineage: LinkedEntry[] = [];
    for (let node = this.nodeOf(id); node; node = this.nodeOf(node.parent)) lineage.push(node.entry);
    return lineage.reverse();
  }

  entry(id: string): LinkedEntry | undefined {
    return this.linked.get(id)?.entry;
  }

  jobResult(key: string): JobResult | undefined {
    return this.jobResultsByKey.get(key);
  }

  jobResults(): Iterable<JobResult> {
    return this.jobResultsByKey.values();
  }

  /** The questions that were asked at the same point as this one, itself included, oldest first. */
  versionsOf({ id }: Message): readonly string[] {
    return this.versions.get(id) ?? [id];
  }

  parentOf(id: string): string | null {
    return this.linked.get(id)?.parent ?? null;
  }

  /** The newest entry that descends from this one. */
  tipOf(id: string): string {
    const descendants = new Set<string | null>([id]);
    let tip = id;
    for (const [candidate, { parent }] of this.linked) {
      if (!descendants.has(parent)) continue;
      descendants.add(candidate);
      tip = candidate;
    }
    return tip;
  }

  /** Takes in what is stored but not yet known, and gives a sentence for each damaged line. */
  sync(onEntry?: (entry: Entry) => void): Promise<Wording[]> {
    return this.queue.run(async () => {
      const { entries, problems } = await this.log.read(onEntry);
      await this.addEntries(entries);
      return problems;
    });
  }

  /** Stores entries one after another, following `parent` or else the end of the current branch. */
  append(fresh: readonly NewEntry[], parent?: string | null): Promise<void> {
    return this.queue.run(async () => {
      let previous = parent === undefined ? this.head : parent;
      const entries = fresh.map((entry) => {
        const stamped = { ...entry, id: entry.id ?? newId(), at: this.clock.now() };
        if (UNLINKED.has(entry.kind)) return stamped as Entry;
        const linked = { ...stamped, parent: previous } as Entry;
        previous = stamped.id;
        return linked;
      });
      await this.store(entries);
    });
  }

  /** Stores entries of another chat as they are. */
  appendCopies(entries: readonly Entry[]): Promise<void> {
    return this.queue.run(() => this.store([...entries]));
  }

  private async store(entries: Entry[]): Promise<void> {
    if (entries.length === 0) return;
    await this.log.append(entries);
    await this.addEntries(entries);
  }

  private nodeOf(id: string | null) {
    return id === null ? undefined : this.linked.get(id);
  }

  private async addEntries(entries: Entry[]): Promise<void> {
    await forEachWithPauses(entries, (entry) => {
      this.all.push(entry);
      if (entry.kind === 'title') this.title = entry.title;
      else if (entry.kind === 'consent') this.consented = true;
      else if (entry.kind === 'digest') this.jobResultsByKey.set(entry.key, entry);
      else if (entry.kind === 'decision') this.decisions.add(entry);
      else this.link(entry);
    });
    if (entries.length > 0) this.onChange();
  }

  private link(entry: LinkedEntry): void {
    if (this.linked.has(entry.id)) return;
    // An entry whose parent was on a damaged line follows the entry before it, so nothing else is lost.
    const parent = entry.parent === null || this.linked.has(entry.parent) ? entry.parent : this.head;
    this.linked.set(entry.id, { entry, parent });
    this.head = entry.id;
    this.current = {};
    if (entry.kind !== 'message' || !isQuestion(entry)) return;
    const siblings = this.questionsByParent.get(parent) ?? [];
    siblings.push(entry.id);
    this.questionsByParent.set(parent, siblings);
    if (siblings.length > 1) for (const id of siblings.slice(-2)) this.versions.set(id, siblings);
  }
}

import { detached, shortened } from '../strings';
import type { LogEvent } from './events';
import { hashOfFields, MAX_FIELDS, scanFields, VARIABLE } from './fields';
import { eventsOf, kindsOf, type Kind, type Wording } from './kinds';
import { ALARMING_FIELDS, severityOf } from './severity';

/** With this many wordings, the kinds that have the most are merged to make room. */
const MAX_WORDINGS = 20_000;
const LEAST_MERGED = 100;
/** A table that stays full still takes this many wordings that speak of trouble. */
const RESERVED_FOR_TROUBLE = 5000;
const MAX_MERGED_KINDS = 500;
const MAX_LINE_LENGTH = 1500;
const MAX_MESSAGE_LENGTH = 3000;

/** Counts the events of a log by their wording, in bounded memory. */
export class WordingTable {
  /** The events for whose wording there was no room. */
  ungrouped = 0;
  private byHash = new Map<number, Wording[]>();
  private size = 0;
  /** Set once merging makes no more room. */
  private capacity: number | undefined;
  /** The merged kinds, by their number of fields. */
  private readonly templates = new Map<number, Wording[]>();
  private readonly fields = new Int32Array(MAX_FIELDS);
  /** The wordings whose last message is still a slice of the present block. */
  private recent: Wording[] = [];
  private lastLineOfBlock = 0;

  add(event: LogEvent): void {
    const count = scanFields(event.message, this.fields);
    const hash = hashOfFields(this.fields, count);
    const wording = this.find(hash, count) ?? this.findTemplate(count);
    if (!wording) return this.addWording(event, hash, count);
    if (wording.lastLine <= this.lastLineOfBlock) this.recent.push(wording);
    wording.count++;
    wording.lastLine = event.line;
    wording.lastMessage = event.message;
  }

  /** Lets go of the block that has just been read. */
  endBlock(): void {
    for (const wording of this.recent) {
      wording.lastMessage = detached(wording.lastMessage.slice(0, MAX_MESSAGE_LENGTH));
      this.lastLineOfBlock = Math.max(this.lastLineOfBlock, wording.lastLine);
    }
    this.recent = [];
    if (this.size >= MAX_WORDINGS && !this.capacity) this.mergeLargestKinds();
  }

  kinds(): Kind[] {
    return kindsOf([...this.byHash.values(), ...this.templates.values()].flat());
  }

  private find(hash: number, count: number): Wording | undefined {
    const candidates = this.byHash.get(hash);
    if (!candidates) return undefined;
    for (const wording of candidates) {
      let place = wording.fields.length === count ? 0 : Infinity;
      while (place < count && wording.fields[place] === this.fields[place]) place++;
      if (place === count) return wording;
    }
    return undefined;
  }

  private findTemplate(count: number): Wording | undefined {
    const matches = (expected: number, field: number) =>
      expected === field || (expected === VARIABLE && !ALARMING_FIELDS.has(field));
    for (const template of this.templates.get(count) ?? []) {
      let place = 0;
      while (place < count && matches(template.fields[place]!, this.fields[place]!)) place++;
      if (place === count) return template;
    }
    return undefined;
  }

  private addWording({ line, message: whole, lines }: LogEvent, hash: number, count: number): void {
    if (this.capacity) {
      const isTrouble = this.fields.subarray(0, count).some((field) => ALARMING_FIELDS.has(field));
      if (!isTrouble || this.size >= this.capacity) {
        this.ungrouped++;
        return;
      }
    }
    const message = detached(whole.slice(0, MAX_MESSAGE_LENGTH));
    const example = lines
      ? detached(lines.map((each) => shortened(each, MAX_LINE_LENGTH)).join('\n'))
      : shortened(message, MAX_LINE_LENGTH);
    const wording: Wording = {
      fields: this.fields.slice(0, count),
      severity: severityOf(message, this.fields.subarray(0, count)),
      count: 1,
      firstLine: line,
      lastLine: line,
      message,
      example,
      lastMessage: message,
      isMerged: false,
    };
    this.insert(hash, wording);
    this.recent.push(wording);
  }

  private insert(hash: number, wording: Wording): void {
    this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), wording]);
    this.size++;
  }

  private mergeLargestKinds(): void {
    const before = this.size;
    const kinds = kindsOf([...this.byHash.values()].flat());
    let mergedKinds = [...this.templates.values()].flat().length;
    this.byHash = new Map();
    this.size = 0;
    for (const kind of kinds) {
      if (kind.wordings.length < LEAST_MERGED || mergedKinds++ >= MAX_MERGED_KINDS) {
        for (const wording of kind.wordings) this.insert(hashOfFields(wording.fields), wording);
        continue;
      }
      const { length } = kind.pattern;
      const template = { ...summaryOf(kind), fields: kind.pattern, isMerged: true };
      this.templates.set(length, [...(this.templates.get(length) ?? []), template]);
    }
    if (this.size > before * 0.9) this.capacity = this.size + RESERVED_FOR_TROUBLE;
  }
}

/** A kind as if it were one wording: that of its first event, with the count and the last event of them all. */
export function summaryOf(kind: Kind): Wording {
  const first = kind.wordings.reduce((a, b) => (b.firstLine < a.firstLine ? b : a));
  const { lastLine, lastMessage } = kind.wordings.reduce((a, b) => (b.lastLine > a.lastLine ? b : a));
  return { ...first, count: eventsOf(kind), lastLine, lastMessage };
}

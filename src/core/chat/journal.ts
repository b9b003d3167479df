import type { ChatLog, Clock } from '../ports';
import { Transcript } from '../transcript/transcript';
import type { Activity, ChatEvent, Notice, NoticeItem } from '../types';
import { messageOf, untilAborted } from '../util';
import { hashOf, newId } from '../util/hash';

/** One chat's transcript, the right to extend it, and those who are watching it. */
export class Journal {
  readonly transcript: Transcript;
  activity: Activity = { kind: 'idle' };
  streaming?: { text: string; thinking: string };
  /** Notices that are shown although they are not in the log. */
  unsaved: NoticeItem[] = [];
  private damage: string[] = [];
  private readonly listeners = new Set<(event: ChatEvent) => void>();
  private hold?: { release: Promise<() => Promise<void>>; holders: number };

  constructor(
    private readonly log: ChatLog,
    clock: Clock,
  ) {
    this.transcript = new Transcript(log, clock, () => this.emit({ kind: 'changed' }));
  }

  subscribe(listener: (event: ChatEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: ChatEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  show(activity: Activity): void {
    this.activity = activity;
    this.emit({ kind: 'activity', activity });
  }

  stream(text: string, thinking: boolean): void {
    this.streaming ??= { text: '', thinking: '' };
    this.streaming[thinking ? 'thinking' : 'text'] += text;
    this.emit({ kind: 'delta', text, thinking });
  }

  endStream(): void {
    if (!this.streaming) return;
    this.streaming = undefined;
    this.emit({ kind: 'streamEnd' });
  }

  /** Reads what is stored. Damage is shown at once, and goes into the log with the next change. */
  async load(): Promise<void> {
    const problems = await this.transcript.sync();
    const { causes } = this.transcript.history;
    for (const text of problems.filter((problem) => !causes.has(damageCause(problem)))) {
      this.damage.push(text);
      this.unsaved.push({ kind: 'notice', id: damageCause(text), notice: { level: 'warning', text } });
    }
  }

  /** Runs a job while no other process can extend the chat, on a transcript that has all of their entries. */
  async locked<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const hold = (this.hold ??= { release: this.acquire(signal), holders: 0 });
    hold.holders++;
    try {
      await untilAborted(hold.release, signal);
      return await job();
    } finally {
      if (--hold.holders === 0) {
        this.hold = undefined;
        await hold.release.then((release) => release()).catch(() => undefined);
      }
    }
  }

  /** Adds a notice, unless its cause has been told. One that cannot be stored is still shown. */
  async tell(notice: Notice, cause?: string): Promise<void> {
    try {
      const added = await this.locked(async () => {
        if (cause && this.transcript.history.causes.has(cause)) return false;
        await this.transcript.append([{ kind: 'notice', notice, cause }]);
        return true;
      });
      if (!added) return;
    } catch (error) {
      const detail =
        notice.text === messageOf(error) ? notice.detail : [notice.detail, messageOf(error)].join(' ').trim();
      this.unsaved.push({ kind: 'notice', id: newId(), notice: { ...notice, detail } });
      this.emit({ kind: 'changed' });
    }
    this.emit({ kind: 'notice', notice });
  }

  /** Called as a send begins, when notices about the one before it have served their purpose. */
  async settle(): Promise<void> {
    this.unsaved = [];
    for (const text of this.damage.splice(0)) await this.tell({ level: 'warning', text }, damageCause(text));
  }

  private async acquire(signal?: AbortSignal): Promise<() => Promise<void>> {
    const release = await this.log.lock(signal);
    try {
      await this.load();
      return release;
    } catch (error) {
      await release();
      throw error;
    }
  }
}

function damageCause(problem: string): string {
  return `damage:${hashOf(problem)}`;
}

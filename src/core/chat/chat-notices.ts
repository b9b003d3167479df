import { CannotFit } from '../context/cannot-fit';
import type { Logger } from '../ports';
import type { Transcript } from '../transcript/transcript';
import { translateNotice, type NoticeItem, type RawNotice } from '../types';
import { inEnglish, LeewayError, messageOf, phrase, translate, wordingOf, type Wording } from '../util';
import { hashOf, newId } from '../util/hash';
import type { ChatEvents } from './chat-events';
import type { ChatLock } from './chat-lock';

/** Adds notices to one chat. */
export class ChatNotices {
  /** Notices that are shown although they are not in the log. */
  unsaved: NoticeItem[] = [];
  private damage: Wording[] = [];

  constructor(
    private readonly transcript: Transcript,
    private readonly lock: ChatLock,
    private readonly events: ChatEvents,
  ) {}

  /** Adds a notice, unless its cause has been told. One that cannot be stored is still shown. */
  async tell(notice: RawNotice, cause?: string): Promise<void> {
    const shown = translateNotice(notice);
    try {
      const added = await this.lock.run(async () => {
        if (cause && this.transcript.history.causes.has(cause)) return false;
        await this.transcript.append([{ kind: 'notice', notice, cause }]);
        return true;
      });
      if (!added) return;
    } catch (error) {
      const detail =
        shown.text === messageOf(error) ? shown.detail : [shown.detail, messageOf(error)].join(' ').trim();
      this.unsaved.push({ kind: 'notice', id: newId(), notice: { ...shown, detail } });
      this.events.emit({ kind: 'changed' });
    }
    this.events.emit({ kind: 'notice', notice: shown });
  }

  /** Damage to the log is shown at once, but opening a chat stores nothing. */
  showDamage(problems: Wording[]): void {
    const { causes } = this.transcript.history;
    for (const text of problems.filter((problem) => !causes.has(damageCause(problem)))) {
      this.damage.push(text);
      this.unsaved.push({
        kind: 'notice',
        id: damageCause(text),
        notice: { level: 'warning', text: translate(text) },
      });
    }
  }

  /** Drops the unsaved notices about the send before, and stores those about damage. */
  async startSend(): Promise<void> {
    this.unsaved = [];
    for (const text of this.damage.splice(0)) await this.tell({ level: 'warning', text }, damageCause(text));
  }
}

function damageCause(problem: Wording): string {
  return `damage:${hashOf(inEnglish(problem))}`;
}

export function noticeOfError(error: unknown, log: Logger): RawNotice {
  if (error instanceof CannotFit) return error.notice;
  if (error instanceof LeewayError) return { level: 'error', text: error.wording };
  log.warn(error instanceof Error ? (error.stack ?? error.message) : String(error));
  const text = phrase('Leeway met an unexpected problem.');
  return { level: 'error', text, detail: wordingOf(error), actions: [{ kind: 'showLog' }] };
}

import type { ChatSession } from '../../core';
import { CONTINUE_PROMPT, withHandEdit, type ChatEvent, type EditedByHand } from '../../core/common';
import type { Chip, Panel, ShownItem, Update } from '../../protocol/chat';
import { ItemWindow } from './item-window';

const RECALLED_PROMPTS = 50;
const LONGEST_RECALLED = 20_000;

/** Keeps one page up to date with one chat, by sending only what has changed. */
export class PageFeed {
  private readonly window = new ItemWindow();
  private readonly told = new Map<Update['kind'], string>();
  private itemsStale = true;
  private streamEnded = false;
  private streamed = { text: 0, thinking: 0 };

  constructor(
    private readonly session: ChatSession,
    private readonly editedByHand: (proposal: string) => EditedByHand[],
    private readonly post: (update: Update) => void,
  ) {}

  hear(event: ChatEvent): void {
    if (event.kind === 'changed' || event.kind === 'streamEnd') this.itemsStale = true;
    if (event.kind !== 'streamEnd') return;
    this.streamEnded = true;
    this.streamed = { text: 0, thinking: 0 };
  }

  move(toward: 'earlier' | 'later' | 'latest'): void {
    this.window.move(this.session.items(), toward);
    this.itemsStale = true;
  }

  include(id: string): void {
    this.window.include(this.session.items(), id);
    this.itemsStale = true;
  }

  sendAgain(id: string): void {
    this.window.forget(id);
    this.itemsStale = true;
  }

  flush(panel: Panel, chips: Chip[]): void {
    if (this.itemsStale) this.postItems();
    this.postStream();
    this.postIfNew({ kind: 'panel', panel });
    this.postIfNew({ kind: 'chips', chips });
  }

  private postItems(): void {
    const items = this.session.items();
    const page = this.window.next(items);
    const changed = page.changed.map((item) => this.withHandEdits(item));
    this.post({ kind: 'items', page: { ...page, changed }, streamEnded: this.streamEnded });
    this.itemsStale = this.streamEnded = false;
    const prompts = items
      .flatMap((item) => (item.kind === 'question' && item.text.length <= LONGEST_RECALLED ? item.text : []))
      .filter((text) => text !== CONTINUE_PROMPT)
      .slice(-RECALLED_PROMPTS);
    this.postIfNew({ kind: 'prompts', prompts });
  }

  /** The chat learns of hand edits only when they are accepted. */
  private withHandEdits(item: ShownItem): ShownItem {
    if (item.kind !== 'proposal') return item;
    const edited = this.editedByHand(item.id);
    const files = item.files.map((file) => (file.state === 'accepted' ? file : withHandEdit(file, edited)));
    return { ...item, files };
  }

  private postStream(): void {
    const { text = '', thinking = '' } = this.session.streaming ?? {};
    const added = { text: text.slice(this.streamed.text), thinking: thinking.slice(this.streamed.thinking) };
    if (!added.text && !added.thinking) return;
    this.streamed = { text: text.length, thinking: thinking.length };
    this.post({ kind: 'stream', added });
  }

  private postIfNew(update: Update): void {
    const json = JSON.stringify(update);
    if (this.told.get(update.kind) === json) return;
    this.told.set(update.kind, json);
    this.post(update);
  }
}

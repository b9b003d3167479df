import type { ChatItem } from '../../core/common';
import type { ItemPage, ShownItem } from '../../protocol/chat';

const PAGE_ITEMS = 30;
const PAGE_CHARACTERS = 100_000;
/** Paging on past this many items lets go of those at the other end. */
const MOST_ITEMS = 150;
/** A long question is a paste that its author has read. A reply is cut only beyond what a model can write. */
const SHOWN_CHARACTERS = { question: 4000, answer: 300_000 };

function shown(item: ChatItem): ShownItem {
  if (item.kind !== 'question' && item.kind !== 'answer') return item;
  const limit = SHOWN_CHARACTERS[item.kind];
  if (item.text.length <= limit) return item;
  const text = item.text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
  return { ...item, text, omitted: item.text.length - text.length };
}

/** How many of `items`, from the first on, make one page. */
function pageLength(items: ChatItem[]): number {
  let characters = 0;
  const full = items.findIndex((item) => {
    if (item.kind === 'answer') characters += item.text.length;
    return characters > PAGE_CHARACTERS;
  });
  return full < 0 ? items.length : full + 1;
}

function pageBefore(items: ChatItem[], end: number): number {
  return end - pageLength(items.slice(Math.max(0, end - PAGE_ITEMS), end).reverse());
}

function pageAfter(items: ChatItem[], start: number): number {
  return start + pageLength(items.slice(start, start + PAGE_ITEMS));
}

/** The part of a chat that the page holds, so that what is sent and drawn does not grow with the chat. */
export class ItemWindow {
  private start = Infinity;
  /** Infinity while the window follows the end of the chat. */
  private end = Infinity;
  private held = new Map<string, ChatItem>();

  move(items: ChatItem[], toward: 'earlier' | 'later' | 'latest'): void {
    const end = Math.min(this.end, items.length);
    if (toward === 'latest') {
      if (end < items.length) this.start = Infinity;
      this.end = Infinity;
    } else if (toward === 'earlier') {
      this.start = pageBefore(items, Math.min(this.start, end));
      this.endAt(items, Math.min(end, this.start + MOST_ITEMS));
    } else {
      this.endAt(items, pageAfter(items, end));
    }
  }

  include(items: ChatItem[], id: string): void {
    const index = items.findIndex((item) => item.id === id);
    if (index < 0 || (index >= this.start && index < this.end)) return;
    this.start = index;
    this.endAt(items, pageAfter(items, index));
  }

  forget(id: string): void {
    this.held.delete(id);
  }

  /** What the page needs in order to catch up with `items`. */
  next(items: ChatItem[]): ItemPage {
    const end = Math.min(this.end, items.length);
    // Another branch may be shorter than the window's start.
    if (this.start >= end) this.start = pageBefore(items, end);
    this.start = Math.max(this.start, end - MOST_ITEMS);
    this.endAt(items, end);
    const run = items.slice(this.start, end);
    const changed = run.filter((item) => this.held.get(item.id) !== item).map(shown);
    this.held = new Map(run.map((item) => [item.id, item]));
    return { ids: run.map((item) => item.id), changed, earlier: this.start, later: items.length - end };
  }

  private endAt(items: ChatItem[], end: number): void {
    this.end = end < items.length ? end : Infinity;
  }
}

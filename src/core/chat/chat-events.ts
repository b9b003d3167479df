import type { Activity, ChatEvent } from '../types';

/** What one chat is doing, and those who are watching it. */
export class ChatEvents {
  activity: Activity = { kind: 'idle' };
  streaming?: { text: string; thinking: string };
  private readonly listeners = new Set<(event: ChatEvent) => void>();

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
}

import type { LeftChat } from '../../protocol/chat';
import type { OpenChat } from './chat-host';

/** Chats that the user left in the middle of a reply. Each goes on, and is listed until it is seen again. */
export class LeftChats {
  private readonly running = new Map<string, OpenChat>();
  private readonly ended = new Map<string, LeftChat>();

  constructor(private readonly onChange: () => void) {}

  get all(): LeftChat[] {
    const running = Array.from(this.running.values(), ({ session: { id, title }, host }): LeftChat => ({
      id,
      title,
      state: host.confirmation ? 'asking' : 'answering',
    }));
    return [...this.ended.values(), ...running];
  }

  /** Closes a chat, at once or when its reply is in. */
  async leave(chat: OpenChat): Promise<void> {
    const { session, turn } = chat;
    if (!turn) return session.dispose();
    const { id } = session;
    this.running.set(id, chat);
    void turn.then(({ kind }) => {
      if (!this.running.delete(id)) return;
      this.ended.set(id, { id, title: session.title, state: kind === 'answered' ? kind : 'unfinished' });
      this.onChange();
      return session.dispose();
    });
  }

  find(id: string): OpenChat | undefined {
    return this.running.get(id);
  }

  /** Takes a chat off the list. One that is still answering is the caller's from then on. */
  take(id: string): OpenChat | undefined {
    const chat = this.running.get(id);
    this.running.delete(id);
    this.ended.delete(id);
    return chat;
  }

  /** Takes a chat off the list, and stops it with its partial reply kept. */
  async close(id: string): Promise<void> {
    const chat = this.take(id);
    this.onChange();
    await chat?.session.dispose();
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.all.map(({ id }) => this.close(id)));
  }
}

import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import * as z from 'zod';
import { attachmentSchema, type ChatSession } from '../../core';
import type { Attachment, Draft, KeyValueStore, Source } from '../../core/common';
import { SerialTask } from '../common/serial-task';
import { workspaceId } from '../workspace';

const OWNER_KEY = 'leeway.window';
const SAVE_DELAY_MS = 200;

/** A window with no folder is known only by its own state. */
function ownerOf(state: vscode.Memento): string {
  const workspace = workspaceId(state);
  if (workspace) return workspace;
  const own = state.get<string>(OWNER_KEY) ?? randomUUID();
  void state.update(OWNER_KEY, own);
  return own;
}

/**
 * The message being written. A window has one, which follows the user from chat to chat and across reloads.
 * It is kept on disk, since the editor's own state misses the last keys before a reload, and in a browser is
 * lost when a folder is added. Attachments, which may be large, are not rewritten as the user types.
 */
export class SavedDraft {
  private draft: Draft = { text: '', attachments: [] };
  private readonly key: string;
  private readonly savingText = new SerialTask(() => this.saveText(), SAVE_DELAY_MS);

  constructor(
    state: vscode.Memento,
    private readonly memory: KeyValueStore,
    private readonly listener: { onChange(): void; onError(error: unknown): void },
  ) {
    this.key = `draft ${ownerOf(state)}`;
  }

  get value(): Draft {
    return this.draft;
  }

  async load(): Promise<void> {
    const [text, attachments] = await Promise.all(
      ['text', 'attachments'].map((part) => this.memory.get(`${this.key} ${part}`)),
    );
    this.draft = {
      text: z.string().catch('').parse(text),
      attachments: z.array(attachmentSchema).catch([]).parse(attachments),
    };
  }

  setText(text: string): void {
    this.draft = { ...this.draft, text };
    this.savingText.schedule();
    this.listener.onChange();
  }

  attach(sources: Source[], session: ChatSession): void {
    const added = sources.map((source) => ({ source }));
    this.add(added, this.draft.attachments, session);
  }

  detach(id: string): void {
    this.setAttachments(this.draft.attachments.filter((attachment) => attachment.id !== id));
  }

  find(id: string, session: ChatSession): Attachment | undefined {
    return [...session.attachments(), ...this.draft.attachments].findLast((known) => known.id === id);
  }

  /** An attachment of an earlier message joins the draft, since the next send is what reads it anew. */
  change(id: string, changes: Partial<Pick<Attachment, 'mode' | 'source'>>, session: ChatSession): void {
    const { attachments } = this.draft;
    const index = attachments.findIndex((attachment) => attachment.id === id);
    const found = this.find(id, session);
    if (!found) return;
    const changed = { ...found, ...changes };
    this.setAttachments(index < 0 ? [...attachments, changed] : attachments.with(index, changed));
  }

  /** Labels are unique within a chat, and so is consent to send a secret, so another chat starts afresh. */
  moveTo(session: ChatSession): void {
    this.add(this.draft.attachments, [], session);
  }

  /** Takes out what has become a question, and keeps whatever was added while it was on its way. */
  remove(sent: Draft): void {
    const gone = new Set(sent.attachments.map(({ id }) => id));
    if (this.draft.text.startsWith(sent.text)) this.setText(this.draft.text.slice(sent.text.length));
    this.setAttachments(this.draft.attachments.filter(({ id }) => !gone.has(id)));
  }

  /** Resolves once the last keys are saved. */
  async close(): Promise<void> {
    await this.savingText.flush();
    this.savingText.dispose();
  }

  private add(added: Pick<Attachment, 'source' | 'mode'>[], kept: Attachment[], session: ChatSession): void {
    const attachments = [...kept];
    for (const { source, mode } of added) {
      const attachment = session.attachment(source, attachments);
      if (!attachments.some(({ id }) => id === attachment.id))
        attachments.push(mode ? { ...attachment, mode } : attachment);
    }
    this.setAttachments(attachments);
  }

  private setAttachments(attachments: Attachment[]): void {
    if (attachments.length === 0 && this.draft.attachments.length === 0) return;
    this.draft = { ...this.draft, attachments };
    this.memory.set(`${this.key} attachments`, attachments).catch((error) => this.listener.onError(error));
    this.listener.onChange();
  }

  /** A disk that cannot take it is not worth an error at every key. Sending reports it. */
  private saveText(): Promise<void> {
    return this.memory.set(`${this.key} text`, this.draft.text).catch(() => undefined);
  }
}

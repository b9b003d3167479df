import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import * as z from 'zod';
import {
  type Attachment,
  attachmentSchema,
  type ReadMode,
  type Source,
} from '../../core/attachments/attachment';
import type { Draft } from '../../core/chat/api';
import type { ChatSession } from '../../core/chat/session';
import type { Memory } from '../../core/ports/storage';
import { SerialTask } from '../serial-task';
import { workspaceId } from '../workspace';

const STATE_KEY = 'leeway.draft';
const SAVE_DELAY_MS = 200;

const stateSchema = z
  .object({ text: z.string(), attachmentsKey: z.string() })
  .catch(() => ({ text: '', attachmentsKey: `draft ${randomUUID()}` }));

function sentAttachments(session: ChatSession): Attachment[] {
  return session.lineage().flatMap((entry) => (entry.kind === 'message' ? (entry.attachments ?? []) : []));
}

/**
 * The message being written. A window has one, which follows the user from chat to chat and across reloads.
 * The workspace's state is rewritten whole as the user types, so attachments, which may be large, are kept apart.
 * In a browser that state is lost when a folder is added, so the workspace's last draft is kept on disk too.
 */
export class SavedDraft {
  private draft: Draft = { text: '', attachments: [] };
  private readonly attachmentsKey: string;
  private readonly copyKey: string | undefined;
  private readonly savingText = new SerialTask(() => this.saveText(), SAVE_DELAY_MS);

  constructor(
    private readonly state: vscode.Memento,
    private readonly memory: Memory,
    private readonly listener: { onChange(): void; onError(error: unknown): void },
  ) {
    this.attachmentsKey = stateSchema.parse(state.get(STATE_KEY)).attachmentsKey;
    const workspace = workspaceId(state);
    this.copyKey = workspace && `last draft ${workspace}`;
  }

  get value(): Draft {
    return this.draft;
  }

  async load(): Promise<void> {
    const { text, attachmentsKey } = stateSchema.parse(
      this.state.get(STATE_KEY) ?? (this.copyKey && (await this.memory.get(this.copyKey))),
    );
    const attachments = z
      .array(attachmentSchema)
      .catch([])
      .parse(await this.memory.get(attachmentsKey));
    this.draft = { text, attachments };
    if (attachmentsKey !== this.attachmentsKey) this.setAttachments(attachments);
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
    return [...sentAttachments(session), ...this.draft.attachments].findLast((known) => known.id === id);
  }

  /** An attachment of an earlier message joins the draft, since the next send is what reads it anew. */
  setMode(id: string, mode: ReadMode, session: ChatSession): void {
    const { attachments } = this.draft;
    const index = attachments.findIndex((attachment) => attachment.id === id);
    const found = this.find(id, session);
    if (!found) return;
    const changed = { ...found, mode };
    this.setAttachments(index < 0 ? [...attachments, changed] : attachments.with(index, changed));
  }

  /** Labels are unique within a chat, and so is consent to send a secret, so another chat starts afresh. */
  moveTo(session: ChatSession): void {
    this.add(this.draft.attachments, [], session);
  }

  /** Takes out what has become a question, and keeps whatever was added while it was on its way. */
  remove(sent: Draft): void {
    const gone = new Set(sent.attachments.map(({ id }) => id));
    if (this.draft.text === sent.text) this.setText('');
    this.setAttachments(this.draft.attachments.filter(({ id }) => !gone.has(id)));
  }

  dispose(): void {
    this.savingText.dispose();
    this.saveText();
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
    this.saveText();
    this.memory.set(this.attachmentsKey, attachments).catch((error) => this.listener.onError(error));
    this.listener.onChange();
  }

  private saveText(): void {
    const saved = { text: this.draft.text, attachmentsKey: this.attachmentsKey };
    void this.state.update(STATE_KEY, saved);
    // The state has it, so a disk that cannot take the copy is not worth an error at every key.
    if (this.copyKey) this.memory.set(this.copyKey, saved).catch(() => undefined);
  }
}

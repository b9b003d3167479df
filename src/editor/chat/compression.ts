import * as vscode from 'vscode';
import type { ChatSession } from '../../core';
import type { ChatEvent, CompressOptions } from '../../core/common';
import type { Compressor } from '../../protocol/chat';
import type { CurrentChat } from './current-chat';

/** Compress Context: options → working → preview → applied. Closing the form at any stage changes nothing. */
export class Compression {
  state: Compressor | undefined;
  /** The chat that a preview is being worked out for, which may no longer be the current one. */
  private subject: ChatSession | undefined;

  constructor(
    private readonly current: CurrentChat,
    private readonly onChange: () => void,
  ) {}

  /** Also drops a preview, which no longer matches options that have been changed. */
  open(focus?: string): void {
    if (this.state?.stage !== 'working') this.set({ stage: 'options', focus });
  }

  close(): void {
    if (this.state?.stage === 'working') this.subject?.stop();
    this.set(undefined);
  }

  /** A preview describes the chat as it was, so it does not outlast a new question. */
  hear(event: ChatEvent): void {
    if (event.kind === 'accepted') this.set(undefined);
  }

  /** A preview that the user stopped or would not pay for says nothing about what there is to gain. */
  abandon(): void {
    if (this.state?.stage === 'working') this.set({ stage: 'options' });
  }

  async preview(options: CompressOptions): Promise<void> {
    const working: Compressor = { stage: 'working' };
    this.current.report(undefined);
    this.set(working);
    try {
      this.subject = this.current.session;
      const preview = await this.subject.previewCompression(options);
      if (this.state === working) this.set(preview ? { stage: 'preview', preview } : { stage: 'nothing' });
    } finally {
      if (this.state === working) this.abandon();
    }
  }

  async apply(): Promise<void> {
    if (this.state?.stage !== 'preview') return;
    await this.current.session.applyCompression(this.state.preview);
    this.set(undefined);
  }

  async undo(): Promise<void> {
    const { session } = this.current;
    if (await session.undoCompression()) {
      const hasSummary = session
        .items()
        .some((item) => item.kind === 'checkpoint' && item.canRedo && item.summary);
      // Its divider may be far out of sight.
      const text = hasSummary
        ? vscode.l10n.t('The last compression is undone. Its summary can still be read at its divider.')
        : vscode.l10n.t('The last compression is undone.');
      return this.current.report({ level: 'info', text });
    }
    this.current.report({ level: 'info', text: vscode.l10n.t('There is no compression to undo.') });
    await this.current.reveal();
  }

  async redo(): Promise<void> {
    const isRedone = await this.current.session.redoCompression();
    const text = isRedone
      ? vscode.l10n.t('The compression is in force again.')
      : vscode.l10n.t('There is no compression to redo.');
    this.current.report({ level: 'info', text });
    if (!isRedone) await this.current.reveal();
  }

  private set(state: Compressor | undefined): void {
    this.state = state;
    this.onChange();
  }
}

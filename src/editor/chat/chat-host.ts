import * as vscode from 'vscode';
import type { ChatSession } from '../../core';
import type { Confirmation, Consent, Host, Project, SendResult } from '../../core/common';
import { findSymbol } from './language-services';
import type { ProjectSwitch } from './project-switch';

export type Workspace = Required<Pick<Host, 'readOptions' | 'instructions' | 'movedTo'>>;

/** What the window lends to one chat, and the question that the chat is waiting on. */
export class ChatHost implements Host {
  readonly background = true;
  readonly findSymbol = findSymbol;
  /** Holds up a send until the user answers it. */
  confirmation: { question: Confirmation; answer(consent: Consent): void } | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly projectSwitch: ProjectSwitch,
    private readonly onChange: () => void,
  ) {}

  readOptions(): ReturnType<Host['readOptions']> {
    return this.workspace.readOptions();
  }

  roots(): string[] {
    return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
      uri.scheme === 'file' ? uri.fsPath : [],
    );
  }

  movedTo(path: string): ReturnType<Workspace['movedTo']> {
    return this.workspace.movedTo(path);
  }

  instructions(): ReturnType<Host['instructions']> {
    return this.workspace.instructions();
  }

  project(): Project | undefined {
    return this.projectSwitch.project();
  }

  confirm(question: Confirmation, signal: AbortSignal): Promise<Consent> {
    if (signal.aborted) return Promise.resolve('no');
    return new Promise((resolve) => {
      const decline = () => answer('no');
      const answer = (consent: Consent) => {
        signal.removeEventListener('abort', decline);
        this.confirmation = undefined;
        this.onChange();
        resolve(consent);
      };
      this.confirmation?.answer('no');
      signal.addEventListener('abort', decline);
      this.confirmation = { question, answer };
      this.onChange();
    });
  }
}

/** A chat that this window has open, whether or not it is the one shown. */
export interface OpenChat {
  session: ChatSession;
  host: ChatHost;
  /** The send that is under way. It never rejects. */
  turn?: Promise<SendResult>;
}

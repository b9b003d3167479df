import type { ToolDeclaration } from '../ports';
import type { History } from '../transcript/history';
import type { Attachment, KeptHistory, Message, Scan, Settings } from '../types';

export interface Counted {
  text: string;
  tokens: number;
}

/** All that a request is planned from. */
export interface Subject {
  chat: string;
  /** Its last question is the one to answer. */
  history: History;
  settings: Settings;
  /** `source` names the file that the user's own instructions came from. */
  instructions: Counted & { source?: string };
  /** Of the attachments that can be read now. */
  scans: ReadonlyMap<string, Scan>;
  /** A fallback with a smaller budget is answering for the chosen model. */
  standIn?: boolean;
  /** A fit that a passing limit forced. It stands in for a checkpoint while that limit holds, and is not stored. */
  held?: KeptHistory;
  /** What a complete reading found for this question. */
  findings?: Counted;
  /** Set when another extension owns the conversation: its tools go in place of ours, and nothing is recalled. */
  foreign?: { tools?: ToolDeclaration[]; toolTokens: number };
}

const PASTE = 'paste:';

export function pasteId(message: Message): string {
  return PASTE + message.id;
}

export function isPaste({ id }: Pick<Attachment, 'id'>): boolean {
  return id.startsWith(PASTE);
}

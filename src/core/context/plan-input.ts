import type { ProjectFiles } from '../ports';
import type { History } from '../transcript/history';
import type {
  Attachment,
  Excerpt,
  HistorySelection,
  LocalTokens,
  Message,
  Scan,
  Settings,
  ToolDeclaration,
} from '../types';

/** The workspace as it is now. */
export interface ProjectInput extends ProjectFiles {
  folders: Attachment[];
  maps: Excerpt[];
}

export interface CountedText {
  text: string;
  tokens: LocalTokens;
}

/** What may be done to a conversation, which depends on whose it is. */
export interface OwnerPolicy {
  tools: ToolDeclaration[];
  /** Another program's tools go with every request. Leeway's go only when they have a use, and room. */
  alwaysOffersTools: boolean;
  /** Leeway keeps the conversation, so it can store checkpoints and fetch back what it left out. */
  storesHistory: boolean;
  /** A signature on a message with no recorded model is taken to be the answering model's own. */
  trustsSignatures: boolean;
}

/** Everything that planning needs, apart from the token limits. */
export interface PlanInput {
  /** Its last question is the one to answer. */
  history: History;
  owner: OwnerPolicy;
  settings: Settings;
  /** `source` names the file that the user's own instructions came from. */
  instructions: CountedText & { source?: string };
  /** Of the attachments that can be read now. */
  scans: ReadonlyMap<string, Scan>;
  project?: ProjectInput;
  /** A fallback with a smaller budget is answering for the chosen model. */
  isSmallerFallback?: boolean;
  /** A compression that a temporary limit forced. It is used in place of the last checkpoint, and is not stored. */
  temporarySelection?: HistorySelection;
  /** Names the files that have changed since a tool result or a finding quoted them. */
  changedFiles?: CountedText;
  /** What Read everything found for this question. */
  findings?: CountedText;
}

/** The bulk of a message that is too long is read as an attachment, under an id with this prefix. */
const PASTE = 'paste:';

export function pasteId(message: Message): string {
  return PASTE + message.id;
}

export function isPaste({ id }: Pick<Attachment, 'id'>): boolean {
  return id.startsWith(PASTE);
}

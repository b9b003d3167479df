import type { ReadMode, Scan } from './attachment';
import type { Usage } from './content';
import type { CompressionReport, Coverage, Finish, Mark, Used } from './entries';
import type { FileState, ProposedFile } from './edits';
import type { Notice } from './notice';

/** Whether the next request carries a message word for word, by its start and end, or not at all. */
export type Standing = 'kept' | 'abridged' | 'compressed';

interface Said {
  id: string;
  text: string;
  tokens: number;
  mark: Mark;
  standing: Standing;
}

export interface QuestionItem extends Said {
  kind: 'question';
  attachments: { id: string; label: string; mark: Mark; tokens?: number }[];
  /** Present when editing or regenerating has made other versions. `index` is this one's place in `ids`. */
  versions?: { ids: string[]; index: number };
}

export interface AnswerItem extends Said {
  kind: 'answer';
  thinking: string;
  /** These are missing on an imported reply. */
  model?: string;
  finish?: Finish;
  usage?: Usage;
  used?: Used;
  costUsd?: number;
  coverage?: Omit<Coverage, 'readings'>;
}

export interface ToolItem {
  kind: 'tool';
  id: string;
  /** One line for each call, such as `Searched for "retry delay"`. */
  steps: string[];
  tokens: number;
}

export interface NoticeItem {
  kind: 'notice';
  id: string;
  notice: Notice;
}

export interface CheckpointItem {
  kind: 'checkpoint';
  id: string;
  report: CompressionReport;
  automatic: boolean;
  summary?: string;
  /** Only the `active` one can be edited or undone. */
  state: 'active' | 'superseded' | 'undone';
  canRedo: boolean;
  /** Its strategy adds old passages to each question, beyond the size in the report. */
  recalls: boolean;
}

export interface ProposalItem {
  kind: 'proposal';
  id: string;
  files: (Omit<ProposedFile, 'edits' | 'location'> & { state: FileState; isEditedByHand?: boolean })[];
  /** Why some of the reply's edits are not among these. */
  missing: string[];
}

/** The chat as people read it. */
export type ChatItem = QuestionItem | AnswerItem | ToolItem | NoticeItem | CheckpointItem | ProposalItem;

export interface CoveredFile {
  path: string;
  hasDigest?: boolean;
  form: 'whole' | 'partial' | 'outline';
  lines: [number, number][];
}

/** One way to read an attachment, with what it would send and cost. */
export interface ReadModeEstimate {
  mode: ReadMode;
  /** False for Whole when it cannot fit. */
  available: boolean;
  tokens: number;
  requests: number;
  /** How long a known quota of tokens a minute makes it take, at least. */
  minutes?: number;
  costUsd: number;
}

/** An attachment of the draft, or of an earlier message. */
export interface AttachmentEstimate {
  id: string;
  label: string;
  mark: Mark;
  /** How the next send will read it. */
  mode: ReadMode;
  offers: ReadModeEstimate[];
  /** Missing when it cannot be read; `error` then says why. */
  scan?: Scan;
  error?: string;
}

interface Progress {
  done: number;
  total: number;
}

/** What a chat is doing. `label` is a short line for the user. */
export type Activity =
  | { kind: 'idle' }
  | { kind: 'working'; label: string; progress?: Progress }
  | { kind: 'waiting'; label: string; until: number; progress?: Progress }
  /** `silentSince` is set until the first piece of the reply arrives. */
  | { kind: 'streaming'; model: string; silentSince?: number };

import * as z from 'zod';
import { actionSchema, markSchema, readModeSchema } from '../core';
import {
  STRATEGIES,
  type Activity,
  type AttachmentEstimate,
  type ChatItem,
  type CompressionPreview,
  type Confirmation,
  type CoveredFile,
  type Meter,
  type MeterSnapshot,
  type Notice,
  type StrategyName,
  type ThinkingLevel,
} from '../core/common';

const id = z.string();
const text = z.string();
const line = z.int().positive();

/** Every field that a page may send. Anything else in a message is dropped. */
const intentSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('ready') }),
  z.object({ kind: z.literal('page'), toward: z.enum(['earlier', 'later', 'latest']) }),

  z.object({ kind: z.literal('draft'), text }),
  z.object({ kind: z.literal('send') }),
  /** Calls off a send that is waiting for the reply before it. */
  z.object({ kind: z.literal('holdDraft') }),
  z.object({ kind: z.literal('stop') }),
  z.object({ kind: z.literal('consent'), consent: z.enum(['yes', 'always', 'free', 'no']) }),
  z.object({ kind: z.literal('action'), action: actionSchema }),
  z.object({ kind: z.literal('dismiss') }),
  z.object({ kind: z.literal('openChat'), id }),
  z.object({ kind: z.literal('closeChat'), id }),
  z.object({
    kind: z.literal('command'),
    command: z.enum(['undo', 'redo', 'thinking', 'chats', 'copyContext', 'countTokens']),
  }),

  z.object({ kind: z.literal('suggest'), query: text }),
  z.object({
    kind: z.literal('mention'),
    what: z.enum(['workspace', 'selection', 'problems', 'changes', 'terminal', 'browse', 'folder', 'editor']),
  }),
  /** `names` followed an `@` that was typed out or pasted. Those that name one file or folder are attached. */
  z.object({ kind: z.literal('attachNamed'), names: z.array(text) }),
  z.object({ kind: z.literal('suggestSymbols'), query: text }),
  /** A symbol that was typed out, and not picked from the list, has no `place`. */
  z.object({ kind: z.literal('attachSymbol'), name: text, place: z.object({ uri: text, line }).optional() }),
  z.object({ kind: z.literal('attachUris'), uris: z.array(text) }),
  z.object({ kind: z.literal('attachText'), text }),
  z.object({ kind: z.literal('attachBytes'), name: text, data: z.base64() }),
  z.object({ kind: z.literal('seeWorkspace'), isOn: z.boolean() }),
  z.object({ kind: z.literal('detach'), id }),
  z.object({ kind: z.literal('preview'), id }),
  z.object({ kind: z.literal('showTree'), id }),
  z.object({ kind: z.literal('readMode'), id, mode: readModeSchema }),

  z.object({ kind: z.literal('mark'), id, mark: markSchema }),
  z.object({ kind: z.literal('edit'), id }),
  z.object({ kind: z.literal('resend'), id, text }),
  z.object({ kind: z.literal('regenerate'), id }),
  z.object({ kind: z.literal('switchVersion'), id }),
  z.object({ kind: z.literal('fork'), id }),
  z.object({ kind: z.literal('copyMessage'), id }),
  z.object({ kind: z.literal('openMessage'), id }),
  z.object({ kind: z.literal('coverage'), id }),
  z.object({ kind: z.literal('openStep'), id, index: z.int().nonnegative() }),

  z.object({ kind: z.literal('findFiles'), paths: z.array(text) }),
  z.object({
    kind: z.literal('openFile'),
    path: text,
    lines: z.tuple([line, line]).optional(),
    name: text.optional(),
  }),
  z.object({ kind: z.literal('copyCode'), code: text }),
  z.object({ kind: z.literal('insertCode'), code: text }),
  z.object({ kind: z.literal('insertCommand'), command: text }),
  /** `paths` are the words before the code that look like files. */
  z.object({ kind: z.literal('applyCode'), code: text, language: text, paths: z.array(text) }),
  /** With no `path`, the action is for all of the proposal's files. */
  z.object({
    kind: z.literal('proposal'),
    id,
    action: z.enum(['show', 'accept', 'discard', 'undo']),
    path: text.optional(),
  }),

  z.object({
    kind: z.literal('previewCompression'),
    options: z.object({
      strategy: z.enum(STRATEGIES).optional(),
      targetTokens: z.int().positive().optional(),
      focus: text.optional(),
    }),
  }),
  z.object({ kind: z.literal('applyCompression') }),
  z.object({ kind: z.literal('openCompressor'), focus: text.optional() }),
  z.object({ kind: z.literal('closeCompressor') }),
  z.object({ kind: z.literal('editSummary'), id, text }),
]);

/** What the page asks of the host. */
export type Intent = z.infer<typeof intentSchema>;
export type IntentOf<Kind extends Intent['kind']> = Extract<Intent, { kind: Kind }>;

export function parseIntent(message: unknown): Intent | undefined {
  return intentSchema.safeParse(message).data;
}

/** `omitted` counts the characters cut from the end of a message that is too long to draw. */
export type ShownItem = ChatItem & { omitted?: number };

/** The run of items that the page draws. */
export interface ItemPage {
  ids: string[];
  /** Those among `ids` that the page does not have as they now stand. */
  changed: ShownItem[];
  /** How many items lie before and after the run. */
  earlier: number;
  later: number;
}

export interface Streamed {
  text: string;
  thinking: string;
}

/** An attachment of the draft or of an earlier message. It has no quote until it has been read. */
export interface Chip {
  id: string;
  label: string;
  inDraft: boolean;
  estimate?: AttachmentEstimate;
}

/** Whether the model may see the workspace. */
export type ProjectChip = 'unasked' | 'on' | 'off';

export type Preview = { kind: 'text'; start: string } | { kind: 'image'; address: string };

export interface Suggestion {
  uri: string;
  /** Relative to the workspace. */
  path: string;
  isFolder: boolean;
}

/** A tool call and its result, as the model made and got them. */
export interface StepDetails {
  call: string;
  result: string;
}

export interface SymbolSuggestion {
  name: string;
  icon: string;
  uri: string;
  path: string;
  line: number;
}

/** `focus` is what the form starts with. */
export type Compressor = { focus?: string } & (
  { stage: 'options' | 'working' | 'nothing' } | { stage: 'preview'; preview: CompressionPreview }
);

/** A chat that the user left in the middle of a reply. */
export interface LeftChat {
  id: string;
  title: string;
  state: 'answering' | 'asking' | 'answered' | 'unfinished';
}

/** All that the panel shows apart from the conversation. It is small, so it is sent whole when it changes. */
export interface Panel {
  activity: Activity;
  meter?: Meter;
  reading?: MeterSnapshot;
  signedIn: boolean;
  model: string;
  thinking: ThinkingLevel;
  strategy: StrategyName;
  confirmation?: Confirmation;
  problem?: Notice;
  compressor?: Compressor;
  left: LeftChat[];
  isDraftWaiting: boolean;
  /** The name of the active editor's selection or file, while that is not attached. */
  offered?: string;
  project?: ProjectChip;
}

/** What the host tells the page. A snapshot answers `ready` and opens each chat; the rest change it. */
export type Update =
  | { kind: 'snapshot'; chat: string; draft: string; panel: Panel }
  | { kind: 'panel'; panel: Panel }
  | { kind: 'chips'; chips: Chip[] }
  /** `streamEnded`: what had streamed is now among the items. */
  | { kind: 'items'; page: ItemPage; streamEnded: boolean }
  | { kind: 'stream'; added: Streamed }
  /** The chat's latest questions, oldest first, for the up arrow. */
  | { kind: 'prompts'; prompts: string[] }
  | { kind: 'accepted'; text: string }
  | { kind: 'reveal'; id?: string }
  | { kind: 'editing'; id: string; text: string }
  | { kind: 'suggestions'; query: string; found: Suggestion[] }
  | { kind: 'step'; id: string; index: number; details: StepDetails }
  | { kind: 'symbols'; query: string; found: SymbolSuggestion[] }
  | { kind: 'preview'; id: string; preview?: Preview }
  | { kind: 'filesFound'; paths: string[] }
  | { kind: 'coverage'; id: string; files: CoveredFile[] };

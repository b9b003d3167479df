import * as z from 'zod';
import { attachmentSchema, excerptSchema } from './attachment';
import { compiledByKind } from './compiled-by-kind';
import { partSchema, usageSchema } from './content-schemas';
import { editedByHandSchema, fileStateSchema, proposedFileSchema } from './edits';
import { noticeSchema } from './notice';
import { editorViewSchema } from './project';
import { STRATEGIES } from './settings';
import { wordingSchema } from './wording-schema';

const stamped = z.object({ id: z.string(), at: z.number() });

/** Entries that name a parent form a tree. The chat is the path from the root to the newest of them. */
const linked = stamped.extend({ parent: z.string().nullable() });

const countedText = z.object({ text: z.string(), tokens: z.number() });

/** How much of the attachments the model had before it when it answered. */
const coverageSchema = z.object({
  total: z.number(),
  whole: z.number(),
  partial: z.number(),
  outline: z.number(),
  /** The readings that were in the request, and the parts of Read everything. */
  readings: z.array(z.string()),
  /** The paths that were kept out of those readings, since they were hidden, unticked or unreadable. */
  without: z.array(z.string()).optional(),
});

const usedSchema = z.object({ requests: z.number(), input: z.number(), output: z.number() });

/** What a tool's results quote, so that they can be withdrawn when that is hidden or left out. */
const resultSourcesSchema = z.object({
  files: z.array(z.object({ attachment: z.string(), path: z.string(), hash: z.string().optional() })),
  messages: z.array(z.string()),
  /** What was searched out or read, so that no search repeats it, and the model hears when it changes. */
  passages: z.array(excerptSchema.omit({ text: true, media: true })).optional(),
});

/** Its `path` comes from an imported file, so it is never read. It serves only to keep things out of the workspace. */
const detachedSchema = z.object({
  id: z.string(),
  path: z.string(),
  label: z.string(),
  leftOut: z.array(z.string()).optional(),
});

/** A question, a reply, a tool call (role `model`) or a tool's results (role `user`). */
const messageSchema = linked.extend({
  kind: z.literal('message'),
  role: z.enum(['user', 'model']),
  parts: z.array(partSchema),
  /** The local count of the parts. */
  tokens: z.number(),
  attachments: z.array(attachmentSchema).optional(),
  /** The files and folders that an import took off it. What was sent of them is still in the chat. */
  detached: z.array(detachedSchema).optional(),
  view: editorViewSchema.optional(),
  sources: resultSourcesSchema.optional(),
  /** The user chose to send it as typed, with any credentials in it. */
  allowSecrets: z.boolean().optional(),
  /** These rules found no credential in it when it was imported, so it is not searched at every opening. */
  maskVersion: z.number().optional(),
  reply: z
    .object({
      model: z.string(),
      finish: z.enum(['complete', 'truncated', 'stopped', 'interrupted', 'blocked']),
      usage: usageSchema.optional(),
      costUsd: z.number().optional(),
      /** Where tool steps or a complete reading came first: all of the send's requests. Output includes thinking. */
      used: usedSchema.optional(),
      /** What `usage.input` was expected to be made of: the local count, and replayed thoughts. */
      request: z.object({ counted: z.number(), thoughts: z.number() }),
      /** A hash of the instructions that it was given. */
      instructions: z.string().optional(),
      coverage: coverageSchema.optional(),
      /** Its calls are edits, and it is the answer: their results go to the model only with the next question. */
      endsTurn: z.boolean().optional(),
    })
    .optional(),
});

/** The attached text that went with a question. */
const readingSchema = linked.extend({
  kind: z.literal('reading'),
  question: z.string(),
  /** `findings` holds what Read everything found, as one excerpt. */
  mode: z.enum(['whole', 'focus', 'project', 'findings']),
  attachments: z.array(z.string()),
  /** A fresh reading replaces the earlier ones of these attachments in this mode; any other adds to them. */
  fresh: z.boolean(),
  /** The files that findings were made from. */
  sources: resultSourcesSchema.optional(),
  /** The files whose earlier excerpts are no longer sent, since this reading has them as they are now. */
  replaces: z.array(z.string()).optional(),
  /** The room that a focus was made for. */
  room: z.number().optional(),
  /** Of the rules that masked its excerpts. */
  maskVersion: z.number().optional(),
  excerpts: z.array(excerptSchema),
});

/** `userText` is what the user wrote in it, which every later summary keeps word for word. */
const summarySchema = countedText.extend({
  through: z.string(),
  userText: countedText.optional(),
  /** What was withheld from the messages that it was made from. */
  without: z.array(z.string()).optional(),
});

/** What is sent for the messages up to and including `through`. */
const selectionSchema = z.object({
  through: z.string(),
  /** With `room`, a message keeps its start and end within that many tokens. */
  kept: z.array(z.object({ id: z.string(), room: z.number().optional() })),
  summary: summarySchema.optional(),
  /** Attachments moved from Whole to Focus. */
  focused: z.array(z.string()),
});

const sizeSchema = z.object({ messages: z.number(), tokens: z.number() });

export const compressionReportSchema = z.object({
  strategy: z.enum(STRATEGIES),
  before: sizeSchema,
  after: sizeSchema,
  /** Tokens after over tokens before. */
  ratio: z.number(),
  durationMs: z.number(),
  /** Of its summaries; missing when their price is unknown. */
  costUsd: z.number().optional(),
});

const checkpointSchema = linked.extend({
  kind: z.literal('checkpoint'),
  automatic: z.boolean(),
  selection: selectionSchema,
  report: compressionReportSchema,
});

const undoSchema = linked.extend({ kind: z.literal('undo'), checkpoint: z.string() });
const redoSchema = linked.extend({ kind: z.literal('redo'), checkpoint: z.string() });

/** Replaces a checkpoint's summary: the user's edit, or a summary that was finished too late for it. */
const revisionSchema = linked.extend({
  kind: z.literal('revision'),
  checkpoint: z.string(),
  summary: summarySchema,
});

export const markSchema = z.enum(['pinned', 'leftOut', 'none']);

/** `target` is the id of a message or of an attachment. */
const markEntrySchema = linked.extend({ kind: z.literal('mark'), target: z.string(), mark: markSchema });

/** Replaces the `leftOut` paths of the attached folder with the id `target`. */
const untickSchema = linked.extend({
  kind: z.literal('untick'),
  target: z.string(),
  paths: z.array(z.string()),
});

/** A notice with a `cause` is given once in a chat. */
const noticeEntrySchema = linked.extend({
  kind: z.literal('notice'),
  notice: noticeSchema,
  cause: z.string().optional(),
});

/** Makes its parent's branch the current one. */
const switchSchema = linked.extend({ kind: z.literal('switch') });

/** The server rejected the history, so the messages before this go without signatures, and tool steps as text. */
const repairSchema = linked.extend({ kind: z.literal('repair') });

const titleSchema = stamped.extend({ kind: z.literal('title'), title: z.string() });

/** The user asked not to be asked about the cost of one send again in this chat. */
const consentSchema = stamped.extend({ kind: z.literal('consent') });

/** The model's work on a piece of a summary or of a complete reading, kept so that it is paid for once. */
const jobResultSchema = stamped.extend({
  kind: z.literal('digest'),
  key: z.string(),
  text: z.string(),
  tokens: z.number(),
  /** On a finished summary: the last message that it covers. */
  through: z.string().optional(),
  /** What a part of Read everything used. */
  usage: usageSchema.optional(),
  /** What such a part cost, or the pieces of a finished summary together. */
  costUsd: z.number().optional(),
  /** On a piece of a complete reading: where the next piece starts, and where the last one ends. */
  next: z.number().optional(),
  end: z.number().optional(),
  /** The files that this piece read. */
  files: z.array(z.string()).optional(),
  /** Those that it read to their end, which a reading that goes on after a change need not read again. */
  finished: z.array(z.object({ path: z.string(), hash: z.string(), tokens: z.number() })).optional(),
  /** What this piece could not read, with the reasons. */
  unread: z.array(wordingSchema).optional(),
});

/** The edits of one reply, or of a diff that the user applied. `missing` says which edits never matched. */
const proposalSchema = linked.extend({
  kind: z.literal('proposal'),
  files: z.array(proposedFileSchema),
  missing: z.array(wordingSchema),
});

/** The user accepted or discarded some of a proposal's files, or undid that. */
const decisionSchema = stamped.extend({
  kind: z.literal('decision'),
  proposal: z.string(),
  paths: z.array(z.string()),
  state: fileStateSchema,
  edited: z.array(editedByHandSchema).optional(),
  /** The CLI printed them as a patch, and cannot know what became of it. */
  isPrinted: z.boolean().optional(),
});

export const entrySchema = z.discriminatedUnion('kind', [
  messageSchema,
  readingSchema,
  checkpointSchema,
  undoSchema,
  redoSchema,
  revisionSchema,
  markEntrySchema,
  untickSchema,
  noticeEntrySchema,
  switchSchema,
  repairSchema,
  titleSchema,
  consentSchema,
  jobResultSchema,
  proposalSchema,
  decisionSchema,
]);

export const entryParser = compiledByKind(entrySchema);

export type Entry = z.infer<typeof entrySchema>;
export type LinkedEntry = Extract<Entry, { parent: string | null }>;
export type Message = z.infer<typeof messageSchema>;
export type Detached = z.infer<typeof detachedSchema>;
export type ResultSources = z.infer<typeof resultSourcesSchema>;
export type Reading = z.infer<typeof readingSchema>;
export type Checkpoint = z.infer<typeof checkpointSchema>;
export type Revision = z.infer<typeof revisionSchema>;
export type Proposal = z.infer<typeof proposalSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type JobResult = z.infer<typeof jobResultSchema>;
export type HistorySelection = z.infer<typeof selectionSchema>;
export type Summary = NonNullable<HistorySelection['summary']>;
export type Coverage = z.infer<typeof coverageSchema>;
export type CompressionReport = z.infer<typeof compressionReportSchema>;
export type Used = z.infer<typeof usedSchema>;
export type Mark = z.infer<typeof markSchema>;
export type Finish = NonNullable<Message['reply']>['finish'];

type Unstamped<E> = E extends Entry ? Omit<E, 'id' | 'at' | 'parent'> & { id?: string } : never;

/** An entry before the transcript gives it a time, a parent and, unless it has one, an id. */
export type NewEntry = Unstamped<Entry>;

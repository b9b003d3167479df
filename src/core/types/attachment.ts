import * as z from 'zod';
import type { Wording } from '../util';
import { mediaSchema } from './content-schemas';
import type { FileFacts } from './file-facts';

const sourceSchema = z.discriminatedUnion('kind', [
  /** A file or folder by its absolute path. It is read again at every send. Its `name` says where in its project it is. */
  z.object({
    kind: z.literal('path'),
    path: z.string(),
    name: z.string().optional(),
    /** Globs that narrow a folder. They are stored with it, so that they hold for later questions too. */
    include: z.array(z.string()).optional(),
    exclude: z.array(z.string()).optional(),
    /** Set by the CLI, where each attachment keeps the encoding that it was given. */
    encoding: z.string().optional(),
    /** The files and folders in it that the user unticked, by their exact paths. */
    leftOut: z.array(z.string()).optional(),
  }),
  /** A selection, a diff, a list of problems or a paste. A selection gives its `path` and `firstLine`. */
  z.object({
    kind: z.literal('text'),
    name: z.string(),
    text: z.string(),
    path: z.string().optional(),
    firstLine: z.number().optional(),
    /** The absolute paths of the files whose lines a diff or a list of problems holds. */
    quotes: z.array(z.string()).optional(),
  }),
  /** An image, a PDF or any other file that was pasted or dropped with no path; `data` is base64. */
  z.object({ kind: z.literal('bytes'), name: z.string(), data: z.string() }),
]);

export const readModeSchema = z.enum(['whole', 'focus', 'everything']);

export const attachmentSchema = z.object({
  /** The same source always has the same id, so attaching it twice sends it once. */
  id: z.string(),
  /** Unique in its chat. Paths shown to the model begin with it: `label/src/a.ts`, or `label` for one file. */
  label: z.string(),
  source: sourceSchema,
  /** The user's choice. Left unset, it is read whole if it fits and in focus if not. */
  mode: readModeSchema.optional(),
  /** The user confirmed sending a file that looks like a secret, so it goes unmasked. */
  allowSecret: z.boolean().optional(),
  /** The paths that it was taken from and that no rule hid at the time. A later rule that hides one hides it. */
  origins: z.array(z.string()).optional(),
});

/** A piece of an attachment, exactly as the model gets it. */
export const excerptSchema = z.object({
  attachment: z.string(),
  /** The path shown to the model; the attachment's label for a map. */
  path: z.string(),
  /** Of the whole file's masked text, so that a changed file can be told from one already sent. */
  hash: z.string(),
  /** `removed` tells the model that a file sent earlier no longer exists, and `view` what the editor shows. */
  form: z.enum(['whole', 'passage', 'outline', 'map', 'media', 'removed', 'view']),
  /** The paths that a map names. A folder's ends with a slash. */
  names: z.array(z.string()).optional(),
  /** The first and last line of a passage or a selection, from 1. */
  lines: z.tuple([z.number(), z.number()]).optional(),
  /** A passage's start and end in the file's text, which tell apart the pieces of one very long line. */
  range: z.tuple([z.number(), z.number()]).optional(),
  /**
   * Heading and body. It ends with a newline and does not start with one. No token spans such a joint, so
   * the count of joined excerpts is the sum of their counts.
   */
  text: z.string(),
  media: mediaSchema.optional(),
  /** Hashes of all the file's blocks of lines. One excerpt of a version has them, if the file is long. */
  blocks: z.string().optional(),
  /** In place of `blocks` when only changes were sent: an index, how many blocks go there, and those that come. */
  blockEdits: z.array(z.tuple([z.number(), z.number(), z.string()])).optional(),
  /**
   * With `blockEdits` in a Focus: where the unchanged parts of the passages that were sent are now, so that they are
   * not sent again. Each is its `lines` and `range`, joined by colons.
   */
  unchanged: z.string().optional(),
  /** An outline that was computed from all of a log, a table or JSON. */
  isDigest: z.boolean().optional(),
  /** Marks the note that a Focus has when no file holds the question's words. */
  unmatched: z.boolean().optional(),
  /** Of `text` and `media` together. */
  tokens: z.number(),
});

export type Source = z.infer<typeof sourceSchema>;
export type ReadMode = z.infer<typeof readModeSchema>;
export type Attachment = z.infer<typeof attachmentSchema>;
export type Excerpt = z.infer<typeof excerptSchema>;

/** An excerpt that the model already has. */
export type SentExcerpt = Omit<Excerpt, 'text' | 'media'>;

export interface Skipped {
  path: string;
  /** In words for the user, such as "ignored by .gitignore". */
  reason: Wording;
  /** The model may be told that it exists. Never set on what is hidden for privacy. */
  mention?: boolean;
}

export interface FileCount extends Pick<FileFacts, 'unreadable'> {
  path: string;
  tokens: number;
}

/** What reading an attachment found. It stays small however many files there are. */
export interface Scan {
  /** Changes whenever a file is added, removed or changed. */
  hash: string;
  isFolder: boolean;
  files: number;
  /** Of the contents alone. */
  tokens: number;
  /** Of all excerpts that send it whole, headings included. */
  wholeTokens: number;
  /** The most that its Focus takes, where a digest makes that known before the question is. */
  focusTokens?: number;
  /** The base64 length of its images and PDFs. */
  mediaBytes: number;
  /** Of lockfiles and generated, vendored or minified files. */
  generatedTokens: number;
  /** The first 1,000; a skipped folder is one item. */
  skipped: Skipped[];
  skippedCount: number;
  /** Files in which credentials were masked, with how many. */
  masked: { path: string; count: number }[];
  /** What the readers made of a file attached by itself or, in a folder, of the first 1,000 that they changed. */
  facts?: { path: string; facts: FileFacts }[];
  /** One file, named outright, whose name marks it as a secret, such as `.env` or a private key. */
  looksSecret: boolean;
}

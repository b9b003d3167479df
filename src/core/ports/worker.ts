import type { Attachment, Excerpt, FileCount, Part, Scan, SentExcerpt, Skipped } from '../types';
import type { FileEditor } from './edits';
import type { LookupQuery, LookupResult, NamePlace, NameQuery } from './lookup';
import type { Pack, PackQuery } from './pack';
import type { PrivacyRules } from './privacy';
import type { ProjectReader } from './project';
import type { ReadOptions } from './read-options';

export interface FocusQuery {
  question: string;
  /** The reply before the question, whose names a follow-up such as "who calls that?" refers to. */
  previousReply?: string;
  /**
   * The excerpts' tokens add up to no more. But a follow-up always has the changes to what is held and the media
   * that the question names, so the caller must start afresh if these do not fit.
   */
  room: number;
  /** Empty for a fresh focus. For a follow-up, only what this question needs beyond these is returned. */
  held: SentExcerpt[];
  /** The most base64 that may be returned. */
  mediaBytes: number;
}

/** An attachment as one scan found it. */
export interface Version {
  attachment: Attachment;
  scan: Pick<Scan, 'hash'>;
}

/** One request's worth of a complete reading. */
export interface Slice {
  excerpts: Excerpt[];
  /** What was passed over because it cannot be divided and exceeds the room, such as a large PDF. */
  unread: Skipped[];
  /** Where the next slice starts; the reading is complete when it reaches `end`. */
  next: number;
  end: number;
}

/** A message as the recall index knows it. */
export interface IndexedMessage {
  id: string;
  /** Its place in the chat, from 1, by which the model's `read` tool finds it. */
  number: number;
  role: 'user' | 'model' | 'tool';
  text: string;
}

export interface RecallQuery {
  question: string;
  room: number;
  /** Messages that are never returned: those in the request word for word, and those that the user left out. */
  exclude: string[];
}

/** Old passages, word for word and in the chat's order, under headings that give their message numbers. */
export interface Recalled {
  /** Empty when nothing bears on the question. */
  text: string;
  /** The exact count of `text`; never more than the room. */
  tokens: number;
  /** The messages that it quotes. */
  ids: string[];
}

export interface TokenizerPort {
  count(texts: string[]): Promise<number[]>;
  /** The count of each list of parts: `countableText`, and media by Gemini's rules. */
  countParts(messages: Part[][]): Promise<number[]>;
  /** The start and end of a text, around a line that says how much is missing, within `room` tokens. */
  abridge(text: string, room: number): Promise<{ text: string; tokens: number }>;
  /** Cuts a text into pieces of at most `room` tokens, at line ends where it can. Joined, they are the text. */
  divide(text: string, room: number): Promise<{ text: string; tokens: number }[]>;
}

export interface FileStore {
  /** Reads an attachment, or what changed in it. The methods below work on the latest scan of each. */
  scan(attachment: Attachment, options: ReadOptions, signal?: AbortSignal): Promise<Scan>;
  /** The text of an attachment that is one file, with its credentials masked. */
  maskedText(attachment: Attachment): Promise<string>;
  /** Counts every file under the paths once, by the rules for attaching but unmasked, and keeps nothing. */
  countFiles(
    paths: string[],
    options: ReadOptions,
    signal?: AbortSignal,
  ): Promise<{ tokens: number; files: FileCount[]; skipped: Skipped[] }>;
  /** Every file that is not held, the changes to those that are, and a `removed` excerpt for each held file now gone. */
  whole(attachment: Attachment, held: SentExcerpt[]): Promise<Excerpt[]>;
  focus(attachments: Attachment[], query: FocusQuery, signal?: AbortSignal): Promise<Excerpt[]>;
  /** Reads the attachments, and gives them as one masked text within a budget. */
  pack(
    attachments: Attachment[],
    options: ReadOptions,
    query: PackQuery,
    signal?: AbortSignal,
  ): Promise<Pack>;
  /**
   * Starts at position 0. Positions belong to one version of the attachments, whatever the room, so a reading
   * goes on in the version that it began with, even if the files have changed since. Files that stand
   * as in `without` are left out, and have no positions.
   */
  slice(
    versions: Version[],
    from: number,
    room: number,
    mediaBytes: number,
    without: Pick<SentExcerpt, 'path' | 'hash'>[],
  ): Promise<Slice>;
  /** The best passages for the model's `search` tool, apart from those that it holds. */
  search(
    attachments: Attachment[],
    query: string,
    room: number,
    held: SentExcerpt[],
    signal?: AbortSignal,
  ): Promise<Excerpt[]>;
  /** Answers the model's `grep`, `list` or `read`, from the masked text of these attachments alone. */
  lookUp(
    attachments: Attachment[],
    query: LookupQuery,
    room: number,
    signal?: AbortSignal,
  ): Promise<LookupResult>;
  /** A few lines that hold a name as a whole word, the likeliest to define it first. */
  findName(attachments: Attachment[], query: NameQuery, signal?: AbortSignal): Promise<NamePlace[]>;
  /** The paths of those files of the attachments that are now gone or different. */
  changedAmong(
    attachments: Attachment[],
    versions: Pick<SentExcerpt, 'attachment' | 'path' | 'hash'>[],
  ): Promise<string[]>;
  /** The absolute path of an attached file, from a path as the model was shown it or an unambiguous end of one. */
  locate(attachments: Attachment[], path: string): Promise<string | undefined>;
  /** Frees the memory held for these attachment and chat ids. */
  release(ids: string[]): Promise<void>;
}

export interface MessageIndex {
  /** The id of the last message in a chat's recall index, which may have been dropped since it was filled. */
  lastIndexed(chat: string): Promise<string | undefined>;
  /** Adds messages to a chat's recall index, emptying it first if `reset` is set. */
  index(chat: string, messages: IndexedMessage[], reset: boolean): Promise<void>;
  recall(chat: string, query: RecallQuery): Promise<Recalled>;
}

/**
 * Counting, reading and indexing, all off the caller's thread. Every `room` is in locally counted tokens.
 * Problems that the user can mend reject with a `LeewayError`; an abort rejects with the signal's reason.
 */
export type WorkerPort = TokenizerPort & FileStore & ProjectReader & FileEditor & MessageIndex & PrivacyRules;

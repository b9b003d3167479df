import type { Count } from '../core/retrieval/text';
import type { FileFacts, Media } from '../core/types';
import { WordedError } from '../core/util';

/** What is wrong with one file, as a phrase: a reason to skip it in a folder, an error if it was named. */
export class Unreadable extends WordedError {}

/** A file's bytes. One that is too large to hold has only its start here, and a way to stream all of it. */
export interface Bytes {
  head: Buffer;
  large?: { size: number; stream(): AsyncIterable<Buffer> };
}

export interface Input extends Bytes {
  /** Its path or name. Only the last part counts. */
  name: string;
  /** The user attached this very file, not a folder that holds it. */
  isNamed: boolean;
  encoding: string | undefined;
  /** For a reader that cuts text, since half of a credential would no longer be recognised. */
  mask: (text: string) => Promise<{ text: string; count: number }>;
  /** Lets other jobs run, and rejects once this one is aborted. */
  pause: () => Promise<void>;
}

export interface Decoded {
  /** With LF line ends. */
  text: string;
  /** How many characters could not be read, and stand as U+FFFD. */
  unreadable: number;
}

export interface TextBody {
  kind: 'text';
  /** What is counted, ranked and sent, once it is masked. Empty for a file that is streamed. */
  text: string;
  /** The text is the file on disk read as UTF-8, so it need not be kept in memory. */
  isPlain?: boolean;
  facts?: FileFacts;
  /** All of the text, unmasked, where `text` is only part of it or a note. Pieces end anywhere. */
  source?: () => AsyncIterable<Decoded> | Iterable<Decoded>;
  /** How many credentials the reader has masked itself. */
  masked?: number;
}

interface MediaBody {
  kind: 'media';
  media: Media;
  /** A PDF's text, for the tools, and for a request that has no room for its pages. */
  asText?: TextBody;
}

export type Body = TextBody | MediaBody;

/** Makes of one kind of file what the model is given. Rejects with `Unreadable`. */
export type Reader = (input: Input) => Promise<Body>;

/** Describes a whole file in at most `room` tokens. Empty if the room holds nothing useful. */
export type Digest = (room: number, count: Count) => string;

/** Reads masked text, in blocks of whole lines, as often as it needs. Undefined if it is not of this kind after all. */
export type Digester = (blocks: () => AsyncIterable<string>) => Promise<Digest | undefined>;

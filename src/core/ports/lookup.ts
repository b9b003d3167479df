import type { SentExcerpt } from '../types';

/** The queries of the model's exact tools. A `path` filter is a file, a folder or a glob. */

export interface GrepQuery {
  kind: 'grep';
  pattern: string;
  path?: string;
  exclude?: string;
  ignoreCase?: boolean;
  /** Counts in place of lines: by file, or by the text of the first group or else of the match. */
  countBy?: 'file' | 'match';
  /** How many rows to pass over. */
  offset?: number;
}

export interface ReadQuery {
  kind: 'read';
  path: string;
  fromLine?: number;
  toLine?: number;
  fromColumn?: number;
}

/** A line, from 1, of the file at an absolute path. */
export interface FileLine {
  location: string;
  line: number;
}

export type SymbolSearch = 'definition' | 'references';

/** Asks for the rows of what a language service found. */
export interface PlacesQuery {
  kind: 'places';
  name: string;
  find: SymbolSearch;
  places: FileLine[];
  /** No language service knew the name. Without `places`, every line that holds the word is given. */
  byText?: boolean;
  offset?: number;
}

export type LookupQuery =
  GrepQuery | ReadQuery | PlacesQuery | { kind: 'list'; path?: string; offset?: number };

/** Both are written for the model. An error says how to put the call right, and `passage` what `read` gave. */
export type LookupResult = { output: string; files: QuotedFile[]; passage?: SentExcerpt } | { error: string };

/** A file that an output draws on, so that the output can be withdrawn if the file is hidden later. */
export interface QuotedFile {
  attachment: string;
  path: string;
}

export interface NameQuery {
  name: string;
  path?: string;
  /** The use that is nearest to this line comes first. */
  line?: number;
}

export interface NamePlace extends FileLine {
  /** Where the name starts in the masked line, from 0. */
  column: number;
  /** Going by the look of the line alone. */
  isDefinition: boolean;
}

import type { Confirmation, Consent, Project } from '../types';
import type { FileLine, NamePlace, SymbolSearch } from './lookup';
import type { ReadOptions } from './read-options';

/** What a face lends to its chats. */
export interface Host {
  confirm(question: Confirmation, signal: AbortSignal): Promise<Consent>;
  readOptions(): ReadOptions;
  /** The absolute paths of the folders in which files may be edited. */
  roots?(): string[];
  /** Where a file or folder is now, if the user has renamed or moved it. */
  movedTo?(path: string): { path: string; name: string } | undefined;
  /** The workspace's own instructions, such as its GEMINI.md. Asked for at every send and measurement. */
  instructions(): Promise<{ name: string; text: string } | undefined>;
  /** The workspace, if the user lets the model see it. Asked for at every send and measurement. */
  project?(): Project | undefined;
  /** Asks the language services about the name at a place. Empty where there are none. */
  findSymbol?: (find: SymbolSearch, name: string, place: NamePlace) => Promise<FileLine[]>;
  /** Whether summaries may be prepared between sends. A process that exits after one answer says no. */
  background: boolean;
}

import type { Attachment, Edit, EditProblem } from '../types';
import type { ReadOptions } from './read-options';

export interface EditOptions extends ReadOptions {
  /** The workspace's folders. Nothing outside them is edited. */
  roots: string[];
  /** The attached files and folders, some of which have an encoding of their own. */
  attached?: { path: string; encoding?: string }[];
}

/** A file with some edits made in memory. Both texts have the file's own line ends and its real credentials. */
export interface EditedFile {
  /** From its workspace folder, after that folder's name if there are several. */
  path: string;
  /** Missing for a new file. */
  before?: string;
  after: string;
  /** How the file is saved. */
  encoding: { name: string; hasMark: boolean };
  added: number;
  removed: number;
}

/** Works out edits. It never writes: only the user's Accept does, in the editor. */
export interface FileEditor {
  /**
   * The absolute path that each of the model's paths means, which need not exist. Undefined where it could mean
   * several.
   */
  resolvePaths(paths: string[], attachments: Attachment[], roots: string[]): Promise<(string | undefined)[]>;
  /** Makes edits in order, passing over each that has a problem. `file` is missing if all of them do.
   * `exists` is set for a file that is there and may be edited.
   */
  editFile(
    location: string,
    edits: Edit[],
    options: EditOptions,
  ): Promise<{ file?: EditedFile; problems: (EditProblem | undefined)[]; exists?: boolean }>;
}

import type { Attachment, EditorView, Excerpt } from '../types';
import type { ReadOptions } from './read-options';

export interface ProjectQuery {
  folders: Attachment[];
  view: EditorView | undefined;
  /** The versions of the folders' files that the model has been given, oldest first. */
  sent: Pick<Excerpt, 'attachment' | 'path' | 'hash'>[];
}

export interface ProjectFiles {
  /** A note on what the editor shows, then that code. A hidden file counts as no file. */
  view: [note: Excerpt, ...code: Excerpt[]];
  /** A note for each file that is no longer as it was sent, with the hash that it had. */
  changed: Excerpt[];
}

/** Reads the little that the model is told of a workspace unasked. It opens only the files that are shown. */
export interface ProjectReader {
  /** The tree of a folder, from the names of its files, within `room` tokens. */
  mapFolder(folder: Attachment, options: ReadOptions, room: number): Promise<Excerpt>;
  readProject(query: ProjectQuery, options: ReadOptions, signal?: AbortSignal): Promise<ProjectFiles>;
}

import type { EditedFile } from '../ports';
import type { Edit, ProposedFile } from '../types';

/** What a chat stores of an edited file: the model's own words, and never the file's text with its credentials. */
export function proposedFile(
  location: string,
  edits: Edit[],
  { path, before, added, removed }: EditedFile,
): ProposedFile {
  return { path, location, edits, isNew: before === undefined, added, removed };
}

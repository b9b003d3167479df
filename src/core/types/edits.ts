import * as z from 'zod';
import type { Wording } from '../util';

/** An empty `oldText` creates a file. With `wholeLines`, as in a diff, it cannot begin or end inside a line. */
const editSchema = z.object({
  oldText: z.string(),
  newText: z.string(),
  wholeLines: z.boolean().optional(),
});

export const proposedFileSchema = z.object({
  /** From its workspace folder. */
  path: z.string(),
  /** Absolute. An imported proposal has none, and goes by its path. */
  location: z.string().optional(),
  edits: z.array(editSchema),
  isNew: z.boolean(),
  added: z.number(),
  removed: z.number(),
});

/** A proposed file that the user changed by hand, with the line counts of the result. */
export const editedByHandSchema = proposedFileSchema.pick({ path: true, added: true, removed: true });

export const fileStateSchema = z.enum(['pending', 'accepted', 'discarded']);

export type Edit = z.infer<typeof editSchema>;
export type ProposedFile = z.infer<typeof proposedFileSchema>;
export type EditedByHand = z.infer<typeof editedByHandSchema>;
export type FileState = z.infer<typeof fileStateSchema>;

/** Why an edit cannot be made. Lines are counted from 1. */
export type EditProblem =
  | { kind: 'malformed' | 'unclearPath' | 'noFile' | 'exists' | 'unchanged' | 'indentation' }
  /** `differs` is the first line of the old text that the file does not have, and where it was expected. */
  | { kind: 'notFound'; differs?: { line: number; text: string } }
  | { kind: 'ambiguous'; lines: number[] }
  | { kind: 'omission'; text: string }
  /** The new text holds what the model was shown in place of a credential or of encoded data. */
  | { kind: 'placeholder'; text: string }
  /** The file may not be edited at all. `reason` is in words for the user, such as "ignored by .gitignore". */
  | { kind: 'refused'; reason: Wording };

import * as z from 'zod';

/** An empty `oldText` creates a file. With `wholeLines`, as in a diff, it cannot begin or end inside a line. */
export const editSchema = z.object({
  oldText: z.string(),
  newText: z.string(),
  wholeLines: z.boolean().optional(),
});

export type Edit = z.infer<typeof editSchema>;

/** Why an edit cannot be made. Lines are counted from 1. */
export type EditProblem =
  | { kind: 'noFile' | 'exists' | 'unchanged' | 'indentation' }
  /** `differs` is the first line of the old text that the file does not have, and where it was expected. */
  | { kind: 'notFound'; differs?: { line: number; text: string } }
  | { kind: 'ambiguous'; lines: number[] }
  | { kind: 'omission'; text: string }
  /** The new text holds what the model was shown in place of a credential or of encoded data. */
  | { kind: 'placeholder'; text: string }
  /** The file may not be edited at all. `reason` is in words for the user, such as "ignored by .gitignore". */
  | { kind: 'refused'; reason: string };

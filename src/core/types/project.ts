import * as z from 'zod';

const span = z.tuple([z.number(), z.number()]);

/** What the active editor showed when a question was asked. Lines count from 1, and it holds no text. */
export const editorViewSchema = z.object({
  /** Absolute. */
  path: z.string(),
  visible: span,
  cursor: z.number(),
  /** `columns`, from 0, are given for a selection within one line. */
  selection: z.object({ lines: span, columns: span.optional() }).optional(),
});

export type EditorView = z.infer<typeof editorViewSchema>;

/** The workspace, where the user lets the model see it without attaching it. */
export interface Project {
  /** Absolute paths, each with the name that the editor shows. */
  folders: { path: string; name: string }[];
  view?: EditorView;
}

import * as z from 'zod';

/** A remedy that a face offers as a button, or words as a hint. */
export const actionSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum([
      'retry',
      'continue',
      'setApiKey',
      'signIn',
      'selectModel',
      'compress',
      'newChat',
      'openDashboard',
      'showLog',
    ]),
  }),
  z.object({ kind: z.literal('sendAsTyped'), question: z.string() }),
  /** `setting` is a name without the `leeway.` prefix. */
  z.object({ kind: z.literal('openSetting'), setting: z.string() }),
  z.object({ kind: z.literal('attach'), label: z.string(), paths: z.array(z.string()) }),
  z.object({ kind: z.literal('openLink'), label: z.string(), url: z.string() }),
]);

/** Something that Leeway tells the user, in plain text: what happened, then what it did or advises. */
export const noticeSchema = z.object({
  level: z.enum(['info', 'warning', 'error']),
  text: z.string(),
  detail: z.string().optional(),
  /** A list behind the notice, such as skipped files with their reasons. Faces may fold or shorten it. */
  list: z.array(z.string()).optional(),
  actions: z.array(actionSchema).optional(),
});

export type Action = z.infer<typeof actionSchema>;
export type Notice = z.infer<typeof noticeSchema>;

import * as z from 'zod';
import { wordingSchema } from './wording-schema';

/** A remedy that a face offers as a button, or words as a hint. */
const actionWith = <Text>(label: z.ZodType<Text>) =>
  z.discriminatedUnion('kind', [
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
    z.object({ kind: z.literal('attach'), label, paths: z.array(z.string()) }),
    z.object({ kind: z.literal('openLink'), label, url: z.string() }),
  ]);

export const actionSchema = actionWith(z.string());

/** Something that Leeway tells the user, in plain text: what happened, then what it did or advises. */
const noticeWith = <Text>(text: z.ZodType<Text>) =>
  z.object({
    level: z.enum(['info', 'warning', 'error']),
    text,
    detail: text.optional(),
    /** A list behind the notice, such as skipped files with their reasons. Faces may fold or shorten it. */
    list: z.array(text).optional(),
    actions: z.array(actionWith(text)).optional(),
  });

export const noticeSchema = noticeWith(wordingSchema);

/** As the core makes and stores them. `translateNotice` gives what a face shows. */
export type RawNotice = z.infer<typeof noticeSchema>;
export type RawAction = NonNullable<RawNotice['actions']>[number];
export type Action = z.infer<typeof actionSchema>;
export type Notice = z.infer<ReturnType<typeof noticeWith<string>>>;

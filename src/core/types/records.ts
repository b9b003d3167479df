import * as z from 'zod';
import { compiledByKind } from './compiled-by-kind';
import { usageSchema } from './content-schemas';
import { compressionReportSchema } from './entries';
import { wordingSchema } from './wording-schema';

/** A negative amount, which only damage can give, would make room under the daily cap. */
const usd = z.number().nonnegative();
/** A little within what a `Date` holds, so that every record has a day in any time zone. */
const FURTHEST_TIME_MS = 8e15;

const stamped = z.object({
  at: z.number().min(-FURTHEST_TIME_MS).max(FURTHEST_TIME_MS),
  /** Missing for requests of other extensions. Behind the proxy, it is the agent's session. */
  chat: z.string().optional(),
  /** The program behind the proxy, such as "Gemini CLI". */
  client: z.string().optional(),
});

/** One attempt at a model call, whatever came of it. */
const requestSchema = stamped.extend({
  kind: z.literal('request'),
  /** That of the reservation which this settles. Missing in format 1. */
  id: z.string().optional(),
  source: z.enum(['editor', 'cli']).optional(),
  /** The workspace's or the command's folder. */
  project: z.string().optional(),
  account: z.string(),
  model: z.string(),
  /** `chat` is a turn's first step, and `tool` each later one. `provider` is a call through `vscode.lm`. */
  purpose: z.enum(['chat', 'tool', 'summary', 'reading', 'provider', 'proxy', 'check']),
  /** `complete`, `truncated`, `stopped`, or the kind of failure. */
  outcome: z.string(),
  /** The size that Leeway expected the server to count. */
  tokens: z.number(),
  budget: z.number(),
  /** The server's figures, or local counts where `estimated` is set. Missing when the request was rejected. */
  usage: usageSchema.optional(),
  estimated: z.boolean().optional(),
  /** 0 on the free tier. Missing when the request was rejected, and in format 1 when the price was unknown. */
  costUsd: usd.optional(),
  /** The most that it may have cost, where the server gave no final count. The spending limits count this. */
  heldUsd: usd.optional(),
  free: z.boolean().optional(),
  /** The account's tier was not known, so the cost is that of a paid one. */
  assumedPaid: z.boolean().optional(),
  /** The model's price was not known, so the cost is that of the dearest model. */
  assumedPrice: z.boolean().optional(),
  /** The server's id of the reply, by which another program's log of the same request is recognised. */
  responseId: z.string().optional(),
  /** The quota that rejected it. */
  quota: z
    .object({
      metric: z.enum(['tokens', 'requests']),
      per: z.enum(['minute', 'day']),
      limit: z.number().optional(),
    })
    .optional(),
  /** Tokens that a provider request lost in fitting. */
  leftOutTokens: z.number().optional(),
});

/** An attempt that is about to leave. Unless a request or a release with its id follows, it stays booked. */
const reservationSchema = requestSchema.omit({ outcome: true }).extend({
  kind: z.literal('reservation'),
  id: z.string(),
  heldUsd: usd,
  pid: z.number().int().positive().optional(),
});

/** The attempt of a reservation did not leave after all. */
const releaseSchema = stamped.extend({ kind: z.literal('release'), id: z.string() });

/** The server or the user said which tier an account is on. It decides the costs assumed before it. */
const tierSchema = stamped.extend({
  kind: z.literal('tier'),
  account: z.string(),
  tier: z.enum(['free', 'paid']),
  by: z.enum(['user', 'server']),
});

/** One answered question. */
const turnSchema = stamped.extend({
  kind: z.literal('turn'),
  /** The question's id. */
  message: z.string(),
  model: z.string(),
  /** The meter once the answer was in. */
  context: z.number(),
  stable: z.number(),
  budget: z.number(),
  questionTokens: z.number(),
  /** What was brought back from compressed messages, and so was not saved. */
  recalledTokens: z.number().optional(),
  /** The compressions in force on its branch, which a fork may have inherited. Format 1 did not name them. */
  checkpoints: z.array(z.string()).optional(),
  /** Of the turn's last request. */
  usage: usageSchema.optional(),
  /** Of all of the turn's steps. */
  costUsd: z.number().optional(),
  /** Why this request did not begin with the previous one. */
  prefixBreak: z.enum(['compression', 'model', 'instructions', 'attachments', 'edit']).optional(),
  /** Hashes of the question's distinctive words, by which a change of topic shows. */
  topic: z.array(z.number()),
  attachments: z.array(
    z.object({
      id: z.string(),
      label: z.string(),
      /** What it took of the request. */
      tokens: z.number(),
      generatedTokens: z.number(),
      /** The question or the answer named it or one of its files. */
      referred: z.boolean(),
    }),
  ),
});

const compressionSchema = stamped.extend({
  kind: z.literal('compression'),
  checkpoint: z.string(),
  automatic: z.boolean(),
  report: compressionReportSchema,
});

const undoSchema = stamped.extend({ kind: z.literal('undo'), checkpoint: z.string() });
const redoSchema = stamped.extend({ kind: z.literal('redo'), checkpoint: z.string() });

/** An input over the budget: `prevented` if caught before sending, `recovered` if answered after a rejection. */
const overflowSchema = stamped.extend({
  kind: z.literal('overflow'),
  how: z.enum(['prevented', 'recovered']),
  tokens: z.number(),
  limit: z.number(),
});

const alertSchema = stamped.extend({
  kind: z.literal('alert'),
  level: z.enum(['info', 'warning', 'critical']),
  tokens: z.number(),
  /** What the level goes by. Missing in format 1, and for an agent, where it is `tokens`. */
  stable: z.number().optional(),
  budget: z.number(),
  message: wordingSchema,
});

export const ledgerRecordSchema = z.discriminatedUnion('kind', [
  requestSchema,
  reservationSchema,
  releaseSchema,
  tierSchema,
  turnSchema,
  compressionSchema,
  undoSchema,
  redoSchema,
  overflowSchema,
  alertSchema,
]);

export const ledgerRecordParser = compiledByKind(ledgerRecordSchema);

export type LedgerRecord = z.infer<typeof ledgerRecordSchema>;
export type RecordOf<Kind extends LedgerRecord['kind']> = Extract<LedgerRecord, { kind: Kind }>;

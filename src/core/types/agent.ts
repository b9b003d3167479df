import * as z from 'zod';

const levelSchema = z.enum(['ok', 'info', 'warning', 'critical']);

const eventSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('alert'),
    at: z.number(),
    level: levelSchema,
    tokens: z.number(),
    budget: z.number(),
  }),
  z.object({ kind: z.literal('compression'), at: z.number(), before: z.number(), after: z.number() }),
  /** The server refused a request for its size, and took a smaller one. */
  z.object({ kind: z.literal('recovery'), at: z.number() }),
  /** The client was given an error. `outcome` is a kind of failure, as in the ledger. */
  z.object({ kind: z.literal('failure'), at: z.number(), outcome: z.string() }),
]);

/** A program that is sending through the proxy, as it stands now. It holds no message text. */
export const agentStatusSchema = z.object({
  id: z.string(),
  client: z.string(),
  /** The folder that the proxy was started in. */
  project: z.string().optional(),
  updatedAt: z.number(),
  model: z.string(),
  budget: z.object({
    tokens: z.number().positive(),
    bound: z.enum(['window', 'enforced', 'quota', 'cap']),
    window: z.number(),
    reserve: z.number(),
    expiresAt: z.number().optional(),
  }),
  /** The latest request as it was sent, and its reply. */
  tokens: z.number(),
  /** The share of `tokens` that the server reported. */
  measured: z.number(),
  level: levelSchema,
  /** What the latest request lost in fitting. */
  leftOutTokens: z.number(),
  /** A request is held back until then. */
  waitingUntil: z.number().optional(),
  totals: z.object({
    /** Those that were answered. */
    requests: z.number(),
    /** Those that were refused, or whose reply broke off. */
    failed: z.number(),
    shrunk: z.number(),
    recovered: z.number(),
    leftOutTokens: z.number(),
    costUsd: z.number(),
  }),
  /** The latest few, newest first. */
  events: z.array(eventSchema),
});

export type AgentStatus = z.infer<typeof agentStatusSchema>;
export type AgentEvent = z.infer<typeof eventSchema>;

import * as z from 'zod';

// These stand apart from the functions on parts, so that the worker starts without loading zod.

const json = z.record(z.string(), z.unknown());

export const mediaSchema = z.object({ mimeType: z.string(), data: z.string() });

/** Parts keep Gemini's own shape, so that a signature stays on the part that it came with. */
export const partSchema = z.object({
  text: z.string().optional(),
  /** Marks `text` as a summary of the model's thinking: shown, but never sent back. */
  thought: z.boolean().optional(),
  /** Marks `text` as Leeway's word to the model: sent, but no part of what the user said. */
  note: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: z.object({ id: z.string().optional(), name: z.string(), args: json.optional() }).optional(),
  functionResponse: z.object({ id: z.string().optional(), name: z.string(), response: json }).optional(),
  inlineData: mediaSchema.optional(),
});

/** What the server reported for one request. `cached` is a share of `input`, not an addition to it. */
export const usageSchema = z.object({
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  thinking: z.number(),
});

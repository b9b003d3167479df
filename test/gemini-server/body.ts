import * as z from 'zod';
import type { RequestBody } from './types';

const json = z.record(z.string(), z.unknown());
const named = { id: z.string().optional(), name: z.string().min(1) };

/**
 * A message of Google's protocol: it refuses a field that it does not know, and takes names in snake case and null
 * for a field that is not set. `unread` lists the fields that are taken but that this server does nothing with.
 */
function message(fields: z.ZodRawShape, unread: string[] = []) {
  const ignored = Object.fromEntries(unread.map((name) => [name, z.unknown().optional()]));
  return z.preprocess(normalise, z.strictObject({ ...ignored, ...fields }));
}

function normalise(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(
    fields.map(([name, field]) => [
      name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()),
      field,
    ]),
  );
}

const part = message(
  {
    text: z.string().optional(),
    thought: z.boolean().optional(),
    thoughtSignature: z.string().optional(),
    functionCall: message({ ...named, args: json.optional() }, ['partialArgs', 'willContinue']).optional(),
    functionResponse: message({ ...named, response: json }, ['parts']).optional(),
    inlineData: message({ mimeType: z.string().min(1), data: z.string().min(1) }).optional(),
  },
  [
    'fileData',
    'executableCode',
    'codeExecutionResult',
    'toolCall',
    'toolResponse',
    'mediaResolution',
    'videoMetadata',
  ],
);

const declaration = message(named, [
  'description',
  'parameters',
  'parametersJsonSchema',
  'response',
  'responseJsonSchema',
  'behavior',
]);

const tool = message({ functionDeclarations: z.array(declaration).min(1).optional() }, [
  'googleSearch',
  'urlContext',
  'codeExecution',
  'fileSearch',
]);

const body = message(
  {
    contents: z.array(message({ role: z.enum(['user', 'model']).default('user'), parts: z.array(part) })),
    systemInstruction: message({ role: z.string().optional(), parts: z.array(part) }).optional(),
    tools: z.array(tool).optional(),
    toolConfig: json.optional(),
    generationConfig: z.preprocess(normalise, json).optional(),
  },
  ['model', 'safetySettings', 'labels', 'cachedContent', 'modelArmorConfig'],
);

export function readBody(text: string): RequestBody {
  const sent = JSON.parse(text) as { generateContentRequest?: unknown };
  return body.parse(sent.generateContentRequest ?? sent) as unknown as RequestBody;
}

import * as z from 'zod';
import type { Recall } from '../context/recall';
import type { RequestSegment } from '../context/segments';
import type { FileStore, Host, TokenizerPort } from '../ports';
import type { History } from '../transcript/history';
import type { Attachment, LocalTokens, ResultSources, ToolDeclaration } from '../types';

/** What a tool can reach: this branch of the chat, its attachments and the workspace, less what the user left out. */
export interface ToolContext {
  history: History;
  attachments: Attachment[];
  /** The request that the model answered with this call, and so what it already has. */
  segments: RequestSegment[];
  tokenizer: TokenizerPort;
  files: FileStore;
  recall: Recall;
  findSymbol: Host['findSymbol'];
  /** A tool must add the files and messages that it quotes, or its result stays in requests once they are hidden. */
  sources: ResultSources;
  /** The most that the result may take, in local tokens. */
  room: LocalTokens;
  signal: AbortSignal;
}

/** An error says how to put the call right. */
export type ToolResponse = { output: string } | { error: string };

/** Every request pays for a declaration, so a tool is offered only where it has something to work on. */
export type ToolNeed = 'files' | 'languageServices';

export interface Tool {
  needs?: ToolNeed;
  declaration: ToolDeclaration;
  /** Missing on `edit`, whose calls are taken together. */
  run?(args: unknown, context: ToolContext): Promise<ToolResponse>;
  /** The call as the user sees it in the chat. Undefined if its arguments say too little. */
  label(args: unknown): string | undefined;
}

/** A line, column or message number. Models send these as strings too, and one that makes no sense is ignored. */
export const positionSchema = z.coerce.number().int().min(0).optional().catch(undefined);

interface ToolDefinition<Args> {
  name: string;
  needs?: ToolNeed;
  description: string;
  schema: z.ZodType<Args>;
  label(args: Args): string | undefined;
}

/** Derives a tool's declaration and validation from one schema. Only `edit` calls this itself: use `defineTool`. */
export function declareTool<Args>(definition: ToolDefinition<Args>) {
  const { name, needs, description, schema } = definition;
  const parametersJsonSchema = z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    // Every request pays for the declarations, and these keywords tell the model nothing.
    override({ jsonSchema }) {
      for (const keyword of ['minimum', 'maximum', 'minLength', 'additionalProperties'])
        delete jsonSchema[keyword];
    },
  });
  // Models write null for an argument that they do not mean to give.
  const parse = (args: unknown) =>
    schema.safeParse(Object.fromEntries(Object.entries(args ?? {}).filter(([, value]) => value !== null)));
  return {
    needs,
    declaration: { name, description, parametersJsonSchema },
    parse,
    label(args: unknown) {
      const { data, error } = parse(args);
      return error ? undefined : definition.label(data);
    },
  };
}

/** A tool that answers each call by itself. */
export function defineTool<Args>(
  definition: ToolDefinition<Args> & { run(args: Args, context: ToolContext): Promise<ToolResponse> },
): Tool {
  const tool = declareTool(definition);
  return {
    ...tool,
    async run(args, context) {
      const { data, error } = tool.parse(args);
      return error ? { error: z.prettifyError(error) } : definition.run(data, context);
    },
  };
}

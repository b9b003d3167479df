import type { Content, Failure, Part, ThinkingLevel, ToolDeclaration, Usage } from '../types';

/** `google` is Application Default Credentials on the Gemini API; the last two are Vertex AI. */
export type AuthKind = 'apiKey' | 'google' | 'vertex' | 'vertexExpress';

export interface Account {
  /** Stands for the endpoint and credentials together, and reveals neither. Learned limits are kept under it. */
  id: string;
  auth: AuthKind;
  project?: string;
}

export interface ModelRequest {
  model: string;
  system?: string;
  contents: Content[];
  tools?: ToolDeclaration[];
  toolMode?: 'auto' | 'none' | 'any';
  /** The model may answer, or call these tools and no others. All stay declared, so the cached start is kept. */
  allowedTools?: string[];
  maxOutputTokens?: number;
  /** Left unset, no thinking configuration is sent. Set, the port words it as this model takes it. */
  thinking?: ThinkingLevel;
}

export interface ListedModel {
  /** Without the `models/` prefix. */
  id: string;
  name?: string;
  window?: number;
  maxOutput?: number;
}

export interface Reply {
  /** Streamed pieces of text are joined, but each signature stays on a part of its own kind. */
  parts: Part[];
  /** Missing when the server gave no usable count. */
  usage?: Usage;
  /** The model that answered, which for an alias is not the one that was asked. */
  modelVersion?: string;
  responseId?: string;
  /** The text that was cut from a `truncated` reply because it only repeated one passage. */
  repeats?: string;
}

/** Every outcome keeps whatever had arrived. `truncated` means that the reply met the output limit, or looped. */
export type ModelOutcome = Reply &
  (
    | { kind: 'complete' | 'truncated' | 'stopped' }
    | {
        kind: 'failed';
        failure: Failure;
        /** The server had taken the request on, so it may have thought at length. */ hadBegun?: boolean;
      }
  );

export interface ModelPort {
  /** Undefined while signed out. Makes no request. */
  account(): Promise<Account | undefined>;
  /** The models that can chat, from all pages. Empty when the list cannot be had. */
  listModels(signal?: AbortSignal): Promise<ListedModel[]>;
  /** Why the server refuses the sign-in, if it does. The request is free of charge. */
  refusal(): Promise<Failure | undefined>;
  /** The server's count of one user turn, which is free of charge. Undefined when it gives none. */
  countTokens(model: string, parts: Part[], signal: AbortSignal): Promise<number | undefined>;
  /** Makes exactly one request, and never rejects. */
  generate(request: ModelRequest, onPart: (part: Part) => void, signal: AbortSignal): Promise<ModelOutcome>;
  /** The JSON body that `generate` would send. Needs no sign-in. */
  bodyOf(request: ModelRequest): object;
}

import type { IncomingHttpHeaders } from 'node:http';
import type { Content, Part } from '../../src/core/types/content';
import type { AuthKind } from '../../src/core/ports/model';
import type { Tier } from '../../src/core/types/settings';
import type { ErrorName } from './errors';

/** One figure for every model, or figures by model id. */
export type ByModel = number | Record<string, number>;

export interface ServerOptions {
  /** Read once, at the start. */
  port?: number;
  tls?: { key: string; cert: string };
  key?: string;
  /** The API versions that are served, as by a gateway. Any other path gets a plain 404. */
  versions?: string[];
  /** The model that answers for each alias. */
  aliases?: Record<string, string>;
  /** The ids that exist. Any other gets a 404. */
  models?: string[];
  /** The window that the model list advertises. */
  window?: ByModel;
  /** The window that requests must meet. By default, the advertised one. */
  enforcedWindow?: ByModel;
  maxOutput?: ByModel;
  /** The most models on one page of the list. */
  pageSize?: number;
  countScale?: number;
  /** Shows in the names of quotas. */
  tier?: Tier;
  tokensPerMinute?: ByModel;
  requestsPerMinute?: ByModel;
  requestsPerDay?: ByModel;
  tokensPerDay?: ByModel;
  /** In bytes. */
  payloadLimit?: number;
  chunkDelayMs?: number;
  now?: () => number;
  /** Returning nothing gives the default reply. */
  reply?: (request: RecordedRequest) => Script | undefined | Promise<Script | undefined>;
}

export interface RequestBody {
  contents: Content[];
  systemInstruction?: { parts: Part[] };
  tools?: { functionDeclarations?: { name: string }[] }[];
  toolConfig?: { functionCallingConfig?: { mode?: string; allowedFunctionNames?: string[] } };
  generationConfig?: {
    maxOutputTokens?: number;
    thinkingConfig?: { includeThoughts?: boolean; thinkingLevel?: string; thinkingBudget?: number };
  };
}

export interface RecordedRequest {
  method: 'generate' | 'countTokens' | 'list' | 'get' | 'token' | 'unknown';
  path: string;
  headers: IncomingHttpHeaders;
  auth: AuthKind;
  version: string;
  vertex: boolean;
  /** Empty for the model list. */
  model: string;
  /** The model that answers, which differs for an alias. */
  modelVersion: string;
  body: RequestBody;
  bytes: number;
  /** The system instruction, the text of all turns, and the text of the last turn. */
  system: string;
  text: string;
  question: string;
  /** The server's count of the input. */
  tokens: number;
  /** How many of them repeat the start of a recent request to the same model. */
  sharedPrefix: number;
  /** 0 until the request is answered. */
  status: number;
  /** The message of the error that the request got. */
  error?: string;
  /** The `usageMetadata` of the whole reply, which is billed even if the stream is cut. */
  usage?: Record<string, unknown>;
  at: number;
}

export interface ScriptedReply {
  /** A string is streamed in small pieces; an array gives the pieces. */
  text?: string | string[];
  /** Streamed only to a request with `includeThoughts`, and counted either way. */
  thoughts?: string;
  thinkingTokens?: number;
  calls?: { name: string; args?: Record<string, unknown>; id?: string }[];
  finishReason?: string;
  /** Laid over `usageMetadata`. `null` sends none. */
  usage?: Record<string, unknown> | null;
  chunkDelayMs?: number;
  fault?: Fault;
}

export type Script = string | ScriptedReply;

export interface HttpError {
  status: number;
  /** A string is sent as it stands, and anything else as JSON. */
  body: unknown;
  headers?: Record<string, string>;
}

export interface StreamFault {
  stream: 'cut' | 'reset' | 'torn' | 'stall' | 'empty' | 'error' | 'bareError' | 'noUsage';
  /** How many pieces of the answer come first. */
  after?: number;
  /** For `error` and `bareError`. */
  error?: ErrorName;
}

export type Fault =
  | ErrorName
  | StreamFault['stream']
  | 'disconnect'
  | 'hang'
  | 'blockedPrompt'
  | 'blockedReply'
  | 'maxTokens'
  | 'thoughtsOnly'
  | HttpError
  | StreamFault
  /** Bytes to stream with a 200, one write for each string. A number is a pause in milliseconds. */
  | { raw: (string | number)[] };

export interface FaultScope {
  /** `Infinity` lasts until `clearFaults`. */
  times?: number;
  model?: string;
  method?: RecordedRequest['method'];
}

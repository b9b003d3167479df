// What a request's headers say about the program that sent it.
import type { IncomingHttpHeaders } from 'node:http';
import type { Account } from '../core/common';
import { accountOf, type Credentials } from '../gemini/connection';
import type { Target } from './upstream';

const GEMINI_CLI = 'Gemini CLI';

/** A per-minute quota never needs longer. */
const USUAL_PATIENCE_MS = 75_000;
/** Gemini CLI gives up on a hint of over 30 seconds, and its tools may have several requests waiting. */
const GEMINI_CLI_PATIENCE_MS = 180_000;

export function clientNameOf(headers: IncomingHttpHeaders): string {
  const agent = headers['user-agent'] ?? '';
  // In VS Code's terminal, Gemini CLI goes by the second name.
  if (/^GeminiCLI\b|proxy_client=geminicli/.test(agent)) return GEMINI_CLI;
  // Google's SDKs put their own name beside that of the program.
  const products = agent.replace(/\([^)]*\)/g, '').match(/(?<![^\s,])[\w@][\w.@-]{0,39}/g) ?? [];
  const own = products.find((name) => !/^(?:google-genai-sdk|gl-\w+)$/.test(name));
  return own ?? (products.length > 0 ? 'Google Gen AI SDK' : 'Unnamed client');
}

/** How long the proxy may hold a request back, in all. */
export function patienceOf(headers: IncomingHttpHeaders): number {
  // Google's SDKs state their timeout in seconds. It covers the reply too, so half is left for that.
  const stated = Number(headers['x-server-timeout']) * 1000;
  if (stated > 0) return Math.min(stated / 2, GEMINI_CLI_PATIENCE_MS);
  return takesInterimReplies(headers) ? GEMINI_CLI_PATIENCE_MS : USUAL_PATIENCE_MS;
}

/**
 * Gemini CLI waits 60 seconds for headers, and starts that time again at each "102 Processing". Other clients,
 * such as those on Python's http.client, would take it for the reply.
 */
export function takesInterimReplies(headers: IncomingHttpHeaders): boolean {
  return clientNameOf(headers) === GEMINI_CLI;
}

/** The same account as the chat's for the same key or project, so that both share what they learn. */
export function accountOfCaller(headers: IncomingHttpHeaders, target: Target): Account {
  return accountOf({ credentials: credentialsOf(headers, target), baseUrl: target.baseUrl });
}

/** A key comes in a header or in the query. */
export function apiKeyOf(headers: IncomingHttpHeaders, { path }: Target): string | null {
  return headers['x-goog-api-key']?.toString() || new URLSearchParams(path.split('?')[1]).get('key');
}

function credentialsOf(headers: IncomingHttpHeaders, target: Target): Credentials {
  const { isVertex, project, location } = target;
  if (project && location) return { auth: 'vertex', project, location };
  const header = (name: string) => headers[name]?.toString() || undefined;
  const key = apiKeyOf(headers, target);
  const quotaProject = header('x-goog-user-project');
  // An access token changes every hour, so its project stands for it where one is named.
  if (!key && quotaProject) return { auth: 'google', project: quotaProject };
  return { auth: isVertex ? 'vertexExpress' : 'apiKey', key: key ?? header('authorization') ?? '' };
}

import { createHash } from 'node:crypto';
import type { Account, AuthKind } from '../core/ports';

export type Credentials =
  | { auth: 'apiKey' | 'vertexExpress'; key: string }
  | { auth: 'google'; project?: string }
  | { auth: 'vertex'; project: string; location: string };

export interface Connection {
  credentials: Credentials;
  /** Left unset, requests go to Google's own host for the sign-in. */
  baseUrl?: string;
  apiVersion?: string;
}

/** What the user has set in Leeway itself. A blank value counts as not set. */
export interface Chosen {
  auth?: AuthKind;
  key?: string;
  project?: string;
  location?: string;
  baseUrl?: string;
}

type Environment = Readonly<Record<string, string | undefined>>;

/**
 * Fills in from the SDK's own variables whatever was not chosen. This is the only place where they count: the
 * SDK is later told everything outright. Undefined means signed out.
 */
export function connectionFromEnvironment(env: Environment, chosen: Chosen = {}): Connection | undefined {
  const auth = chosen.auth ?? (firstSet(chosen.key) ? 'apiKey' : authFromEnvironment(env));
  const credentials = credentialsFor(auth, env, chosen);
  if (!credentials) return undefined;
  const baseUrl = firstSet(
    chosen.baseUrl,
    isVertex(auth) ? env.GOOGLE_VERTEX_BASE_URL : env.GOOGLE_GEMINI_BASE_URL,
  );
  const apiVersion = firstSet(env.GOOGLE_GENAI_API_VERSION);
  return { credentials, ...(baseUrl && { baseUrl }), ...(apiVersion && { apiVersion }) };
}

/**
 * A version at the end of the base URL wins over the variable, where `beta` means the default, as in the SDK.
 * The default is not `v1`, which has no preview models and refuses instructions, thinking and tools.
 */
export function endpointOf({ credentials, baseUrl, apiVersion }: Connection): {
  baseUrl?: string;
  apiVersion: string;
} {
  const [, root, version] =
    /^(.+:\/\/.+?)(?:\/(v\d+(?:(?:alpha|beta)\d*)?)(?:\/models)?)?\/*$/.exec(baseUrl ?? '') ?? [];
  const usual = isVertex(credentials.auth) ? 'v1beta1' : 'v1beta';
  return { baseUrl: root, apiVersion: version ?? (apiVersion && apiVersion !== 'beta' ? apiVersion : usual) };
}

/** A send asks for its account dozens of times, and it is nearly always the same one. */
let latest: { identity: string; id: string } | undefined;

export function accountOf({ credentials, baseUrl, apiVersion }: Connection): Account {
  const project = 'project' in credentials ? credentials.project : undefined;
  const identity = JSON.stringify([
    baseUrl,
    credentials.auth,
    'key' in credentials ? credentials.key : project,
    'location' in credentials ? credentials.location : undefined,
    ...(apiVersion ? [apiVersion] : []),
  ]);
  if (latest?.identity !== identity)
    latest = { identity, id: createHash('sha256').update(identity).digest('hex').slice(0, 16) };
  return { id: latest.id, auth: credentials.auth, ...(project && { project }) };
}

export function isVertex(auth: AuthKind): boolean {
  return auth === 'vertex' || auth === 'vertexExpress';
}

/** As in the SDK, the newer name of the switch wins, and on Vertex AI a project wins over a key. */
function authFromEnvironment(env: Environment): AuthKind {
  const useVertex = firstSet(env.GOOGLE_GENAI_USE_ENTERPRISE, env.GOOGLE_GENAI_USE_VERTEXAI);
  if (useVertex?.toLowerCase() !== 'true') return 'apiKey';
  return firstSet(env.GOOGLE_CLOUD_PROJECT) ? 'vertex' : 'vertexExpress';
}

function credentialsFor(auth: AuthKind, env: Environment, chosen: Chosen): Credentials | undefined {
  if (auth === 'apiKey' || auth === 'vertexExpress') {
    const key = firstSet(chosen.key, env.GOOGLE_API_KEY, env.GEMINI_API_KEY);
    return key ? { auth, key } : undefined;
  }
  const project = firstSet(chosen.project, env.GOOGLE_CLOUD_PROJECT);
  if (auth === 'google') return project ? { auth, project } : { auth };
  const location = firstSet(chosen.location, env.GOOGLE_CLOUD_LOCATION) ?? 'global';
  return project ? { auth, project, location } : undefined;
}

function firstSet(...values: (string | undefined)[]): string | undefined {
  return values.map((value) => value?.trim()).find(Boolean);
}

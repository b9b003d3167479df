import type { IncomingHttpHeaders } from 'node:http';
import type { AuthKind } from '../../src/core/ports/model';
import { ERRORS } from './errors';
import type { HttpError, RecordedRequest } from './types';

export const ACCESS_TOKEN = 'ya29.simulated-access-token';
const REFRESH_TOKEN = 'simulated-refresh-token';

const GEMINI = /^\/(?<version>v1|v1beta|v1alpha)\/models(?:\/(?<model>[^/:]+))?(?::(?<verb>\w+))?$/;
const VERTEX =
  /^\/(?<version>v1|v1beta1)(?<project>\/projects\/[^/]+\/locations\/[^/]+)?\/publishers\/google\/models(?:\/(?<model>[^/:]+))?(?::(?<verb>\w+))?$/;

const VERBS: Record<string, RecordedRequest['method']> = {
  generateContent: 'generate',
  streamGenerateContent: 'generate',
  countTokens: 'countTokens',
};

export interface Route {
  method: RecordedRequest['method'];
  model: string;
  auth: AuthKind;
  version: string;
  vertex: boolean;
  streamed: boolean;
}

export function routeOf(httpMethod: string | undefined, url: URL, headers: IncomingHttpHeaders): Route {
  const onVertex = VERTEX.exec(url.pathname);
  const match = onVertex ?? GEMINI.exec(url.pathname);
  const { model = '', verb = '', version = '', project } = match?.groups ?? {};
  const streamed = verb === 'streamGenerateContent';
  let method: Route['method'] = 'unknown';
  if (httpMethod === 'GET' && match && !verb) method = model ? 'get' : 'list';
  if (httpMethod === 'POST' && (!streamed || url.searchParams.get('alt') === 'sse'))
    method = url.pathname === '/token' ? 'token' : (VERBS[verb] ?? 'unknown');
  // Vertex AI's model list has no project in its path, whichever the sign-in.
  const byProject = project !== undefined || (httpMethod === 'GET' && headers.authorization !== undefined);
  const vertexAuth = byProject ? 'vertex' : 'vertexExpress';
  const auth = onVertex ? vertexAuth : headers.authorization ? 'google' : 'apiKey';
  return { method, model, auth, version, vertex: onVertex !== null, streamed };
}

/** A request must carry the credential that its path calls for, and not the other kind as well. */
export function checkCredentials({ auth, headers }: RecordedRequest, key: string): HttpError | undefined {
  if (auth === 'apiKey' || auth === 'vertexExpress')
    return headers['x-goog-api-key'] === key && !headers.authorization ? undefined : ERRORS.invalidKey();
  return headers.authorization === `Bearer ${ACCESS_TOKEN}` && !('x-goog-api-key' in headers)
    ? undefined
    : ERRORS.unauthenticated();
}

/** This type of credential file names its own token endpoint, so signing in with it stays on loopback. */
export function credentialsFile(url: string): object {
  return {
    type: 'external_account_authorized_user',
    audience: 'simulated',
    client_id: 'simulated-client',
    client_secret: 'simulated-secret',
    refresh_token: REFRESH_TOKEN,
    token_url: `${url}/token`,
    token_info_url: `${url}/token-info`,
    revoke_url: `${url}/revoke`,
  };
}

export function grantToken(form: string): HttpError {
  return new URLSearchParams(form).get('refresh_token') === REFRESH_TOKEN
    ? { status: 200, body: { access_token: ACCESS_TOKEN, token_type: 'Bearer', expires_in: 3600 } }
    : {
        status: 400,
        body: { error: 'invalid_grant', error_description: 'Token has been expired or revoked.' },
      };
}

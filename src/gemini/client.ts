import { GoogleGenAI, type GoogleGenAIOptions } from '@google/genai';
import { phrase, type Wording } from '../core/util';
import { endpointOf, isVertex, type Connection } from './connection';
import { FailureError, ownMessage } from './failure-error';

const CLOUD_SCOPE = 'https://www.googleapis.com/auth/cloud-platform';
const GEMINI_SCOPE = 'https://www.googleapis.com/auth/generative-language.retriever';

/** The SDK's constructor reads these, and no option makes it ignore them all. */
const SDK_VARIABLES = [
  'GEMINI_API_KEY',
  'GOOGLE_API_KEY',
  'GOOGLE_CLOUD_PROJECT',
  'GOOGLE_CLOUD_LOCATION',
  'GOOGLE_GEMINI_BASE_URL',
  'GOOGLE_VERTEX_BASE_URL',
];

export function createClient(connection: Connection): GoogleGenAI {
  check(connection);
  const vertexai = isVertex(connection.credentials.auth);
  const { baseUrl, apiVersion } = endpointOf(connection);
  const options = { vertexai, apiVersion, ...signInOptions({ ...connection, baseUrl }) };
  return inIsolation(() => new GoogleGenAI(options));
}

/** Given a key, the SDK never starts Google's sign-in library. */
function signInOptions({ credentials, baseUrl }: Connection): GoogleGenAIOptions {
  if ('key' in credentials) return { apiKey: credentials.key, httpOptions: { baseUrl } };
  const { project } = credentials;
  // With no project id, the library would run gcloud and ask the metadata server for one that nothing uses.
  const projectId = project ?? 'none';
  if (credentials.auth === 'vertex')
    return {
      project,
      location: credentials.location,
      googleAuthOptions: { projectId },
      httpOptions: { baseUrl },
    };
  return {
    googleAuthOptions: { projectId, scopes: [CLOUD_SCOPE, GEMINI_SCOPE] },
    httpOptions: { baseUrl, headers: project ? { 'x-goog-user-project': project } : {} },
  };
}

/** No message repeats the value, since any of them may be a key that was pasted in the wrong place. */
function check({ credentials, baseUrl, apiVersion }: Connection): void {
  if ('key' in credentials && !/^[!-~]+$/.test(credentials.key))
    throw new FailureError({
      kind: 'auth',
      ...ownMessage(phrase('The key holds a space, a line break or another character that no key has.')),
    });
  // The location becomes part of the host name, and the project part of the path.
  if ('location' in credentials && !/^[a-z\d-]+$/.test(credentials.location))
    throw unusable(phrase('The Vertex AI location must be a name such as "global" or "us-central1".'));
  if ('project' in credentials && credentials.project && !/^\w[\w.:-]*$/.test(credentials.project))
    throw unusable(phrase('The project must be a Google Cloud project id or number.'));
  if (apiVersion && !/^\w+$/.test(apiVersion))
    throw unusable(phrase('GOOGLE_GENAI_API_VERSION must be a version such as "v1beta".'));
  if (baseUrl && !(/^https?:\/\/[^@?#]+$/i.test(baseUrl) && URL.canParse(baseUrl)))
    throw unusable(
      phrase('The base URL must begin with https:// or http://, and hold no password or query.'),
    );
}

function unusable(message: Wording): FailureError {
  return new FailureError({ kind: 'other', ...ownMessage(message) });
}

/**
 * A key in the environment would replace a Google sign-in, and a base URL there would move the endpoint. The
 * constructor also warns, wrongly, that a Google sign-in needs a key. It is synchronous, so nothing else sees this.
 */
function inIsolation<T>(construct: () => T): T {
  const hidden = SDK_VARIABLES.filter((name) => name in process.env).map(
    (name) => [name, process.env[name]] as const,
  );
  const { warn } = console;
  for (const [name] of hidden) delete process.env[name];
  console.warn = () => {};
  try {
    return construct();
  } finally {
    console.warn = warn;
    for (const [name, value] of hidden) process.env[name] = value;
  }
}

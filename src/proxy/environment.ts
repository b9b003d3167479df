/** The variables by which Gemini clients find the proxy, and by which the proxy finds its upstream. */

export type Environment = Readonly<Record<string, string | undefined>>;

const BASE_URLS = ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL'] as const;

/** Holds the proxy's address and the base URLs that it replaced, as a query string. */
const REPLACED = 'LEEWAY_REPLACED_URLS';

/** Tells Vertex AI's requests from the Gemini API's where their paths are alike. */
export const VERTEX_PREFIX = '/vertex';

/** What a client needs in order to go through the proxy at `url`. */
export function variablesFor(url: string, env: Environment): Record<string, string> {
  const variables = { GOOGLE_GEMINI_BASE_URL: url, GOOGLE_VERTEX_BASE_URL: url + VERTEX_PREFIX };
  if (!(env.HTTPS_PROXY ?? env.https_proxy ?? env.HTTP_PROXY ?? env.http_proxy)) return variables;
  // Otherwise a client would ask the company's proxy for this machine's loopback address.
  const exempt = (env.no_proxy ?? env.NO_PROXY ?? '').trim();
  const hosts = exempt === '*' ? exempt : [exempt, new URL(url).host].filter(Boolean).join(',');
  return { ...variables, NO_PROXY: hosts, no_proxy: hosts };
}

/** For a command or terminal that Leeway starts, in which Leeway itself may be run again. */
export function variablesForChild(url: string, env: Environment): Record<string, string> {
  const replaced = new URLSearchParams({ proxy: url });
  for (const name of BASE_URLS) if (env[name]) replaced.set(name, env[name]);
  return { ...variablesFor(url, env), [REPLACED]: replaced.toString() };
}

/** Undoes `variablesForChild`, so that Leeway's own requests are not fitted and booked twice. */
export function withoutOuterProxy(env: Environment): Environment {
  const replaced = new URLSearchParams(env[REPLACED]);
  const proxy = replaced.get('proxy');
  const restored = { ...env };
  for (const name of BASE_URLS) {
    if (proxy && env[name]?.replace(VERTEX_PREFIX, '') === proxy)
      restored[name] = replaced.get(name) ?? undefined;
  }
  return restored;
}

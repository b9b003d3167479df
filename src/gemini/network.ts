import { BlockList, isIP } from 'node:net';
import type { Dispatcher } from 'undici';
import { phrase } from '../core/util';
import { FailureError, ownMessage } from './failure-error';

type Environment = Readonly<Record<string, string | undefined>>;

/** The proxy that the environment names for an address, by curl's rules. A value with no scheme means HTTP. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const variable = (name: string) => env[name]?.trim() || env[name.toUpperCase()]?.trim();
  const proxy = variable(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  const exceptions =
    variable('no_proxy')
      ?.toLowerCase()
      .split(/[\s,]+/) ?? [];
  if (!proxy || exceptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An entry of `NO_PROXY` is `*`, a range of addresses, or a host with its subdomains and perhaps a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  const version = isIP(network);
  if (version && version === isIP(host) && Number(bits) <= (version === 4 ? 32 : 128)) {
    const family = version === 4 ? 'ipv4' : 'ipv6';
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const domain = entry.replace(/^\*?\./, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const names = [host, url.hostname, `${url.hostname}:${port}`];
  return entry === '*' || (domain !== '' && names.some((name) => `.${name}`.endsWith(`.${domain}`)));
}

const agents = new Map<string, Dispatcher>();

/** Undefined where the request goes direct. */
export async function proxyAgentFor(url: URL, env: Environment): Promise<Dispatcher | undefined> {
  const proxy = proxyFor(url, env);
  if (!proxy) return undefined;
  // The value may hold a password, so no message repeats it.
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy))
    throw new FailureError({
      kind: 'endpoint',
      cause: 'proxy',
      ...ownMessage(phrase('The proxy is not an http:// or https:// address.')),
    });
  const { ProxyAgent } = await import('undici');
  if (!agents.has(proxy)) agents.set(proxy, new ProxyAgent(proxy));
  return agents.get(proxy);
}

/**
 * Node's `fetch` ignores the proxy variables, so the command uses this one. VS Code needs none: it replaces
 * `fetch` with one that follows its own proxy and certificate settings.
 */
export function fetchThroughProxy(env: Environment): typeof fetch {
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const dispatcher = await proxyAgentFor(url, env);
    if (!dispatcher) return fetch(input, init);
    // An agent is only sure to work with the `fetch` of its own version, whose types differ from Node's in name alone.
    const proxied = (await import('undici')).fetch as unknown as (
      url: URL,
      init: object,
    ) => Promise<Response>;
    return proxied(url, { ...init, dispatcher });
  };
}

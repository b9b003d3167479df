import * as l10n from '@vscode/l10n';
import { LeewayError } from '../core/common';
import { VERTEX_PREFIX, type Environment } from './environment';

const GEMINI_API = 'https://generativelanguage.googleapis.com';
const VERSION = /\/v\d+(?:alpha|beta)?\d*/;
const VERTEX_PATH = /^\/+(?:v[^/]*\/(?:projects|publishers)\/|ws\/google\.cloud\.aiplatform\.)/;

export interface Target {
  origin: string;
  /** With the query, as the client wrote it. */
  path: string;
  isVertex: boolean;
  /** The base URL that the user configured, if any. */
  baseUrl?: string;
  project?: string;
  location?: string;
}

/** Sends each request where it would have gone without the proxy. Nothing in a request can name another host. */
export class Upstream {
  private readonly gemini: string | undefined;
  private readonly vertex: string | undefined;

  constructor(private readonly env: Environment) {
    this.gemini = baseUrlIn(env, 'GOOGLE_GEMINI_BASE_URL');
    this.vertex = baseUrlIn(env, 'GOOGLE_VERTEX_BASE_URL');
  }

  isAtLocalPort(port: number): boolean {
    const own = new RegExp(`^http://(?:127\\.0\\.0\\.1|localhost):${port}(?:/|$)`, 'i');
    return [this.gemini, this.vertex].some((url) => url !== undefined && own.test(url));
  }

  targetOf(requested: string): Target {
    const hasPrefix = requested.startsWith(`${VERTEX_PREFIX}/`);
    const path = hasPrefix ? requested.slice(VERTEX_PREFIX.length) : requested;
    const isVertex = hasPrefix || VERTEX_PATH.test(path);
    // A gateway that was named for the Gemini API alone gets all that is sent to the Gemini API's address.
    const baseUrl = hasPrefix ? this.vertex : isVertex ? (this.vertex ?? this.gemini) : this.gemini;
    const [, project, location] = /^\/[^/]+\/projects\/([^/?]+)\/locations\/([^/?:]+)/.exec(path) ?? [];
    const base = new URL(
      baseUrl ?? (isVertex ? vertexUrl(location ?? this.env.GOOGLE_CLOUD_LOCATION) : GEMINI_API),
    );
    let prefix = base.pathname.replace(/\/+$/, '');
    // A client that sees only the proxy's address adds the version that the base URL already ends in.
    if (new RegExp(`^${VERSION.source}/`).test(path))
      prefix = prefix.replace(new RegExp(`${VERSION.source}$`), '');
    return { origin: base.origin, path: prefix + path, isVertex, baseUrl, project, location };
  }
}

function baseUrlIn(env: Environment, name: string): string | undefined {
  const url = env[name]?.trim();
  if (!url) return undefined;
  if (!(/^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url)))
    throw new LeewayError(
      l10n.t('{0} must begin with https:// or http://, and hold no password or query.', name),
    );
  return url;
}

/** The location becomes part of the host name, so only a plain name counts. */
function vertexUrl(location = 'global'): string {
  if (location === 'global' || !/^[a-z][a-z\d-]*$/.test(location)) return 'https://aiplatform.googleapis.com';
  return location === 'us' || location === 'eu'
    ? `https://aiplatform.${location}.rep.googleapis.com`
    : `https://${location}-aiplatform.googleapis.com`;
}

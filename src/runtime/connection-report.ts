import * as l10n from '@vscode/l10n';
import { version } from '../../package.json';
import type { Leeway } from '../core';
import { formatUsd, type Check, type CheckName, type Notice } from '../core/common';
import { endpointOf, isVertex, type Connection } from '../gemini/connection';

interface Setup {
  connection: Connection | undefined;
  /** The proxy for the endpoint, as it was given. */
  proxyFor: (endpoint: URL) => string | undefined;
  /** Words a notice and its remedies for this interface. */
  describe: (notice: Notice) => string;
}

/**
 * Checks the connection, and gives a report that can be pasted anywhere. A key may stand in a proxy's address or in
 * the path of a gateway's, so only their hosts are shown.
 */
export async function reportOnConnection(
  leeway: Leeway,
  { connection, proxyFor, describe }: Setup,
  signal: AbortSignal,
): Promise<{ report: string; failed?: Check }> {
  const { checks, costUsd } = await leeway.checkConnection(signal);
  const endpoint = connection && addressOf(connection);
  const proxy = endpoint && proxyFor(endpoint.url);
  const path = endpoint?.url.pathname.replace(/\/$/, '');
  const rows: Record<CheckName, [label: string, subject?: string]> = {
    endpoint: [l10n.t('Endpoint'), endpoint && `${endpoint.url.origin}${path}/${endpoint.apiVersion}`],
    proxy: [l10n.t('Proxy'), proxy ? hostOf(proxy) : endpoint && l10n.t('none set')],
    signIn: [l10n.t('Sign-in'), connection && signInOf(connection)],
    model: [l10n.t('Model'), leeway.settings().model],
    stream: [l10n.t('Streamed reply')],
    tools: [l10n.t('Tool step')],
    count: [l10n.t('Token count')],
  };
  const marks = {
    ok: l10n.t('ok'),
    warning: l10n.t('warning'),
    failed: l10n.t('FAILED'),
    skipped: l10n.t('unchecked'),
  };
  const lines = checks.flatMap(({ name, status, text, notice }) => {
    const [label, subject] = rows[name];
    const [first = '', ...rest] = [subject, text, ...(notice ? describe(notice).split('\n') : [])].filter(
      Boolean,
    );
    const heading = `${marks[status].padEnd(10)} ${label.padEnd(15)} `;
    return [(heading + first).trimEnd(), ...rest.map((line) => ' '.repeat(heading.length) + line!.trim())];
  });
  const failed = checks.find(({ status }) => status === 'failed');
  const cost = formatUsd(costUsd);
  const report = [
    `Leeway ${version}, Node ${process.versions.node}, ${process.platform}`,
    '',
    ...lines,
    '',
    failed
      ? l10n.t('The connection does not work fully.')
      : l10n.t('The connection works. The check cost {0}.', cost),
  ].join('\n');
  return { report: `${path ? hidePath(report, path) : report}\n`, failed };
}

/** A short path, such as `/api`, holds no secret and may be the mistake. */
function hidePath(report: string, path: string): string {
  const long = path.split('/').filter((segment) => segment.length > 10);
  return long.reduce((text, segment) => text.replaceAll(segment, '…'), report);
}

function addressOf(connection: Connection): { url: URL; apiVersion: string } | undefined {
  const { credentials } = connection;
  const { baseUrl = `https://${googleHostOf(credentials)}`, apiVersion } = endpointOf(connection);
  const isUsable =
    /^https?:\/\/[^@?#]+$/i.test(baseUrl) && URL.canParse(baseUrl) && /^v\d\w{0,8}$/.test(apiVersion);
  return isUsable ? { url: new URL(baseUrl), apiVersion } : undefined;
}

function googleHostOf(credentials: Connection['credentials']): string {
  if (!isVertex(credentials.auth)) return 'generativelanguage.googleapis.com';
  const location = 'location' in credentials ? credentials.location : 'global';
  if (location === 'us' || location === 'eu') return `aiplatform.${location}.rep.googleapis.com`;
  return `${/^[a-z]+-[a-z]+\d+$/.test(location) ? `${location}-` : ''}aiplatform.googleapis.com`;
}

function hostOf(proxy: string): string {
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  // With a slash in an unescaped password, the user and the start of it would pass for the host.
  return URL.canParse(address) && new URL(address).pathname.length <= 1
    ? new URL(address).host
    : l10n.t('not a valid address');
}

function signInOf({ credentials }: Connection): string {
  return {
    apiKey: l10n.t('Gemini API key'),
    google: l10n.t('Google account'),
    vertex: l10n.t('Vertex AI'),
    vertexExpress: l10n.t('Vertex AI, express mode'),
  }[credentials.auth];
}

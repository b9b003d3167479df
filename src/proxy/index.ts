import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import * as l10n from '@vscode/l10n';
import { LRUCache } from 'lru-cache';
import type { Dispatcher } from 'undici';
import type { AgentMonitor, Leeway } from '../core';
import { LeewayError, messageOf, type AgentStatus } from '../core/common';
import { proxyAgentFor } from '../gemini/network';
import { AgentFile } from '../storage/agent-files';
import { BodyParser } from './bodies';
import { clientNameOf } from './client';
import type { Environment } from './environment';
import { sendError, unreachable } from './errors';
import { modelAskedBy, relayGeneration } from './generate';
import { readBody, refusalOf, tooLarge } from './guards';
import { relayReply, relayUpgrade, sendUpstream } from './relay';
import { Upstream, type Target } from './upstream';

const MOST_CLIENT_NAMES = 32;
/** Longer than any client keeps an idle connection, so that none writes to one that is being closed. */
const KEEP_ALIVE_MS = 620_000;

export interface ProxyOptions {
  leeway: Leeway;
  /** The variables as they were before the proxy: they name its upstream, and the way there. */
  env: Environment;
  /** Where the agents' status is published for the dashboard. */
  home: string;
  project?: string;
  /** By default, a free one. */
  port?: number;
  onChange?: () => void;
}

/**
 * Speaks the Gemini API and Vertex AI on loopback. A request to generate goes through the core, and any other
 * is relayed as it is. It holds no credentials: each request goes on with its caller's own.
 */
export class GeminiProxy {
  /** Of any kind, that were let in. */
  requestCount = 0;
  private readonly server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  private readonly upstream: Upstream;
  private readonly monitors = new LRUCache<string, AgentMonitor>({ max: MOST_CLIENT_NAMES });
  private readonly parser = new BodyParser();
  private readonly file: AgentFile;
  private readonly underWay = new Set<Promise<void>>();
  private readonly sockets = new Set<Socket>();

  private constructor(
    private readonly options: ProxyOptions,
    private readonly direct: Dispatcher,
  ) {
    this.upstream = new Upstream(options.env);
    this.file = new AgentFile(options.home, () => this.agents());
    this.server.on('request', (request, response) => this.accept(request, response));
    this.server.on('checkContinue', (request, response) => {
      if (!refusalOf(request)) response.writeContinue();
      this.accept(request, response);
    });
    this.server.on('upgrade', (request, _socket, head) => this.upgrade(request, head));
    this.server.on('connection', (socket) => {
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    });
  }

  static async start(options: ProxyOptions): Promise<GeminiProxy> {
    const { Agent } = await import('undici');
    const proxy = new GeminiProxy(options, new Agent());
    const { port = 0 } = options;
    if (proxy.upstream.isAtLocalPort(port))
      throw new LeewayError(
        l10n.t('The base URL names port {0} itself. Unset it where the proxy runs.', port),
      );
    await once(proxy.server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
      throw new LeewayError(l10n.t('Leeway cannot listen on port {0} ({1}).', port, messageOf(error)));
    });
    return proxy;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The programs that have asked a model for something, the latest first. */
  agents(): AgentStatus[] {
    return [...this.monitors.values()].flatMap(({ status }) => status ?? []);
  }

  /** Ends the requests under way, and resolves once they are booked. */
  async close(): Promise<void> {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(this.underWay);
    await Promise.all([this.file.remove(), this.direct.destroy()]);
  }

  private accept(request: IncomingMessage, response: ServerResponse): void {
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    const handled = this.handle(request, response, hangUp.signal)
      .catch((error: unknown) => sendError(response, { status: 'INTERNAL', message: messageOf(error) }))
      .finally(() => this.underWay.delete(handled));
    this.underWay.add(handled);
  }

  private async handle(
    request: IncomingMessage,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    const refusal = refusalOf(request);
    if (refusal) return sendError(response, refusal);
    const body = await readBody(request);
    if (!body) return sendError(response, tooLarge());
    this.requestCount++;
    const target = this.upstream.targetOf(request.url!);
    const exchange = { request, response, target, signal, dispatcher: await this.dispatcherFor(target) };
    const model = modelAskedBy(request);
    if (model) {
      const generation = { model, bytes: body, body: this.parser.parse(body) };
      return relayGeneration(exchange, generation, this.options.leeway, this.monitorOf(request));
    }
    try {
      response.end(await relayReply(exchange, await sendUpstream(exchange, body)));
    } catch (error) {
      sendError(response, unreachable(target.origin, messageOf(error)));
    }
  }

  private upgrade(request: IncomingMessage, head: Buffer): void {
    const socket = request.socket.on('error', () => socket.destroy());
    const refuse = (status: string) => socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n`);
    if (refusalOf(request)) return void refuse('403 Forbidden');
    this.requestCount++;
    socket.unshift(head);
    const target = this.upstream.targetOf(request.url!);
    this.dispatcherFor(target)
      .then((dispatcher) => relayUpgrade(request, socket, target, dispatcher))
      .catch(() => refuse('502 Bad Gateway'));
  }

  private async dispatcherFor({ origin }: Target) {
    return (await proxyAgentFor(new URL(origin), this.options.env)) ?? this.direct;
  }

  private monitorOf({ headers }: IncomingMessage): AgentMonitor {
    const { leeway, project, onChange } = this.options;
    const client = clientNameOf(headers);
    const monitor =
      this.monitors.get(client) ??
      leeway.monitorAgent({ client, project }, () => {
        this.file.update();
        onChange?.();
      });
    this.monitors.set(client, monitor);
    return monitor;
  }
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { checkCredentials, grantToken, routeOf } from './access';
import { readBody } from './body';
import { Counter, partText, totalOf, type Segment } from './counting';
import { ERRORS, invalid, isErrorName, overflow, payloadTooLarge } from './errors';
import { describeModel, limitsOf, listModels, modelIds } from './models';
import { Quotas } from './quotas';
import { compose, defaultReply, withFault, withinLimit } from './replies';
import { Exchange, streamFaultOf } from './respond';
import { checkConfiguration, checkHistory, checkMedia } from './rules';
import type { Fault, FaultScope, HttpError, RecordedRequest, ServerOptions } from './types';

export const DEFAULT_KEY = 'simulated-key-0123456789';

/** Judges each request in turn: route, credentials, size, shape, queued faults, rules, quotas, window. */
export class Service {
  readonly log: RecordedRequest[] = [];
  readonly requests: RecordedRequest[] = [];
  faults: (FaultScope & { fault: Fault; times: number })[] = [];
  private readonly counter = new Counter();
  private readonly quotas = new Quotas();

  constructor(readonly options: ServerOptions) {}

  async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { options } = this;
    const url = new URL(incoming.url!, 'http://127.0.0.1');
    const payload = await buffer(incoming);
    const { streamed, ...route } = routeOf(incoming.method, url, incoming.headers);
    const request: RecordedRequest = {
      ...route,
      modelVersion: options.aliases?.[route.model] ?? route.model,
      path: incoming.url!,
      headers: incoming.headers,
      body: { contents: [] },
      bytes: payload.length,
      system: '',
      text: '',
      question: '',
      tokens: 0,
      sharedPrefix: 0,
      status: 0,
      at: (options.now ?? Date.now)(),
    };
    const segments = payload.length > 0 && route.model ? await this.read(request, payload) : [];
    this.log.push(request);
    if (request.method === 'generate') this.requests.push(request);

    const exchange = new Exchange(request, response, streamed);
    const refusal = request.method === 'token' ? undefined : this.refusalOf(request);
    if (refusal) return exchange.send(refusal);
    if (!Array.isArray(segments)) return exchange.send(segments);
    const fault = this.takeFault(request);
    if (await interrupts(fault, exchange)) return;
    if (request.method === 'token') return exchange.send(grantToken(payload.toString()));
    if (request.method === 'list') return exchange.ok(listModels(url.searchParams, route.vertex, options));
    if (request.method === 'get') return exchange.ok(describeModel(request.model, route.vertex, options));
    if (request.method === 'countTokens') return exchange.ok({ totalTokens: request.tokens });
    return this.generate(exchange, segments, fault);
  }

  private async read(request: RecordedRequest, payload: Buffer): Promise<Segment[] | HttpError> {
    try {
      const body = readBody(payload.toString());
      const turns = body.contents.map(({ parts }) => parts.map(partText).join('\n'));
      request.body = body;
      request.system = body.systemInstruction?.parts.map(partText).join('\n') ?? '';
      request.text = turns.join('\n');
      request.question = turns.at(-1) ?? '';
      const segments = await this.counter.segment(request);
      request.tokens = totalOf(segments, this.options.countScale ?? 1);
      return segments;
    } catch (error) {
      return invalid(`Invalid JSON payload received. ${String(error)}`);
    }
  }

  private refusalOf(request: RecordedRequest): HttpError | undefined {
    const { key = DEFAULT_KEY, payloadLimit = 20 * 1024 * 1024 } = this.options;
    if (request.method === 'unknown' || this.options.versions?.includes(request.version) === false)
      return { status: 404, body: '404 page not found' };
    const denied = checkCredentials(request, key);
    if (denied) return denied;
    if (request.bytes > payloadLimit) return payloadTooLarge(payloadLimit);
    const isBetaOnly = request.version === 'v1' && !request.vertex && /preview|latest/.test(request.model);
    if (request.model && (isBetaOnly || !modelIds(this.options).includes(request.model)))
      return ERRORS.modelNotFound(request);
    return undefined;
  }

  private takeFault({ model, method }: RecordedRequest): Fault | undefined {
    const queued = this.faults.find(
      (scope) => (scope.method ?? 'generate') === method && (scope.model ?? model) === model,
    );
    if (queued && --queued.times === 0) this.faults.splice(this.faults.indexOf(queued), 1);
    return queued?.fault;
  }

  private async generate(exchange: Exchange, segments: Segment[], queued: Fault | undefined): Promise<void> {
    const { request } = exchange;
    const { options } = this;
    const { enforcedWindow, maxOutput } = limitsOf(request.model, options);
    const refusal =
      checkConfiguration(request, maxOutput) ??
      checkMedia(request.body.contents) ??
      checkHistory(request.body.contents, request.model) ??
      this.quotas.check(request, options) ??
      (request.tokens > enforcedWindow ? overflow(request.tokens, enforcedWindow) : undefined);
    if (refusal) return exchange.send(refusal);
    const scale = options.countScale ?? 1;
    this.quotas.charge(request);
    request.sharedPrefix = this.counter.remember(segments, request.model, scale);

    const given = await options.reply?.(request);
    const scripted = typeof given === 'string' ? { text: given } : (given ?? {});
    if (await interrupts(scripted.fault, exchange)) return;
    const saysNothing = (scripted.text ?? scripted.thoughts ?? scripted.calls) === undefined;
    const fault = queued ?? scripted.fault;
    const script = withFault({ ...(saysNothing && defaultReply(request)), ...scripted }, fault);
    const delayMs = script.chunkDelayMs ?? options.chunkDelayMs ?? 0;
    return exchange.answer(
      compose(withinLimit(script, request, maxOutput, scale), request, scale),
      delayMs,
      streamFaultOf(fault),
    );
  }
}

/** Carries out a fault that takes the place of a reply, and tells whether it was one. */
async function interrupts(fault: Fault | undefined, exchange: Exchange): Promise<boolean> {
  if (isErrorName(fault)) exchange.send(ERRORS[fault](exchange.request));
  else if (fault === 'disconnect') exchange.disconnect();
  else if (fault === 'blockedPrompt') await exchange.blockPrompt();
  else if (typeof fault === 'object' && 'status' in fault) exchange.send(fault);
  else if (typeof fault === 'object' && 'raw' in fault) await exchange.raw(fault.raw);
  else return fault === 'hang';
  return true;
}

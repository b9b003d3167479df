import type { ListedModel, ModelPort } from '../core/ports';
import { phrase } from '../core/util';
import { loadTranslations } from '../translations';
import { listChatModels } from './model-list';
import { createClient } from './client';
import { accountOf, type Connection } from './connection';
import { generate, type Endpoint } from './generate';
import { FailureError, ownMessage } from './failure-error';
import { bodyOf } from './request';
import { Watchdog } from './watchdog';
import { HttpCall } from './http-call';

export { accountOf, connectionFromEnvironment, type Connection, type Credentials } from './connection';

loadTranslations();

/** A bundled table stands behind the list, so it is not worth a longer wait. */
const LIST_TIMEOUT_MS = 4000;
const COUNT_TIMEOUT_MS = 10_000;

interface Options {
  /** How long an answer may pause once it has begun. */
  stallMs?: number;
  fetch?: typeof fetch;
}

/** `connect` is asked before every request. */
export function createGemini(
  connect: () => Promise<Connection | undefined>,
  { stallMs = 60_000, fetch: send = (...request) => fetch(...request) }: Options = {},
): ModelPort {
  // The client is kept because it holds the access token.
  let current: (Endpoint & { account: string }) | undefined;

  async function open(): Promise<Endpoint> {
    const connection = await connect();
    if (!connection)
      throw new FailureError({ kind: 'signedOut', ...ownMessage(phrase('There is no API key or sign-in.')) });
    const account = accountOf(connection).id;
    if (current?.account !== account)
      current = { account, client: createClient(connection), usesKey: 'key' in connection.credentials };
    return current;
  }

  return {
    bodyOf,

    async account() {
      const connection = await connect();
      return connection && accountOf(connection);
    },

    async listModels(signal) {
      const watchdog = new Watchdog(signal, LIST_TIMEOUT_MS);
      let models: ListedModel[] = [];
      await watchdog
        .guard(async () => {
          models = await listChatModels((await open()).client, new HttpCall(send), watchdog.signal);
        })
        // The next request to generate meets the same fault, and reports it.
        .catch(() => (current = undefined));
      return models;
    },

    async refusal() {
      const http = new HttpCall(send);
      const watchdog = new Watchdog(undefined, LIST_TIMEOUT_MS);
      const config = { pageSize: 1, abortSignal: watchdog.signal, httpOptions: { fetch: http.fetch } };
      try {
        await watchdog.guard(async () => {
          await (await open()).client.models.list({ config });
        });
        return undefined;
      } catch (error) {
        const failure = http.classify(error);
        return ['auth', 'permission', 'region', 'billing'].includes(failure.kind) ? failure : undefined;
      }
    },

    async countTokens(model, parts, signal) {
      const watchdog = new Watchdog(signal, COUNT_TIMEOUT_MS);
      const config = { abortSignal: watchdog.signal, httpOptions: { fetch: new HttpCall(send).fetch } };
      let tokens: number | undefined;
      await watchdog
        .guard(async () => {
          const { client } = await open();
          tokens = (await client.models.countTokens({ model, contents: [{ role: 'user', parts }], config }))
            .totalTokens;
        })
        // Without the server's count, the local one keeps its safety margin.
        .catch(() => undefined);
      return Number.isSafeInteger(tokens) ? tokens : undefined;
    },

    async generate(request, onPart, signal) {
      const outcome = await generate(open, request, { http: new HttpCall(send), onPart, signal, stallMs });
      // The user may now sign in again, and only a new client reads the new credentials.
      if (outcome.kind === 'failed' && ['auth', 'permission', 'billing'].includes(outcome.failure.kind))
        current = undefined;
      return outcome;
    },
  };
}

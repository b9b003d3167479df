import { post, withProxy } from '../support/served-proxy';
import { turnsOf, type Input } from './inputs';
import { ANSWER, type Server } from './server';
import type { Times } from './times';

export function timeProxy(inputs: Input[], server: Server, times: Times): Promise<void> {
  return withProxy(server.url, [], async ({ url }) => {
    const headers = { 'x-goog-api-key': server.key, 'content-type': 'application/json' };
    for (const input of inputs) {
      for (const { feature, model, messages } of input.requests) {
        const sent = Buffer.from(JSON.stringify({ contents: turnsOf(messages) }));
        await times.of('Proxy', input).time(feature, async () => {
          const { body } = await post(`${url}/v1beta/models/${model}:generateContent`, sent, headers);
          if (!body.includes(ANSWER)) throw new Error(`The proxy answered ${body.toString()}`);
        });
      }
    }
  });
}

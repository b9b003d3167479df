import { connectionFromEnvironment, createGemini } from '../../../src/gemini';
import { startGeminiServer, type GeminiServer } from '../../gemini-server';

export const MODEL = 'gemini-3.8-flash';
export const TOOLS = [
  { name: 'read', description: 'Reads a file.', parametersJsonSchema: { type: 'object' } },
];

export const user = (text) => ({ role: 'user', parts: [{ text }] });

export function ask(port, changes = {}, onPart = (_part) => {}, signal = new AbortController().signal) {
  return port.generate({ model: MODEL, contents: [user('Hello')], ...changes }, onPart, signal);
}

/** Gives each test of a suite a server of its own, and a port that is signed in to it with a key. */
export function useServer() {
  const bench = {} as { server: GeminiServer; port; portWith; portAt };
  beforeEach(async () => {
    bench.server = await startGeminiServer();
    bench.portWith = (options) =>
      createGemini(async () => connectionFromEnvironment(bench.server.env), options);
    bench.portAt = (url, env = {}) =>
      createGemini(async () =>
        connectionFromEnvironment({ ...bench.server.env, GOOGLE_GEMINI_BASE_URL: url, ...env }),
      );
    bench.port = bench.portWith({});
  });
  afterEach(() => bench.server.close());
  return bench;
}

import { inspectContext } from '../../../src/core/context/context-state';
import { TokenCounter } from '../../../src/core/context/token-counter';
import { bundledModel } from '../../../src/core/models/bundled-models';
import { limitsOf } from '../../../src/core/models/limits';
import { messagesOf } from '../../../src/core/transcript/from-contents';
import { readHistory } from '../../../src/core/transcript/history';
import { DEFAULT_SETTINGS } from '../../../src/core/types';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';

export const worker = createWorkerPort(tokenizer);
export const counter = new TokenCounter(worker);

const words = (tokens) => ' river'.repeat(tokens);
export const user = (name, tokens = 0) => ({ role: 'user', parts: [{ text: name + words(tokens) }] });
export const model = (name, tokens = 0) => ({ role: 'model', parts: [{ text: name + words(tokens) }] });
export const call = (id, signature = {}) => ({
  role: 'model',
  parts: [{ functionCall: { id, name: 'read', args: {} }, ...signature }],
});
export const result = (id, tokens = 1) => ({
  role: 'user',
  parts: [{ functionResponse: { id, name: 'read', response: { output: words(tokens) } } }],
});

/** Turn N is "QN" and "AN". */
export const turns = (count, tokens) =>
  Array.from({ length: count }, (_, turn) => [user(`Q${turn}`, tokens), model(`A${turn}`, tokens)]).flat();

/** `marks` are by position. */
export async function historyOf(contents, marks = {}) {
  const messages = await messagesOf(contents, worker, 0);
  const marked = Object.entries(marks).map(([at, mark]) => ({
    kind: 'mark',
    id: `mark${at}`,
    target: messages[at].id,
    mark,
  }));
  return readHistory([...messages, ...marked]);
}

export function stateOf(
  history,
  { budget = 100_000, strategy = 'auto', owner = {}, limits = {}, ...more } = {},
) {
  const input = {
    history,
    owner: { tools: [], alwaysOffersTools: false, storesHistory: true, trustsSignatures: false, ...owner },
    settings: { ...DEFAULT_SETTINGS, compression: { ...DEFAULT_SETTINGS.compression, strategy } },
    instructions: { text: '', tokens: 0 },
    scans: new Map(),
    ...more,
  };
  const known = limitsOf(bundledModel(DEFAULT_SETTINGS.model), { quotas: [] }, budget);
  return inspectContext(input, { ...known, ...limits }, counter);
}

/** The first word of each text, and "call" or "result" for a tool step. */
export const outline = (segments) =>
  segments.map(({ parts: [part] }) =>
    part.functionCall ? 'call' : part.functionResponse ? 'result' : part.text.split(/\s/)[0],
  );

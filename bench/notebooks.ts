import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { formatCount } from '../src/core/util/format';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, tokenizer, withLeeway } from './support/first-request';

/** What a notebook costs, beside its JSON. A cell counts if its whole source is in the request. */
export async function run({ notebook }: BenchOptions): Promise<Row[]> {
  if (!notebook) return [];
  const json = readFileSync(notebook, 'utf8');
  const sources: string[] = JSON.parse(json).cells.map(({ source }) => [source].flat().join(''));
  const request = await withLeeway(
    () => DEFAULT_SETTINGS,
    async (leeway) => {
      const chat = leeway.newChat(HOST);
      const attachments = [chat.attachment({ kind: 'path', path: notebook }, [])];
      return firstRequest(chat, { text: 'What does this do?', attachments }, Infinity).finally(() =>
        chat.dispose(),
      );
    },
  );
  const tokens = tokenizer.count(request);
  const cells = sources.filter((source) => request.includes(source)).length;
  return [
    {
      what: basename(notebook),
      leeway: `${cells} of ${sources.length} cells in ${formatCount(tokens)} tokens`,
      peers: `as JSON: ${formatCount(tokenizer.count(json))} tokens`,
      target: 'every cell, in under 30,000',
      met: cells === sources.length && tokens < 30_000,
    },
  ];
}

import { stringify } from 'csv-stringify/sync';
import type { RecordOf } from '../types';

const COLUMNS = [
  'time',
  'chat_id',
  'chat',
  'model',
  'purpose',
  'outcome',
  'input_tokens',
  'cached_tokens',
  'output_tokens',
  'thinking_tokens',
  'counted_by',
  'left_out_tokens',
  'cost_usd',
  'price',
];

/**
 * One row a request. Only the piece that is `first` has the heading, so that a long export can be made in
 * pieces. A title is the user's own text, and is escaped so that no spreadsheet runs it as a formula.
 */
export function toCsv(
  requests: readonly RecordOf<'request'>[],
  titles: ReadonlyMap<string, string>,
  first: boolean,
): string {
  const rows = requests.map(({ usage, costUsd, ...request }) => [
    new Date(request.at).toISOString(),
    request.chat,
    request.chat && titles.get(request.chat),
    request.model,
    request.purpose,
    request.outcome,
    usage?.input,
    usage?.cached,
    usage?.output,
    usage?.thinking,
    usage && (request.estimated ? 'leeway' : 'server'),
    request.leftOutTokens,
    costUsd === undefined ? undefined : Number(costUsd.toFixed(6)),
    usage && (request.free ? 'free' : costUsd === undefined ? 'unknown' : 'estimated'),
  ]);
  return stringify(rows, {
    columns: COLUMNS,
    header: first,
    // Without the mark, Excel reads the file in the system's code page.
    bom: first,
    record_delimiter: 'windows',
    quoted_string: true,
    escape_formulas: true,
  });
}

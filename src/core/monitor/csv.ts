import { stringify } from 'csv-stringify/sync';
import { sourceOf, type AnyRequest } from './sources';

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
  'source',
  'project',
];

/**
 * One row a request. Only the piece that is `first` has the heading, so that a long export can be made in
 * pieces. A title is the user's own text, and is escaped so that no spreadsheet runs it as a formula.
 */
export function toCsv(
  requests: readonly AnyRequest[],
  titles: ReadonlyMap<string, string>,
  first: boolean,
): string {
  const rows = requests.map((request) => [
    new Date(request.at).toISOString(),
    request.chat,
    request.chat && titles.get(request.chat),
    request.model,
    request.purpose,
    request.outcome,
    request.usage?.input,
    request.usage?.cached,
    request.usage?.output,
    request.usage?.thinking,
    request.usage && (request.estimated ? 'leeway' : 'server'),
    request.leftOutTokens,
    request.costUsd && Number(request.costUsd.toFixed(6)),
    request.usage && priceKindOf(request),
    sourceOf(request),
    request.project,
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

function priceKindOf({ free, costUsd, assumedPaid, assumedPrice }: AnyRequest): string {
  if (free) return 'free';
  if (costUsd === undefined || assumedPrice) return 'unknown';
  return assumedPaid ? 'list' : 'estimated';
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  addRequest,
  bookedRecords,
  describeCost,
  describeProblem,
  entryOf,
  formatCount,
  localDayNamer,
  noTotals,
  requestsOf,
  sourceOf,
  type AnyRequest,
  type LedgerRecord,
  type Totals,
} from '../core/common';
import { readLoggedSessions, sessionFolders } from '../gemini-cli/sessions';
import { sharedHome } from '../storage/shared-home';
import { oneLine, print, tell } from './terminal';

export interface UsageOptions {
  json?: boolean;
  since?: number;
  by: 'day' | 'month' | 'model' | 'project' | 'source' | 'session';
  geminiCli: boolean;
}

export async function usage({ json, since = 0, by, geminiCli }: UsageOptions): Promise<void> {
  const home = sharedHome();
  const { sessions, problems } = geminiCli
    ? readLoggedSessions(sessionFolders(home))
    : { sessions: [], problems: [] };
  for (const problem of problems) tell(`warning: ${oneLine(describeProblem(problem))}`);

  const keyOf = keyFunctions()[by];
  const total = noTotals();
  const groups = new Map<string, Totals>();
  for (const request of requestsOf(await readLedger(home, since), sessions, since, {})) {
    addRequest(total, request);
    addRequest(entryOf(groups, keyOf(request), noTotals), request);
  }
  const isByTime = by === 'day' || by === 'month';
  const rows = [...groups].sort(
    ([aKey, a], [bKey, b]) => (isByTime ? 0 : b.cost.usd - a.cost.usd) || (aKey < bKey ? -1 : 1),
  );
  if (!json) return printTable(by, rows, total);
  print(
    `${JSON.stringify({ rows: rows.map(([key, totals]) => ({ key, ...figuresOf(totals) })), total: figuresOf(total) })}\n`,
  );
}

/** The ledger's schemas take longer to load than a year of Gemini CLI's usage takes to add up. */
async function readLedger(home: string, since: number): Promise<LedgerRecord[]> {
  const folder = join(home, 'ledger');
  if (!existsSync(folder)) return [];
  const { FileLedger } = await import('../storage/ledger');
  return bookedRecords(await new FileLedger(folder).read(since));
}

function keyFunctions(): Record<UsageOptions['by'], (request: AnyRequest) => string> {
  const dayOf = localDayNamer();
  return {
    day: ({ at }) => dayOf(at),
    month: ({ at }) => dayOf(at).slice(0, 7),
    model: ({ model }) => model,
    project: ({ project }) => project ?? '',
    source: sourceOf,
    session: ({ chat }) => chat ?? '',
  };
}

function figuresOf({ requests, input, cached, output, thinking, cost }: Totals): object {
  const rounded = (usd: number) => Math.round(usd * 1e6) / 1e6;
  return {
    requests,
    input,
    cached,
    output,
    thinking,
    costUsd: rounded(cost.usd),
    listPriceUsd: rounded(cost.listUsd),
    hasUnknownPrice: cost.unknown,
    hasEstimatedUsage: cost.estimated ?? false,
  };
}

function printTable(by: string, rows: [string, Totals][], total: Totals): void {
  const lineOf = ([key, { requests, input, cached, output, thinking, cost }]: [string, Totals]) => [
    oneLine(key) || '(none)',
    ...[requests, input, cached, output, thinking].map(formatCount),
    describeCost(cost),
  ];
  const lines = [
    [by, 'requests', 'input', 'cached', 'output', 'thinking', 'cost'],
    ...rows.map(lineOf),
    lineOf(['total', total]),
  ];
  const widths = lines[0]!.map((_, column) =>
    lines.reduce((width, line) => Math.max(width, line[column]!.length), 0),
  );
  const padded = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!);
  print(lines.map((line) => `${line.map(padded).join('  ')}\n`).join(''));
  if (total.cost.estimated) tell('~ Includes estimates for requests whose usage the server did not report.');
  if (total.cost.listUsd > 0)
    tell('* Includes list prices, which are not a bill: a plan or the free tier may cover those requests.');
}

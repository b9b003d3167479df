import * as l10n from '@vscode/l10n';
import { formatCount, translate, type NextRequest, type WorkerPort } from '../../core/common';
import { oneLine } from '../common/plain-text';

export type Tally = Awaited<ReturnType<WorkerPort['countFiles']>>;

/** The request's body as JSON, under comments that give its size and what the send would say. */
export function requestDocument({ model, tokens, body, notices }: NextRequest): string {
  const comments = [
    l10n.t('The next request to {0}: {1} tokens. Nothing has been sent.', model, formatCount(tokens)),
    ...notices.flatMap(({ text, detail, list = [] }) => [text, ...(detail ? [detail] : []), ...list]),
  ];
  return `${comments.map((line) => `// ${oneLine(line)}\n`).join('')}${JSON.stringify(body, undefined, 2)}\n`;
}

export function largestFirst(tally: Tally): Tally {
  return { ...tally, files: tally.files.toSorted((a, b) => b.tokens - a.tokens) };
}

export function describeTally({ tokens, files }: Tally): string {
  return files.length === 1
    ? l10n.t('{0} tokens in 1 file', formatCount(tokens))
    : l10n.t('{0} tokens in {1} files', formatCount(tokens), formatCount(files.length));
}

/** One line for each file, with the counts aligned, then one for each that was skipped. */
export function tallyDocument(tally: Tally, nameOf: (path: string) => string): string {
  const width = formatCount(tally.tokens).length;
  const files = tally.files.map(
    ({ path, tokens }) => `${formatCount(tokens).padStart(width)}  ${nameOf(path)}`,
  );
  const skipped = tally.skipped.map(({ path, reason }) => `${nameOf(path)}: ${translate(reason)}`);
  const sections = [[describeTally(tally)], files, skipped.length > 0 ? [l10n.t('Skipped'), ...skipped] : []];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.map(oneLine).join('\n')}\n`)
    .join('\n');
}

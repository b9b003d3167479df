import { formatCount } from '../core/format';
import { startLibrary } from '../worker/client';
import { oneLine, print, tell } from './terminal';

export interface CountOptions {
  json?: boolean;
  encoding?: string;
}

export async function count(paths: string[], { json, encoding }: CountOptions): Promise<void> {
  const { tokens, files, skipped } = await startLibrary(__dirname).countFiles(paths, { encoding });
  if (json) return print(`${JSON.stringify({ tokens, files, skipped })}\n`);

  if (skipped.length > 0) {
    tell(skipped.map(({ path, reason }) => `skipped ${oneLine(path)}: ${reason}`).join('\n'));
  }
  const total = {
    tokens,
    path: `total, in ${formatCount(files.length)} ${files.length === 1 ? 'file' : 'files'}`,
  };
  const width = formatCount(tokens).length;
  const rows = [...files.toSorted((a, b) => b.tokens - a.tokens), total];
  print(rows.map((row) => `${formatCount(row.tokens).padStart(width)}  ${oneLine(row.path)}\n`).join(''));
}

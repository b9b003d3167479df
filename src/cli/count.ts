import { describeUnreadable, formatCount } from '../core/common';
import { countFiles } from '../files/count-files';
import { createPause } from '../files/pause';
import type { StartHelper } from '../files/services';
import { createServices } from '../worker/services';
import { oneLine, print, tell } from './terminal';

export interface CountOptions {
  json?: boolean;
  encoding?: string;
}

/** This thread has nothing else to do, so it counts, beside a second one that loads its vocabulary meanwhile. */
function countHere(paths: string[], encoding: string | undefined) {
  const services = createServices(__dirname);
  const helper = services.startHelper?.('count');
  const startHelper = helper && ((() => helper) as StartHelper);
  return countFiles(paths, { encoding }, { ...services, startHelper }, createPause());
}

export async function count(paths: string[], { json, encoding }: CountOptions): Promise<void> {
  const { tokens, files, skipped } = await countHere(paths, encoding);
  for (const { path, unreadable } of files)
    if (unreadable) tell(`warning: ${oneLine(describeUnreadable(path, unreadable))}`);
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

import { sep } from 'node:path';
import {
  describeUnreadable,
  formatCount,
  TokenTree,
  translate,
  type FileCount,
  type TokenNode,
} from '../core/common';
import { countFiles } from '../files/count-files';
import { createPause } from '../files/pause';
import type { StartHelper } from '../files/services';
import { createServices } from '../worker/services';
import { oneLine, print, tell } from './terminal';

export interface CountOptions {
  json?: boolean;
  tree?: boolean;
  encoding?: string;
}

/** This thread has nothing else to do, so it counts, beside a second one that loads its vocabulary meanwhile. */
function countHere(paths: string[], encoding: string | undefined) {
  const services = createServices(__dirname);
  const helper = services.startHelper?.('count');
  const startHelper = helper && ((() => helper) as StartHelper);
  return countFiles(paths, { encoding }, { ...services, startHelper }, createPause());
}

export async function count(paths: string[], { json, tree, encoding }: CountOptions): Promise<void> {
  const { tokens, files, ...counted } = await countHere(paths, encoding);
  const skipped = counted.skipped.map((file) => ({ ...file, reason: translate(file.reason) }));
  for (const { path, unreadable } of files)
    if (unreadable) tell(`warning: ${oneLine(translate(describeUnreadable(path, unreadable)))}`);
  if (json) return print(`${JSON.stringify({ tokens, files, skipped })}\n`);

  if (skipped.length > 0) {
    tell(skipped.map(({ path, reason }) => `skipped ${oneLine(path)}: ${reason}`).join('\n'));
  }
  const total = {
    tokens,
    path: `total, in ${formatCount(files.length)} ${files.length === 1 ? 'file' : 'files'}`,
  };
  const width = formatCount(tokens).length;
  const rows = [...(tree ? treeRowsOf(files) : files.toSorted((a, b) => b.tokens - a.tokens)), total];
  print(rows.map((row) => `${formatCount(row.tokens).padStart(width)}  ${oneLine(row.path)}\n`).join(''));
}

/** Each folder with its sum, and below it what it holds, largest first. */
function treeRowsOf(files: FileCount[]): FileCount[] {
  const tree = new TokenTree();
  let depth = 0;
  for (const { path, tokens } of files) {
    tree.add(path.replaceAll(sep, '/'), tokens);
    depth = Math.max(depth, path.split(sep).length);
  }
  const rowsOf = (node: TokenNode, indent: string, prefix = ''): FileCount[] => {
    const { name, tokens, children } = node;
    if (!children) return [{ tokens, path: indent + prefix + name }];
    if (children.length === 1) return rowsOf(children[0]!, indent, `${prefix}${name}/`);
    return [
      { tokens, path: `${indent}${prefix}${name}/` },
      ...children.flatMap((child) => rowsOf(child, `${indent}  `)),
    ];
  };
  return tree.view('', Array<number>(depth).fill(Infinity)).children!.flatMap((child) => rowsOf(child, ''));
}

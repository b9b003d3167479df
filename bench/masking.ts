import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../src/core/util';
import { maskSecrets } from '../src/files/mask';
import type { BenchOptions, Row } from './support/benchmark';

/** How much ordinary code is masked, and how fast: the installed packages, and each clone given as `--history`. */
export async function run({ history = [] }: BenchOptions): Promise<Row[]> {
  const rows: Row[] = [];
  for (const root of [join(__dirname, '..', 'node_modules'), ...history]) {
    const totals = { files: 0, masks: 0, bytes: 0, microseconds: 0 };
    for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      if (!entry.isFile() || /[\\/]\.git[\\/]/.test(path)) continue;
      const bytes = readFileSync(path);
      if (bytes.subarray(0, 8000).includes(0)) continue;
      const text = bytes.toString();
      const before = process.cpuUsage();
      totals.masks += (await maskSecrets(text, path, async () => {})).count;
      totals.microseconds += process.cpuUsage(before).user;
      totals.bytes += bytes.length;
      totals.files++;
    }
    const { files, masks, bytes, microseconds } = totals;
    rows.push({
      what: `Masks in ${root.split(/[\\/]/).at(-1)}, ${formatCount(files)} files of ${Math.round(bytes / 1e6)} MB`,
      leeway: `${formatCount(masks)}, at ${Math.round(bytes / microseconds)} MB/s`,
    });
  }
  return rows;
}

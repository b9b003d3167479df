import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Attachment } from '../../core/types';

/**
 * The absolute path that a model's path means: as attachments are shown, else from a workspace folder, else from
 * an attached one. The end of a path never stands for the whole, since that could be another file of that name.
 */
export function resolvePath(named: string, attachments: Attachment[], roots: string[]): string | undefined {
  if (isAbsolute(named)) return resolve(named);
  const path = named.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
  const below = (name: string, folder: string) =>
    `${path}/`.startsWith(`${name}/`) ? [join(folder, path.slice(name.length))] : [];
  const asShown = attachments.flatMap(({ label, source }) => {
    if (source.kind === 'bytes' || !source.path) return [];
    // A selection's label ends with its lines.
    return below(source.kind === 'text' ? label.replace(/:[\d-]+$/, '') : label, source.path);
  });
  const readings = [
    asShown,
    roots.map((root) => join(root, path)),
    roots.flatMap((root) => below(basename(root), root)),
    attachments.flatMap(({ source }) => (source.kind === 'path' ? [join(source.path, path)] : [])),
  ];
  // A new file goes where the most of its folders already are.
  const missingNames = (location: string): number =>
    existsSync(location) || dirname(location) === location ? 0 : 1 + missingNames(dirname(location));
  const fewest = Math.min(...readings.flat().map(missingNames));
  const fitting = readings.map(
    (each) => new Set(each.filter((location) => missingNames(location) === fewest)),
  );
  const [location, rival] = fitting.find(({ size }) => size > 0) ?? [];
  return rival === undefined ? location : undefined;
}

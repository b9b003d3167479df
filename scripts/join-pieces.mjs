import path from 'node:path';
import { build } from 'esbuild';

/**
 * Splitting leaves the code that always runs in a dozen small files, and finding and opening those takes longer
 * than running them. This moves them into the entry file, and leaves a line in each that points there.
 *
 * `pieces` maps file names to ES modules, and `outputs` is from their build's metafile.
 */
export async function joinStartUpPieces(entry, pieces, outputs) {
  const importsOf = new Map(
    Object.entries(outputs).map(([file, { imports }]) => [path.basename(file), imports]),
  );
  const startUp = new Set([entry]);
  for (const piece of startUp) {
    for (const imported of importsOf.get(piece))
      if (imported.kind === 'import-statement' && !imported.external)
        startUp.add(path.basename(imported.path));
  }
  const shared = [...startUp].slice(1);
  const exports = shared.map((piece, index) => `export * as piece${index} from './${piece}';`);
  const sources = new Map([...pieces, [entry, [pieces.get(entry), ...exports].join('\n')]]);

  const fromMemory = {
    name: 'from-memory',
    setup(builder) {
      builder.onResolve({ filter: /./ }, (wanted) => {
        const piece = path.basename(wanted.path);
        return startUp.has(piece) ? { path: piece, namespace: 'piece' } : { external: true };
      });
      builder.onLoad({ filter: /./ }, (piece) => ({ contents: sources.get(piece.path) }));
    },
  };
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins: [fromMemory],
    write: false,
  });
  return new Map([
    ...pieces,
    [entry, outputFiles[0].text],
    ...shared.map((piece, index) => [piece, `module.exports = require('./${entry}').piece${index};`]),
  ]);
}

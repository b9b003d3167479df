import { folderOf } from './corpus';

/** `from a.b import`, `import a.b.C`, `use a::b`, and a quoted path after `from`, `require` or `#include`. */
const IMPORT =
  /\b(?:from|import|use|mod) ([\w.:]{1,200})|\b(?:from|import|require|require_relative|include)[ (]{1,2}['"<]([^'">\s]{1,200})/g;
/** Imports stand at the top of a file. */
const HEAD_CHARACTERS = 5000;
const NAMED_BY_FOLDER = /\/(?:index|__init__|mod)$/;

/** The modules that a file imports, each as a path with no extension, such as `a/b` or `../c`. */
export function importsOf(text: string): string[] {
  const modules = new Set<string>();
  for (const [, dotted, quoted] of text.slice(0, HEAD_CHARACTERS).matchAll(IMPORT)) {
    if (quoted) modules.add(quoted.replace(/\.\w+$/, ''));
    else {
      const name = dotted!.replace(/^\.+/, '');
      const up = '../'.repeat(Math.max(0, dotted!.length - name.length - 1));
      modules.add(up + name.replace(/^crate::/, '').replace(/\.|::/g, '/'));
    }
  }
  // Copied, since a piece of a string keeps all of it in memory.
  return structuredClone([...modules]);
}

function moduleOf(path: string): string {
  return path.replace(/\.\w+$/, '').replace(NAMED_BY_FOLDER, '');
}

/** Where a module would be if it is named from `folder`, which ends in a slash. */
function seenFrom(folder: string, module: string): string {
  if (module.startsWith('./')) return seenFrom(folder, module.slice(2));
  if (module.startsWith('../')) return seenFrom(folderOf(folder.slice(0, -1)), module.slice(3));
  return folder + module;
}

/** The last two names of a path. */
function ending(module: string): string {
  return module.slice(module.lastIndexOf('/', module.lastIndexOf('/') - 1) + 1);
}

/**
 * For each file, the indexes of the files that it imports. A module is looked for beside the importer, and
 * then by its last two names, if only one file has them. That needs no knowledge of any build system.
 */
export function resolveImports(files: readonly { path: string; imports: string[] }[]): number[][] {
  const byModule = new Map<string, number>();
  const byEnding = new Map<string, number | undefined>();
  files.forEach(({ path }, file) => {
    const module = moduleOf(path);
    const key = ending(module);
    if (!byModule.has(module)) byEnding.set(key, byEnding.has(key) ? undefined : file);
    byModule.set(module, file);
  });
  return files.map(({ path, imports }) =>
    imports.flatMap(
      (module) =>
        byModule.get(seenFrom(folderOf(path), module)) ??
        byEnding.get(ending(module)) ??
        // In `a::b::Name` the last name is something inside the module.
        byEnding.get(ending(module.slice(0, module.lastIndexOf('/')))) ??
        [],
    ),
  );
}

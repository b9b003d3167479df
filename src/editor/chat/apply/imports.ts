interface Import {
  line: string;
  module: string;
  names: string[];
}

/** An import of names on one line, in JavaScript, Python or Rust. */
function importOf(line: string): Import | undefined {
  const { module, names } =
    (
      /^import (?<names>[^'"]+) from ['"](?<module>[^'"]+)['"];?$/.exec(line) ??
      /^(?:const|let|var) (?<names>\{[^{}]+\}) = require\(['"](?<module>[^'"]+)['"]\);?$/.exec(line) ??
      /^from (?<module>\S+) import (?<names>[^(\\#]+)$/.exec(line) ??
      /^use (?<module>\w+(?:::\w+)*)::(?<names>\w+|\{[^{}]+\});$/.exec(line)
    )?.groups ?? {};
  if (!module || !names) return undefined;
  return { line, module, names: names.split(/[{},]/).flatMap((name) => name.trim() || []) };
}

/** Where a block imports all that a line of the file does and more, its line takes the place of the file's. */
export function withWiderImports(lines: string[], block: string[]): string[] {
  const [inFile, inBlock] = [new Set(lines), new Set(block)];
  const offered = new Set(block.flatMap((line) => (inFile.has(line) ? [] : (importOf(line) ?? []))));
  return lines.map((line) => {
    const old = offered.size > 0 && !inBlock.has(line) && importOf(line);
    if (!old) return line;
    const widens = ({ module, names }: Import) =>
      module === old.module && old.names.every((name) => names.includes(name));
    const wider = [...offered].find(widens);
    return wider && offered.delete(wider) ? wider.line : line;
  });
}

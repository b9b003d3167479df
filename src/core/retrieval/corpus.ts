import type { FileIndex } from './file-index';

/** A file of an attachment, decoded and masked. */
export interface TextFile {
  attachment: string;
  /** As the model is shown it, with forward slashes. */
  path: string;
  hash: string;
  /** Reading it may open the file again, since a large folder's text is not all kept in memory. */
  readonly text: string;
  /** The exact count of `text`. */
  readonly tokens: number;
  kind: FileKind;
  index: FileIndex;
  /** The modules that it imports. */
  imports: string[];
  /** Set for a selection, whose text begins further down its file. */
  firstLine?: number;
}

/** The path up to and with its last slash. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

const GENERATED_FOLDER =
  /\/(?:node_modules|bower_components|vendor(?:ed)?|_vendor|third[_-]?party|site-packages|Pods|dist|\.next|\.yarn|_*generated_*|__snapshots__)\//;
const GENERATED_NAME =
  /(?:[.-]lock(?:\.json|\.ya?ml|file)?|npm-shrinkwrap\.json|go\.sum|[.-](?:min|bundle)\.(?:[cm]?js|css)|\.(?:[cm]?js|css|ts)\.map|\.snap|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.(?:g|freezed)\.dart|\.designer\.cs|[._]generated\.\w+)$/i;
const GENERATED_NOTICE =
  /^\W{1,8}(?:.{0,80}(?:@generated\b|\bgenerated\b.{0,120}\bdo not (?:edit|modify))|(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically |-)?generated\b)/im;
const MINIFIABLE = /\.(?:[cm]?js|css|json|svg)$/i;
const MINIFIED_LINE = 500;

/** Whether a tool or a third party wrote the file: lockfiles, and generated, vendored or minified code. */
export function isGenerated({ path, text }: { path: string; text: string }): boolean {
  // The patterns need a leading slash, so an attached folder that is itself named `vendor` does not match.
  if (GENERATED_FOLDER.test(path) || GENERATED_NAME.test(path)) return true;
  if (GENERATED_NOTICE.test(text.slice(0, 600))) return true;
  if (!MINIFIABLE.test(path)) return false;
  const sample = text.slice(0, 20_000);
  return sample.length > 2 * MINIFIED_LINE && sample.length / sample.split('\n').length > MINIFIED_LINE;
}

const TEST_PATH =
  /\/(?:tests?|__tests__|specs?|testdata|fixtures|e2e|bench(?:marks?)?|examples|samples)\/|\/test_[^/]*$|(?:[._-](?:test|spec)s?|[a-z]Tests?)\.\w+$/;
const PROSE_PATH = /\.(?:mdx?|markdown|rst|adoc|txt|pot?)$/i;

/** Examples and benchmarks count as tests: all repeat the words of the code that they exercise. */
export type FileKind = 'source' | 'prose' | 'test' | 'generated';

export function kindOf(file: Pick<TextFile, 'path' | 'text'>): FileKind {
  if (isGenerated(file)) return 'generated';
  if (TEST_PATH.test(file.path)) return 'test';
  return PROSE_PATH.test(file.path) ? 'prose' : 'source';
}

const INTRODUCTIONS: [name: RegExp, score: number][] = [
  [/^readme\b/i, 8],
  [
    /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|cmakelists\.txt|gemfile|composer\.json|pubspec\.yaml|mix\.exs|package\.swift|.*\.csproj)$/i,
    6,
  ],
  [/^(?:architecture|design|overview)\.\w+$/i, 6],
  [/^(?:main|index|app|cli|lib|server|extension|program|__main__|__init__)\.\w+$/i, 4],
  [/^(?:licen[cs]e|copying|notice|authors|change(?:log|s)|history|code_of_conduct)\b|^\./i, 0.1],
];

/** How well a file introduces its project, from 0 to 1. It orders what the question says nothing about. */
export function introductionScore(path: string): number {
  const segments = path.split('/');
  const name = segments.at(-1)!;
  const score = INTRODUCTIONS.find(([pattern]) => pattern.test(name))?.[1] ?? 1;
  return score / 8 / Math.max(1, segments.length - 1) / (segments.slice(1, -1).some(isHidden) ? 10 : 1);
}

function isHidden(name: string): boolean {
  return name.startsWith('.');
}

/** The name that a file shares with its test: `parser` for `test_parser.py` and `ParserTest.java`. */
export function subjectOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return name.toLowerCase().replace(/^test_?|(?:[._-]?(?:test|spec)s?)?\.\w+$/g, '');
}

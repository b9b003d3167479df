export interface ReadOptions {
  /** A name as in VS Code's `files.encoding`, for files with no byte order mark. UTF-8 by default. */
  encoding?: string;
  /** Globs as in `files.exclude`, each relative to its workspace folder. */
  exclude?: { root: string; globs: string[] }[];
  /** The text of unsaved editors by absolute path, used in place of the file on disk. */
  unsaved?: Record<string, string>;
  /** The absolute paths of open and lately changed files. They count for more in a Focus. */
  active?: string[];
}

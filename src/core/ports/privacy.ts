import type { Wording } from '../util';

/** Absolute paths to hold against the rules. Those that a walk found come with the folder that was named. */
export interface PathQuery {
  folder?: string;
  paths: string[];
}

/** Texts that other texts may repeat. */
export interface Originals {
  /** Neither their phrases nor their numbers and codes may be repeated. */
  hidden: string[];
  /** Only their numbers and codes may not. */
  setAside: string[];
  /** Whatever these hold may be repeated, since it is sent anyway. */
  sent: string[];
}

export interface PrivacyRules {
  /** For each query, the paths that the rules hide at this moment, with the reasons. */
  findHidden(
    queries: PathQuery[],
    exclude?: { root: string; globs: string[] }[],
  ): Promise<Map<string, Wording>[]>;
  /** For each text that holds credentials: the text with them masked, and their values. `name` tells its format. */
  mask(texts: { text: string; name: string }[]): Promise<({ text: string; secrets: string[] } | undefined)[]>;
  /** The texts, with a mask wherever they repeat what is hidden. */
  maskQuotes(texts: string[], originals: Originals): Promise<string[]>;
}

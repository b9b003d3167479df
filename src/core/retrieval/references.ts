/** A file that a question names, as a stack trace, a link or an import does. */
export interface Reference {
  /** In lower case, with forward slashes and no extension: `src/app/main`. */
  stem: string;
  extension?: string;
  line?: number;
}

const PATH = /[\p{L}\p{N}_](?:[\p{L}\p{N}_]|[-./\\@]{1,3}(?=[\p{L}\p{N}_])){2,300}/gu;
/** `a.py", line 12`, `A.java:12`, `a.cs:line 12`, `a.ts(12,3)`, `a.php on line 12` and `a.go#L12`. */
const LINE = /^(?:"?,? +(?:on )?line |:line |[:(]|#L)(\d{1,9})/;
/** Korean, Chinese and Japanese put no space around a Latin name. */
const SCRIPT_CHANGE = /(?<=[a-z])(?=[\u3040-\ud7a3])|(?<=[\u3040-\ud7a3])(?=[a-z])/gi;

export function referencesIn(question: string): Reference[] {
  const text = question.replace(SCRIPT_CHANGE, ' ');
  const references = new Map<string, Reference>();
  for (const { 0: run, index } of text.matchAll(PATH)) {
    if (!/[./\\]/.test(run)) continue;
    const line = LINE.exec(text.slice(index + run.length, index + run.length + 24))?.[1];
    const path = run.toLowerCase().replace(/\\+/g, '/');
    const [, stem = path, extension] = /^(.+)\.([a-z]\w*)$/.exec(path) ?? [];
    references.set(`${path}:${line}`, { stem, extension, line: line ? Number(line) : undefined });
    if (path.includes('/')) continue;
    // `app.models.user.User.save` is somewhere in `app/models/user`.
    const names = path.split('.').slice(0, 10);
    for (let length = 2; length <= names.length; length++) {
      const module = names.slice(0, length).join('/');
      references.set(module, { stem: module });
    }
  }
  return [...references.values()];
}

/** A name that this many files share points at none of them. */
const MAX_NAMESAKES = 20;

/** How surely a reference means a file, from 0 to 1. */
export interface Mention {
  file: number;
  certainty: number;
  line?: number;
}

/**
 * Finds the files that references mean. A stack trace comes from another machine or a build folder, so paths
 * are compared from their ends, and the files that agree on the most segments share the mention.
 */
export function resolveReferences(paths: readonly string[], references: Reference[]): Mention[] {
  if (references.length === 0) return [];
  const byName = new Map<string, { file: number; segments: string[]; extension: string }[]>(
    references.map(({ stem }) => [stem.slice(stem.lastIndexOf('/') + 1), []]),
  );
  paths.forEach((path, file) => {
    const lower = path.normalize().toLowerCase();
    const nameStart = lower.lastIndexOf('/') + 1;
    const dot = lower.lastIndexOf('.') > nameStart ? lower.lastIndexOf('.') : lower.length;
    byName
      .get(lower.slice(nameStart, dot))
      ?.push({ file, segments: lower.slice(0, dot).split('/').reverse(), extension: lower.slice(dot + 1) });
  });

  return references.flatMap(({ stem, extension, line }) => {
    const wanted = stem.split('/').reverse();
    let best: number[] = [];
    // A name alone could be any word, so a folder or the extension must agree too.
    let mostAgreed = 2;
    for (const candidate of byName.get(wanted[0]!)!) {
      let agreed = 1;
      while (agreed < wanted.length && wanted[agreed] === candidate.segments[agreed]) agreed++;
      if (candidate.extension === extension) agreed++;
      if (agreed > mostAgreed) best = [];
      if (agreed >= mostAgreed) best.push(candidate.file);
      mostAgreed = Math.max(mostAgreed, agreed);
    }
    return best.length > MAX_NAMESAKES
      ? []
      : best.map((file) => ({ file, certainty: 1 / best.length, line }));
  });
}

import { bagOf, type Bag } from './bm25';
import { folderOf, introductionWorth, kindOf, subjectOf, type FileKind, type TextFile } from './corpus';
import { definitionsIn, definitionTerm } from './definitions';
import { advance, startOf, type Place } from './excerpts';
import { importsOf, resolveImports } from './imports';
import { passageEnd } from './passages';
import { scanTerms } from './scanner';
import type { Count } from './text';

/** About one function. A table of figures reaches that many tokens in a quarter of the characters. */
const PASSAGE = { tokens: 600, leastCharacters: 600, mostCharacters: 2400 };
const CHARACTERS_BETWEEN_PAUSES = 100_000;

export interface Passage extends Place {
  end: number;
  terms: Bag;
  /** Counted when it is first considered for a request. */
  tokens?: number;
}

export interface IndexedFile {
  file: TextFile;
  kind: FileKind;
  folder: string;
  subject: string;
  introduction: number;
  /** They cover the text exactly. Even an empty file has one, so that it can be chosen. */
  passages: Passage[];
  /** The sizes of its passages' bags, added up. */
  length: number;
  pathTerms: Bag;
  imports: string[];
}

/** The searchable form of one attachment's files. */
export class FileIndex {
  files: readonly IndexedFile[] = [];
  /** For each file, the places in `files` of those that it imports. */
  imports: readonly number[][] = [];

  constructor(private readonly count: Count) {}

  /** Indexes the files that are new or changed. If `pause` rejects, the index stays as it was. */
  async update(files: TextFile[], pause: () => Promise<void>): Promise<void> {
    const known = new Map(this.files.map((entry) => [entry.file.path, entry]));
    const indexed: IndexedFile[] = [];
    let unpaused = 0;
    for (const file of files) {
      const before = known.get(file.path);
      if (before?.file.hash === file.hash && before.file.firstLine === file.firstLine) {
        indexed.push({ ...before, file });
        continue;
      }
      const entry = describe(file);
      for (const passage of passagesOf(file)) {
        entry.passages.push(passage);
        entry.length += passage.terms.length;
        unpaused += passage.end - passage.start;
        if (unpaused < CHARACTERS_BETWEEN_PAUSES) continue;
        unpaused = 0;
        await pause();
      }
      indexed.push(entry);
    }
    this.files = indexed;
    this.imports = resolveImports(indexed.map(({ file, imports }) => ({ path: file.path, imports })));
  }

  tokensOf(file: TextFile, passage: Passage): number {
    return (passage.tokens ??= this.count(file.text.slice(passage.start, passage.end)));
  }
}

function describe(file: TextFile): IndexedFile {
  const kind = kindOf(file);
  return {
    file,
    kind,
    folder: folderOf(file.path),
    subject: subjectOf(file.path),
    introduction: introductionWorth(file.path),
    passages: [],
    length: 0,
    pathTerms: bagOf((emit) => scanTerms(file.path, emit)),
    imports: kind === 'source' || kind === 'test' ? importsOf(file.text) : [],
  };
}

function* passagesOf(file: TextFile): Generator<Passage> {
  const { text } = file;
  const wanted = Math.round((PASSAGE.tokens * text.length) / (file.tokens || 1));
  const size = Math.min(Math.max(wanted, PASSAGE.leastCharacters), PASSAGE.mostCharacters);
  let place = startOf(file);
  do {
    const { start, line, column } = place;
    const end = passageEnd(text, start, size);
    const body = text.slice(start, end);
    const terms = bagOf((emit) => {
      scanTerms(body, emit);
      for (const { name } of definitionsIn(body)) emit(definitionTerm(name));
    });
    yield { start, line, column, end, terms, tokens: undefined };
    place = advance(text, place, end);
  } while (place.start < text.length);
}

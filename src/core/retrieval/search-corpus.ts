import { bagOf, type Bag } from './bm25';
import { folderOf, subjectOf, type FileKind, type TextFile } from './corpus';
import { bagSize, passageCount, spanOf, type Span } from './file-index';
import { resolveImports } from './imports';
import { scanTerms } from './scanner';

export interface CorpusFile {
  file: TextFile;
  kind: FileKind;
  folder: string;
  subject: string;
  /** It is an attachment by itself, such as a log or a paste. */
  isAlone: boolean;
  /** The numbers of its first and last passage. */
  first: number;
  last: number;
  pathTerms: Bag;
  /** The numbers of the files that it imports. */
  imported: number[];
}

/** The files of several attachments, and all their passages, numbered so that scores can be plain arrays. */
export interface SearchCorpus {
  files: CorpusFile[];
  /** For each passage, the number of its file. */
  fileOf: number[];
  /** For each passage, how many distinct terms it has. */
  sizes: number[];
}

/** A stretch of one of the corpus's files. */
export interface Passage extends Span {
  file: number;
}

export function buildCorpus(attachments: readonly (readonly TextFile[])[]): SearchCorpus {
  const corpus: SearchCorpus = { files: [], fileOf: [], sizes: [] };
  for (const files of attachments) {
    const offset = corpus.files.length;
    const imports = resolveImports(files);
    files.forEach((file, at) => {
      const { path, kind, index } = file;
      const first = corpus.fileOf.length;
      for (let passage = 0; passage < passageCount(index); passage++) {
        corpus.fileOf.push(offset + at);
        corpus.sizes.push(bagSize(index, passage));
      }
      corpus.files.push({
        file,
        kind,
        folder: folderOf(path),
        subject: subjectOf(path),
        isAlone: files.length === 1,
        first,
        last: corpus.fileOf.length - 1,
        pathTerms: bagOf(scanTerms(path)),
        imported: imports[at]!.map((other) => offset + other),
      });
    });
  }
  return corpus;
}

export function passageAt({ files, fileOf }: SearchCorpus, passage: number): Passage {
  const file = fileOf[passage]!;
  const { file: source, first } = files[file]!;
  return { file, ...spanOf(source.index, passage - first) };
}

/** The passages with these numbers, made only as they are asked for. */
export function* passagesAt(corpus: SearchCorpus, numbers: Iterable<number>): Generator<Passage> {
  for (const number of numbers) yield passageAt(corpus, number);
}

export function wholeFile(corpus: SearchCorpus, file: number): Passage {
  const { first, last } = corpus.files[file]!;
  return { ...passageAt(corpus, first), end: passageAt(corpus, last).end };
}

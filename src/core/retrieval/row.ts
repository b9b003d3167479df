import type { Bag } from './bm25';
import type { FileIndex, IndexedFile, Passage } from './file-index';

export interface RowFile extends Omit<IndexedFile, 'imports'> {
  index: FileIndex;
  /** The place of its first passage in the row. */
  first: number;
  /** The places in the row of the files that it imports. */
  imported: number[];
}

/** The files of several attachments, and all their passages, numbered so that scores can be plain arrays. */
export interface Row {
  files: RowFile[];
  passages: Passage[];
  bags: Bag[];
  /** For each passage, the place of its file. */
  fileOf: number[];
}

export function rowOf(indexes: FileIndex[]): Row {
  const row: Row = { files: [], passages: [], bags: [], fileOf: [] };
  for (const index of indexes) {
    const offset = row.files.length;
    index.files.forEach((entry, at) => {
      const { file, kind, folder, subject, introduction, passages, length, pathTerms } = entry;
      const imported = index.imports[at]!.map((other) => offset + other);
      const first = row.passages.length;
      // Spreading `entry` would be ten times slower, which tells with 100,000 files.
      row.files.push({
        file,
        kind,
        folder,
        subject,
        introduction,
        passages,
        length,
        pathTerms,
        index,
        first,
        imported,
      });
      for (const passage of passages) {
        row.passages.push(passage);
        row.bags.push(passage.terms);
        row.fileOf.push(offset + at);
      }
    });
  }
  return row;
}

export function placesOf({ first, passages }: RowFile): number[] {
  return passages.map((_, at) => first + at);
}

export function passageTokens({ files, fileOf, passages }: Row, place: number): number {
  const file = files[fileOf[place]!]!;
  return file.index.tokensOf(file.file, passages[place]!);
}

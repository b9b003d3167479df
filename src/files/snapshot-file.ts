import { readFileSync } from 'node:fs';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { FileKind, TextFile } from '../core/retrieval/corpus';
import { textLength, type FileIndex } from '../core/retrieval/file-index';
import type { Count } from '../core/retrieval/text';
import type { FileFacts } from '../core/types';
import { LeewayError, phrase } from '../core/util';
import { countsOf, type Analysis, type Counts } from './analysis';
import { hashOf } from './hash';
import type { Pause } from './pause';
import { plainText } from './read';
import { reasonFor } from './unreadable';

/** The characters of one attachment that stay in memory. The rest are read again when they are needed. */
const KEPT_CHARACTERS = 80_000_000;

/** A file's text was needed, and the disk no longer has the version that was scanned. */
export class FileChanged extends LeewayError {
  constructor(path: string) {
    super(phrase('{0} has changed since it was counted. Retry reads it as it is now.', path));
  }
}

/** How much more text one attachment may keep in memory. */
export class TextBudget {
  /** A caller often reads one file's text several times in a row. */
  lastRead: { file: SnapshotFile; text: string } | undefined;
  private left: number;

  constructor(private readonly characters = KEPT_CHARACTERS) {
    this.left = characters;
  }

  take(length: number): boolean {
    if (length > this.left) return false;
    this.left -= length;
    return true;
  }

  /** Gives back what was taken for any file but these. */
  recount(files: SnapshotFile[], folderBytes: number): void {
    // Of a far larger folder, most would be read again anyway, and the index needs the memory.
    const characters = folderBytes > 4 * this.characters ? this.characters / 8 : this.characters;
    this.left = files.reduce((left, file) => left - file.keptLength, characters);
    this.lastRead = undefined;
  }
}

/**
 * Where a text can be had again: the file itself, if its plain UTF-8 is the text, or else a compressed copy of
 * what masking or converting made of it.
 */
type TextBackup = string | Uint8Array;

/** At least one of `text` and `backup`. */
export interface TextSource {
  text?: string;
  backup?: TextBackup;
  readFullText?: (pause: Pause) => Promise<string>;
}

/** A file of a snapshot. Its text and its count are produced when they are first asked for. */
export class SnapshotFile implements TextFile {
  readonly attachment: string;
  readonly path: string;
  readonly firstLine: number | undefined;
  readonly hash: string;
  readonly kind: FileKind;
  readonly index: FileIndex;
  readonly imports: string[];
  /** All of the file, masked, where `text` leaves part of it out, as of a lockfile or a notebook's long output. */
  readonly readFullText: TextSource['readFullText'];
  private kept: string | undefined;
  private keptFullText: string | undefined;

  constructor(
    origin: Pick<TextFile, 'attachment' | 'path' | 'firstLine'>,
    readonly analysis: Analysis,
    private source: TextSource,
    private readonly budget: TextBudget,
    private readonly count: Count,
  ) {
    ({ attachment: this.attachment, path: this.path, firstLine: this.firstLine } = origin);
    ({ hash: this.hash, kind: this.kind, index: this.index, imports: this.imports } = analysis);
    const { text, backup, readFullText } = source;
    this.readFullText = readFullText && this.keeping(readFullText);
    if (text !== undefined && budget.take(text.length)) this.kept = text;
    this.source = { backup: this.kept === undefined ? this.backup : backup };
  }

  get text(): string {
    if (this.kept !== undefined) return this.kept;
    if (this.budget.lastRead?.file === this) return this.budget.lastRead.text;
    const text = this.restore();
    if (this.budget.take(text.length)) this.kept = text;
    else this.budget.lastRead = { file: this, text };
    return text;
  }

  get facts(): FileFacts | undefined {
    return this.analysis.facts;
  }

  get tokens(): number {
    return this.counts.tokens;
  }

  get counts(): Counts {
    return (this.analysis.counts ??= countsOf(this, this.count(this.text), this.count));
  }

  get backup(): TextBackup {
    return (this.source.backup ??= deflateRawSync(this.source.text ?? this.text, { level: 1 }));
  }

  get keptLength(): number {
    return (this.kept?.length ?? 0) + (this.keptFullText?.length ?? 0);
  }

  /** Reads the text now if there is room to keep it, so that a later change to the file cannot take it away. */
  keepText(): void {
    if (this.kept === undefined && this.budget.take(textLength(this.index))) this.kept = this.restore();
  }

  /** Reading and masking a few generated files again would take several times as long as all the rest of a grep. */
  private keeping(read: (pause: Pause) => Promise<string>): typeof read {
    return async (pause) => {
      const text = this.keptFullText ?? (await read(pause));
      if (this.keptFullText === undefined && this.budget.take(text.length)) this.keptFullText = text;
      return text;
    };
  }

  private restore(): string {
    const { backup } = this;
    if (typeof backup !== 'string') return inflateRawSync(backup).toString();
    try {
      // A log that has only grown still begins with the text that was scanned.
      const text = plainText(readFileSync(backup)).slice(0, textLength(this.index));
      // Only text that was searched for credentials may be returned, and the hash proves that this is it.
      if (hashOf(text) === this.hash) return text;
    } catch (error) {
      reasonFor(error);
    }
    throw new FileChanged(this.path);
  }
}

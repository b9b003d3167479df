import type { ReadOptions } from '../core/ports';
import { showName } from '../core/retrieval/excerpts';
import {
  isDigestFormat,
  type Attachment,
  type Excerpt,
  type FileFacts,
  type Media,
  type Scan,
} from '../core/types';
import { sum, tokensOf, type Wording } from '../core/util';
import { Unreadable, type TextBody } from '../readers/reader';
import { analyse, type Analysis, type AnalysisJob, type AnalysisResult } from './analysis';
import { hashOf } from './hash';
import type { CachedFile } from './index-cache';
import { maskSecrets } from './mask';
import { notesExcerpt } from './notes';
import type { Pause } from './pause';
import { listSource, sourceOnDisk, type Listing, type Readable } from './read';
import { helperFor, type FileServices } from './services';
import { SharedWork } from './shared-work';
import { FileChanged, SnapshotFile, TextBudget, type TextSource } from './snapshot-file';
import { StreamedFile } from './streamed-file';
import { readingNamed, reasonFor } from './unreadable';

const LISTED_FILES = 1000;
/** A smaller attachment is read again in less time than its cache would save. */
const LEAST_CACHED_TERMS = 20_000;
/** With this many files to read, the second thread is started at once. */
const MANY_FILES = 300;

type Totals = 'tokens' | 'wholeTokens' | 'generatedTokens';

/** An attachment as it stood when it was last read: all that may be sent of it, already masked. */
export interface Snapshot {
  attachment: string;
  /** Without the counts of tokens, which `totalledScan` adds. */
  scan: Omit<Scan, Totals>;
  files: SnapshotFile[];
  /** The logs, tables and JSON that are too large to hold. They are never sent whole, and never ranked. */
  streamed: StreamedFile[];
  media: Excerpt[];
  /** The text of each PDF among `media`, under the same path and hash. It goes only if the PDF itself does not. */
  mediaTexts: SnapshotFile[];
  /** What the model is told of skipped and garbled files. */
  notes?: Excerpt;
  /** Absolute paths, by the paths that the model is shown. */
  locations: Map<string, string>;
  /** The shown paths of the files that the user has open or changed lately. */
  active: string[];
}

type FileContent =
  | { kind: 'text'; file: SnapshotFile }
  | { kind: 'streamed'; file: StreamedFile }
  | { kind: 'media'; excerpt: Excerpt; file?: SnapshotFile }
  | { kind: 'skipped'; reason: Wording };

/** Takes snapshots of one attachment, one at a time, opening only the files that it does not know as they stand. */
export class SnapshotReader {
  /** By path within the attachment. What an aborted snapshot read stays here. */
  private readonly known = new Map<string, { stamp: string | undefined; content: FileContent }>();
  private readonly budget: TextBudget;
  /** The paths whose entries in the disk cache are missing or outdated. */
  private readonly uncached = new Set<string>();
  private hasLoadedCache = false;
  /** As the snapshot in progress was given it. */
  private attachment!: Attachment;

  /** Without `counts`, a file is counted only when its count is asked for. */
  constructor(
    private readonly services: FileServices,
    private readonly wanted = { counts: true },
  ) {
    this.budget = new TextBudget(services.keptCharacters);
  }

  async take(attachment: Attachment, options: ReadOptions, pause: Pause): Promise<Snapshot> {
    this.attachment = attachment;
    const { id } = attachment;
    const workers = {
      here: (job: AnalysisJob) => analyse(job, this.services.count, pause),
      startHelper: helperFor(this.services, 'analyse'),
    };
    const listing = await SharedWork.run(workers, (work) => this.readChanged(options, work, pause));
    const isFolder = listing.kind === 'folder';
    const readables = readablesOf(listing);

    const snapshot = emptySnapshot(id, isFolder, !isFolder && listing.looksSecret);
    const skipped = (isFolder ? listing.skipped : []).map((item) => ({
      ...item,
      path: this.shown(item.path),
    }));
    for (const { path, location } of readables) {
      const { content } = this.known.get(path)!;
      if (content.kind === 'skipped')
        skipped.push({ path: this.shown(path), reason: content.reason, mention: true });
      else add(snapshot, this.shown(path), location, content);
    }
    snapshot.scan.skipped = skipped.slice(0, LISTED_FILES);
    snapshot.scan.skippedCount = skipped.length;
    const mentioned = skipped.filter(({ mention }) => mention);
    snapshot.notes = notesExcerpt(attachment, mentioned, snapshot.scan.facts ?? [], this.services.count);
    snapshot.scan.facts?.splice(LISTED_FILES);
    const active = new Set(options.active);
    for (const [path, location] of snapshot.locations) if (active.has(location)) snapshot.active.push(path);
    const versions = [...contentsOf(snapshot), ...notesOf(snapshot)].map(
      ({ path, hash }) => `${path}\0${hash}`,
    );
    snapshot.scan.hash = hashOf(versions.join('\0'));
    if (sum(snapshot.files, ({ index }) => index.terms.length) >= LEAST_CACHED_TERMS)
      this.saveCache(readables, options);
    return snapshot;
  }

  /** Lists the attachment, and starts the work on each file that is not known as it stands. */
  private async readChanged(
    given: ReadOptions,
    work: SharedWork<AnalysisJob, AnalysisResult>,
    pause: Pause,
  ): Promise<Listing> {
    const { source } = this.attachment;
    const options =
      source.kind === 'path' && source.encoding ? { ...given, encoding: source.encoding } : given;
    const name = source.kind === 'path' ? source.path : source.name;
    const { cacheKey } = this;
    const cached =
      this.hasLoadedCache || cacheKey === undefined ? undefined : this.services.cache?.load(cacheKey);
    const list = () => readingNamed(name, () => listSource(source, options, pause));
    const listing = await (cached?.size === 0 ? work.warmUpIfSlow(list) : list());
    const isFolder = listing.kind === 'folder';
    const readables = readablesOf(listing);
    if (cached) this.addCached(cached, readables, options);
    this.hasLoadedCache = true;

    const unread = this.forgetOutdated(readables, isFolder ? listing.bytes : 0);
    if (unread.length >= MANY_FILES) work.warmUp();
    for (const readable of unread) {
      const read = () => this.read(readable, isFolder, work, pause);
      if (isFolder) await read().catch((error: unknown) => this.skip(readable, error));
      else await readingNamed(name, read);
      await pause();
    }
    // This loads the vocabulary, if nothing has yet, while the second thread finishes its share.
    if (unread.length >= MANY_FILES) this.services.count('');
    return listing;
  }

  private shown(path: string): string {
    return path ? `${this.attachment.label}/${path}` : this.attachment.label;
  }

  /** Drops all that is not known to stand as it was, and gives the files that must be read. */
  private forgetOutdated(readables: Readable[], folderBytes: number): Readable[] {
    const stamps = new Map(readables.map(({ path, stamp }) => [path, stamp]));
    for (const [path, { stamp }] of this.known) {
      if (stamp !== undefined && stamp === stamps.get(path)) continue;
      this.known.delete(path);
      this.uncached.add(path);
    }
    this.budget.recount(
      [...this.known.values()].flatMap(({ content }) => (content.kind === 'text' ? content.file : [])),
      folderBytes,
    );
    return readables.filter(({ path }) => !this.known.has(path));
  }

  private async read(
    readable: Readable,
    isFolder: boolean,
    work: SharedWork<AnalysisJob, AnalysisResult>,
    pause: Pause,
  ): Promise<void> {
    const { id, source, allowSecret } = this.attachment;
    const { stamp, location } = readable;
    const path = this.shown(readable.path);
    const keep = (content: FileContent) => this.known.set(readable.path, { stamp, content });
    // Leave to send a secret is given for one file, never for a folder.
    const maskAs = allowSecret && !isFolder ? undefined : (location ?? path);
    const firstLine = source.kind === 'text' ? source.firstLine : undefined;
    const analyseText = (body: TextBody, done: (analysis: Analysis, text: TextSource) => void) =>
      work.add(
        { path, text: body.text, firstLine, maskAs, counts: this.wanted.counts },
        body.text.length,
        ({ analysis, maskedText }) =>
          done(
            { ...analysis, masked: analysis.masked + (body.masked ?? 0), facts: body.facts },
            {
              text: maskedText ?? body.text,
              backup: body.isPlain && maskedText === undefined ? location : undefined,
              readFullText: body.source && fullTextReader(body.source, path, maskAs),
            },
          ),
      );

    const body = await readable.read();
    if (body.kind === 'media') {
      const excerpt = await mediaExcerpt(id, path, body.media, this.services, pause);
      if (!body.asText) keep({ kind: 'media', excerpt });
      else {
        await analyseText(body.asText, (analysis, text) => {
          // A PDF cannot be masked, so one that holds credentials goes as its text.
          const goesAsText = analysis.masked > 0;
          const file = this.textFile(
            readable.path,
            goesAsText ? analysis : { ...analysis, hash: excerpt.hash },
            text,
          );
          keep(goesAsText ? { kind: 'text', file } : { kind: 'media', excerpt, file });
        });
      }
    } else if (body.facts?.streamed) {
      const file = await StreamedFile.read(
        { attachment: id, path, maskAs },
        body,
        this.services.count,
        pause,
      );
      keep({ kind: 'streamed', file });
    } else {
      await analyseText(body, (analysis, text) => {
        keep({ kind: 'text', file: this.textFile(readable.path, analysis, text) });
        this.uncached.add(readable.path);
      });
    }
  }

  private textFile(path: string, analysis: Analysis, text: TextSource): SnapshotFile {
    const { id, source } = this.attachment;
    const firstLine = source.kind === 'text' ? source.firstLine : undefined;
    const origin = { attachment: id, path: this.shown(path), firstLine };
    return new SnapshotFile(origin, analysis, text, this.budget, this.services.count);
  }

  private skip(readable: Readable, error: unknown): void {
    // What is wrong with a file's bytes stays wrong, while the system's refusals may pass.
    const stamp = error instanceof Unreadable ? readable.stamp : undefined;
    this.known.set(readable.path, { stamp, content: { kind: 'skipped', reason: reasonFor(error) } });
  }

  /** Only what is on disk already, and masked, may go into the disk cache. */
  private get cacheKey(): string | undefined {
    const { source, label, allowSecret } = this.attachment;
    // The encoding is in each file's stamp.
    return source.kind === 'path' && !allowSecret
      ? JSON.stringify([{ ...source, encoding: undefined }, label])
      : undefined;
  }

  private addCached(cached: Map<string, CachedFile>, readables: Readable[], { encoding }: ReadOptions): void {
    const locations = new Map(readables.map(({ path, location }) => [path, location]));
    for (const { path, stamp, analysis, compressed, hasFullText } of cached.values()) {
      const location = locations.get(path);
      if (location === undefined || (this.wanted.counts && !analysis.counts)) {
        this.uncached.add(path);
        continue;
      }
      const source = hasFullText ? sourceOnDisk(location, path === '', encoding) : undefined;
      const text = {
        backup: compressed ?? location,
        readFullText: source && fullTextReader(source, this.shown(path), location),
      };
      this.known.set(path, { stamp, content: { kind: 'text', file: this.textFile(path, analysis, text) } });
    }
  }

  private saveCache(readables: Readable[], { unsaved = {} }: ReadOptions): void {
    if (this.cacheKey === undefined) return;
    const saved = readables.filter(({ location }) => location && unsaved[location] === undefined);
    const entryOf = (path: string): CachedFile | undefined => {
      const { stamp, content } = this.known.get(path)!;
      if (stamp === undefined || content.kind !== 'text') return undefined;
      const { analysis, backup, readFullText } = content.file;
      return {
        path,
        stamp,
        analysis,
        hasFullText: readFullText !== undefined,
        compressed: typeof backup === 'string' ? undefined : backup,
      };
    };
    this.services.cache?.save(
      this.cacheKey,
      saved.map(({ path }) => path),
      [...this.uncached],
      entryOf,
    );
    this.uncached.clear();
  }
}

function fullTextReader(source: NonNullable<TextBody['source']>, path: string, maskAs: string | undefined) {
  return async (pause: Pause): Promise<string> => {
    let text = '';
    try {
      for await (const piece of source()) text += piece.text;
    } catch (error) {
      reasonFor(error);
      throw new FileChanged(path);
    }
    return maskAs === undefined ? text : (await maskSecrets(text, maskAs, pause)).text;
  };
}

async function mediaExcerpt(
  attachment: string,
  path: string,
  media: Media,
  services: FileServices,
  pause: Pause,
): Promise<Excerpt> {
  const text = `File ${showName(path)} (${media.mimeType})\n`;
  const tokens = services.count(text) + (await services.media.tokens(media, pause));
  const hash = hashOf(media.data);
  return { attachment, path, hash, form: 'media', text, media, tokens };
}

function readablesOf(listing: Listing): Readable[] {
  return listing.kind === 'folder' ? listing.files : [listing.file];
}

function emptySnapshot(attachment: string, isFolder: boolean, looksSecret: boolean): Snapshot {
  const scan = {
    hash: '',
    isFolder,
    looksSecret,
    skipped: [],
    masked: [],
    files: 0,
    mediaBytes: 0,
    skippedCount: 0,
  };
  return {
    attachment,
    scan,
    files: [],
    streamed: [],
    media: [],
    mediaTexts: [],
    locations: new Map(),
    active: [],
  };
}

function add(
  snapshot: Snapshot,
  path: string,
  location: string | undefined,
  content: Exclude<FileContent, { kind: 'skipped' }>,
): void {
  const { scan } = snapshot;
  scan.files++;
  if (location) snapshot.locations.set(path, location);
  if (content.kind === 'media') {
    snapshot.media.push(content.excerpt);
    if (content.file) snapshot.mediaTexts.push(content.file);
    scan.mediaBytes += mediaBytesOf(content.excerpt);
  } else if (content.kind === 'streamed') snapshot.streamed.push(content.file);
  else snapshot.files.push(content.file);

  const masked =
    content.kind === 'text'
      ? content.file.analysis.masked
      : content.kind === 'streamed'
        ? content.file.masked
        : 0;
  if (masked > 0) scan.masked.push({ path, count: masked });
  const facts = content.file?.facts;
  if (facts && (!scan.isFolder || isChanged(facts))) (scan.facts ??= []).push({ path, facts });
}

/** A log, table or JSON file is sent as it is for as long as it fits. */
function isChanged({ format, ...others }: FileFacts): boolean {
  return Object.keys(others).length > 0 || !isDigestFormat(format);
}

/** Every file of a snapshot, once. */
export function contentsOf({
  files,
  streamed,
  media,
}: Snapshot): { path: string; hash: string; tokens: number }[] {
  return [...files, ...streamed, ...media];
}

function notesOf({ notes }: Snapshot): Excerpt[] {
  return notes ? [notes] : [];
}

export function totalledScan(snapshot: Snapshot): Scan {
  const { scan, files, streamed, media } = snapshot;
  return {
    ...scan,
    tokens: tokensOf(contentsOf(snapshot)),
    wholeTokens:
      sum(files, ({ counts }) => counts.wholeTokens) +
      tokensOf([...streamed, ...media, ...notesOf(snapshot)]),
    generatedTokens: tokensOf(files.filter(({ kind }) => kind === 'generated')),
  };
}

export function mediaBytesOf(excerpt: Excerpt): number {
  return excerpt.media?.data.length ?? 0;
}

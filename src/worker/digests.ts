import { framed, showName } from '../core/retrieval/excerpts';
import { textLength } from '../core/retrieval/file-index';
import type { Count } from '../core/retrieval/text';
import { withUnchangedPassages } from '../core/retrieval/unchanged-passages';
import { isDigestFormat, type DigestFormat, type Excerpt, type SentExcerpt } from '../core/types';
import { sum, tokensOf } from '../core/util';
import type { Pause } from '../files/pause';
import type { Snapshot } from '../files/snapshot';
import type { SnapshotFile } from '../files/snapshot-file';
import { inWholeLines, StreamedFile } from '../files/streamed-file';
import { loadDigester } from '../readers';
import { BLOCK_BYTES } from '../readers/limits';
import type { Digest } from '../readers/reader';
import { matchingLines, type Lines } from './matching-lines';

/** Logs and tables are full of digits, each of which is a token. */
const CHARACTERS_PER_TOKEN = 2;
/** A file in a folder that is shorter than this is ranked like any other. */
const LEAST_IN_FOLDER = 16_000;
const MAX_DIGESTS = 8;
/** The share of the room for digests and their lines, when there are other files that need the rest. */
const SHARE = { named: 0.6, unnamed: 0.25 };
const MAX_DIGEST_TOKENS = 40_000;
/** The lines get what the digest leaves, within these bounds. */
const LINES = { leastTokens: 450, mostTokens: 3000 };
const HEADING_TOKENS = 30;
const GROWTH_TOKENS = 1000;
/** A shorter file is not worth digesting before its Focus is asked for. */
const LEAST_ESTIMATED_TOKENS = 20_000;
/** Only the best matches are worth their context. */
const MATCHES_WITH_CONTEXT = 4;

type DataFile = SnapshotFile | StreamedFile;
type Query = { question: string; room: number; held: SentExcerpt[] };

const digests = new WeakMap<SnapshotFile, { digest: Digest | undefined }>();

const lengthOf = (file: DataFile) => (file instanceof StreamedFile ? file.length : textLength(file.index));
const isSame = (a: SentExcerpt, b: DataFile) => a.attachment === b.attachment && a.path === b.path;

/**
 * For each log, table or JSON file that does not fit: a digest of all of it, its start and end, and the lines that
 * bear on the question. `covered` are the files of which ranked passages would add nothing.
 */
export async function digestExcerpts(
  snapshots: Snapshot[],
  { question, room, held }: Query,
  count: Count,
  pause: Pause,
): Promise<{ excerpts: Excerpt[]; covered: Set<DataFile> }> {
  const { files, share } = filesToDigest(snapshots, { question, room, held });
  const excerpts: Excerpt[] = [];
  const covered = new Set<DataFile>();
  // What a small file leaves of its share goes to the larger ones.
  for (const [index, file] of files.toSorted((a, b) => lengthOf(a) - lengthOf(b)).entries()) {
    const own = Math.floor((room * share - tokensOf(excerpts)) / (files.length - index));
    const earlier = held.filter((excerpt) => isSame(excerpt, file));
    const last = earlier.findLast(({ form, isDigest }) => isDigest || form === 'whole');
    const isRanked = isRankedToo(file);
    const made: Excerpt[] = [];
    if (last?.hash !== file.hash) {
      const offered = isRanked ? own / 2 : own - Math.min(own / 5, LINES.leastTokens);
      // An outdated digest is replaced whatever the room. If that is too much, the caller makes the Focus afresh.
      const digestRoom = Math.min(
        Math.max(offered, last ? last.tokens + GROWTH_TOKENS : 0),
        MAX_DIGEST_TOKENS,
      );
      const isChanged = earlier.some(({ hash }) => hash !== file.hash);
      const digest = await digestExcerpt(file, digestRoom, isChanged, count, pause);
      if (digest) made.push(digest);
      else if (!(file instanceof StreamedFile)) continue;
    }
    if (!isRanked) {
      const linesRoom = Math.min(own - tokensOf(made), LINES.mostTokens);
      made.push(...(await lineExcerpts(file, { question, room: linesRoom, held }, count, pause)));
      covered.add(file);
    }
    excerpts.push(...made);
  }
  return { excerpts, covered };
}

/** The most that a Focus takes of a large log or table that is attached by itself. Undefined for anything else. */
export async function digestedTokens(
  { scan, files, streamed }: Snapshot,
  count: Count,
  pause: Pause,
): Promise<number | undefined> {
  const [file] = scan.isFolder ? [] : [...files, ...streamed];
  if (!isDigestFormat(file?.facts?.format) || isRankedToo(file) || file.tokens < LEAST_ESTIMATED_TOKENS)
    return undefined;
  const digest = await digestExcerpt(file, MAX_DIGEST_TOKENS, false, count, pause);
  return digest && digest.tokens + LINES.mostTokens;
}

/** A line of indented JSON means little by itself, so passages serve it better. */
function isRankedToo(file: DataFile): boolean {
  return !(file instanceof StreamedFile) && file.facts?.format === 'json';
}

/** In a folder of code, a large fixture gets no digest unless the question names it. */
function filesToDigest(
  snapshots: Snapshot[],
  { question, room, held }: Query,
): { files: DataFile[]; share: number } {
  const asked = question.toLowerCase();
  const all = snapshots.flatMap(({ files, streamed }) => [...files, ...streamed]);
  const isAttachedAlone = new Set(
    snapshots.flatMap(({ scan, files, streamed }) => (scan.isFolder ? [] : [...files, ...streamed])),
  );
  const isNamed = (file: DataFile) =>
    isAttachedAlone.has(file) ||
    asked.includes(file.path.slice(file.path.lastIndexOf('/') + 1).toLowerCase());
  const data = all.filter(({ facts }) => isDigestFormat(facts?.format));
  const isMostlyData =
    sum(
      data.filter((file) => !isRankedToo(file)),
      lengthOf,
    ) >
    sum(all, lengthOf) / 2;
  const fitsWhole = sum(all, lengthOf) < room * 8 && tokensOf(all) < room * 0.9;
  const files = data
    .filter((file) => {
      if (file instanceof StreamedFile || held.some((excerpt) => excerpt.isDigest && isSame(excerpt, file)))
        return true;
      if (fitsWhole) return false;
      if (isAttachedAlone.has(file)) return file.tokens > room / (2 * snapshots.length);
      return lengthOf(file) >= LEAST_IN_FOLDER && (isNamed(file) || (isMostlyData && !isRankedToo(file)));
    })
    .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)) || lengthOf(b) - lengthOf(a))
    .slice(0, MAX_DIGESTS);
  const otherTokens = (sum(all, lengthOf) - sum(files, lengthOf)) / CHARACTERS_PER_TOKEN;
  const least = files.some(isNamed) ? SHARE.named : SHARE.unnamed;
  return {
    files,
    share: Math.max(
      least,
      1 - (otherTokens + HEADING_TOKENS * (all.length - files.length)) / Math.max(room, 1),
    ),
  };
}

async function digestExcerpt(
  file: DataFile,
  room: number,
  isChanged: boolean,
  count: Count,
  pause: Pause,
): Promise<Excerpt | undefined> {
  const digest = file instanceof StreamedFile ? file.digest : await digestOf(file, pause);
  const heading = `Digest of ${showName(file.path)}${isChanged ? ' (changed; this replaces what was sent before)' : ''}`;
  // A digest adds up the counts of its lines, which can differ a little from the count of the whole.
  for (let spare = room - count(framed(heading, '')); digest;) {
    const body = digest(spare, count);
    if (body === '') break;
    const text = framed(heading, body);
    const tokens = count(text);
    if (tokens <= room) return { ...originOf(file), form: 'outline', isDigest: true, text, tokens };
    spare -= tokens - room + 10;
  }
  return undefined;
}

async function digestOf(file: SnapshotFile, pause: Pause): Promise<Digest | undefined> {
  if (!digests.has(file)) {
    const digester = await loadDigester(file.facts!.format as DigestFormat);
    digests.set(file, { digest: await digester(() => inWholeLines(piecesOf(file.text, pause))) });
  }
  return digests.get(file)!.digest;
}

async function* piecesOf(text: string, pause: Pause) {
  for (let start = 0; start < text.length; start += BLOCK_BYTES) {
    await pause();
    yield { text: text.slice(start, start + BLOCK_BYTES), unreadable: 0 };
  }
}

function originOf({ attachment, path, hash }: DataFile) {
  return { attachment, path, hash };
}

/** The best match, the start and the end, and then the other matches, as far as the room goes. */
export async function lineExcerpts(
  file: DataFile,
  { question, room, held }: Query,
  count: Count,
  pause: Pause,
  withEnds = true,
): Promise<Excerpt[]> {
  const blocks =
    file instanceof StreamedFile ? file.blocks(pause) : [{ text: file.text, firstLine: 1, start: 0 }];
  const found = await matchingLines(blocks, question);
  const ends = withEnds ? found.ends : [];
  const only = ({ firstLine, lines }: Lines, line: number): Lines => ({
    firstLine: line,
    lines: [lines[line - firstLine]!],
  });
  const matches = found.matches.map((match) => only(match, match.line));
  const wanted = [
    ...matches.slice(0, 1),
    ...ends.map((end, index) =>
      only(end, index === 0 ? end.firstLine : end.firstLine + end.lines.length - 1),
    ),
    ...matches.slice(1, MATCHES_WITH_CONTEXT),
    // A row of a table has nothing to do with its neighbours.
    ...(file.facts?.format === 'log' ? found.matches.slice(0, MATCHES_WITH_CONTEXT) : []),
    ...ends,
    ...matches.slice(MATCHES_WITH_CONTEXT),
  ];

  const own = withUnchangedPassages(
    held.filter((excerpt) => isSame(excerpt, file) && excerpt.hash === file.hash),
  );
  if (own.some(({ form }) => form === 'whole')) return [];
  const isHeld = (line: number) => own.some(({ lines }) => lines && lines[0] <= line && line <= lines[1]);
  let chosen = new Map<number, string>();
  let excerpts: Excerpt[] = [];
  for (const { firstLine, lines } of wanted) {
    const added = lines
      .map((text, at) => [firstLine + at, text] as const)
      .filter(([line]) => !chosen.has(line) && !isHeld(line));
    if (added.length === 0 || tokensOf(excerpts) + sum(added, ([, text]) => count(text)) > room) continue;
    const more = new Map([...chosen, ...added]);
    const tried = passagesOf(file, more, count);
    if (tokensOf(tried) <= room) [chosen, excerpts] = [more, tried];
  }
  return excerpts;
}

function passagesOf(file: DataFile, lines: Map<number, string>, count: Count): Excerpt[] {
  const firsts = [...lines.keys()].filter((line) => !lines.has(line - 1)).sort((a, b) => a - b);
  return firsts.map((first) => {
    let body = '';
    let last = first - 1;
    while (lines.has(last + 1)) body += `${lines.get(++last)}\n`;
    const text = framed(`File ${showName(file.path)}:${first}${last > first ? `-${last}` : ''}`, body);
    return { ...originOf(file), form: 'passage', lines: [first, last], text, tokens: count(text) };
  });
}

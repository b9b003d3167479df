import type { Pack, PackQuery, ReadOptions } from '../core/ports';
import { textLength } from '../core/retrieval/file-index';
import { buildCorpus } from '../core/retrieval/search-corpus';
import type { Count } from '../core/retrieval/text';
import { attachmentOf } from '../core/transcript/attachment-names';
import type { Attachment, Excerpt, Skipped, Source } from '../core/types';
import { formatCount, LeewayError, phrase, sum, tokensOf } from '../core/util';
import { maskSecrets } from '../files/mask';
import { createPause, type Pause } from '../files/pause';
import type { FileServices } from '../files/services';
import { SnapshotReader, type Snapshot } from '../files/snapshot';
import { selectFocus, selectWhole, withoutRepeats } from './selection';

/** The reader of a pack has no tools to look further with, so it is told to ask. */
const FOCUS_HEADING =
  '[These parts of the files were chosen; the rest was left out. If the answer depends on something that you cannot see, say what.]\n';
/** With less room than this beside the question, nothing useful can be quoted. */
const LEAST_ROOM = 100;

interface Packing {
  count: Count;
  pause: Pause;
  /** What the text becomes on its way out. The budget and the count are of the result. */
  asWritten?: (text: string) => string;
}

/** For a process that packs once. It counts only the files that it considers sending, which halves the work. */
export async function packSources(
  sources: Source[],
  options: ReadOptions,
  query: PackQuery,
  services: FileServices,
  asWritten: Packing['asWritten'],
): Promise<Pack> {
  const pause = createPause();
  const attachments: Attachment[] = [];
  const snapshots: Snapshot[] = [];
  for (const source of sources) {
    const attachment = attachmentOf(source, attachments);
    attachments.push(attachment);
    snapshots.push(await new SnapshotReader(services, { counts: false }).take(attachment, options, pause));
  }
  return packSnapshots(attachments, snapshots, query, { count: services.count, pause, asWritten });
}

/** The attachments whole if they fit the budget, and else the Focus for the question. */
export async function packSnapshots(
  attachments: Attachment[],
  snapshots: Snapshot[],
  query: PackQuery,
  packing: Packing,
): Promise<Pack> {
  const { count, pause, asWritten = (text) => text } = packing;
  const leftOut: Skipped[] = [];
  const packable = withoutRepeats(
    smallestFirst(snapshots.flatMap((snapshot, at) => textOf(snapshot, attachments[at]!, leftOut))),
  );
  const total = sum(packable, ({ files, streamed }) => files.length + streamed.length);
  if (total === 0) {
    const reasons = leftOut.map(({ path, reason }) => phrase('{0}: {1}.', path, reason));
    throw new LeewayError([phrase('No text file is left to pack.'), ...reasons]);
  }
  const question = await maskSecrets(query.question.trim(), 'question', pause);
  const ending = question.text && `\n${question.text}\n`;
  const focused = new Set(attachments.filter(({ mode }) => mode === 'focus').map(({ id }) => id));

  for (let room = query.budget - count(ending); ;) {
    const { excerpts, mode } = await select(
      packable,
      focused,
      { ...query, question: question.text },
      room,
      packing,
    );
    const body = excerpts.map(({ text }) => text).join('');
    const text = asWritten((mode === 'whole' ? '' : FOCUS_HEADING) + body + ending);
    const tokens = count(text);
    room -= Math.max(0, tokens - query.budget);
    if (tokens > query.budget) continue;
    const quoted = new Set(
      excerpts.filter(({ form }) => form === 'whole' || form === 'passage').map(({ path }) => path),
    );
    return {
      text,
      tokens,
      mode,
      files: { quoted: quoted.size, total },
      leftOut,
      skippedCount: sum(packable, ({ scan }) => scan.skippedCount),
      masked: packable.flatMap(({ scan }) => scan.masked).filter(({ path }) => quoted.has(path)),
      isQuestionMasked: question.count > 0,
    };
  }
}

/** A pack is text, and is pasted where nobody asks before a secret is sent. */
function textOf(snapshot: Snapshot, { label }: Attachment, leftOut: Skipped[]): Snapshot[] {
  if (snapshot.scan.looksSecret) {
    leftOut.push({ path: label, reason: phrase('it may hold secrets') });
    return [];
  }
  const { files, media, mediaTexts } = snapshot;
  for (const { path } of mediaTexts.length > 0 ? [] : media)
    leftOut.push({ path, reason: phrase('an image or a PDF of pictures is not text') });
  return [{ ...snapshot, files: [...files, ...mediaTexts], media: [], mediaTexts: [] }];
}

function smallestFirst(snapshots: Snapshot[]): Snapshot[] {
  const sizeOf = ({ files, streamed }: Snapshot) =>
    sum(files, ({ index }) => textLength(index)) + sum(streamed, ({ length }) => length);
  return snapshots.toSorted((a, b) => sizeOf(a) - sizeOf(b));
}

async function select(
  snapshots: Snapshot[],
  focused: Set<string>,
  { question, budget, focusTokens }: PackQuery,
  room: number,
  { count, pause }: Packing,
): Promise<{ excerpts: Excerpt[]; mode: Pack['mode'] }> {
  const wanted = snapshots.filter(({ attachment }) => !focused.has(attachment));
  const wholeOf = (some: Snapshot[]) => some.flatMap((snapshot) => selectWhole(snapshot, [], count));
  if (fittingWhole(wanted, room).length === snapshots.length)
    return { excerpts: wholeOf(snapshots), mode: 'whole' };

  const whole = fittingWhole(wanted, room - Math.min(room / 2, focusTokens));
  const excerpts = wholeOf(whole);
  const left = room - tokensOf(excerpts) - count(FOCUS_HEADING);
  if (left < LEAST_ROOM) {
    throw new LeewayError(
      question
        ? phrase(
            'A budget of {0} tokens leaves no room for the files beside the question.',
            formatCount(budget),
          )
        : phrase('A budget of {0} tokens leaves no room for the files.', formatCount(budget)),
    );
  }
  const rest = snapshots.filter((snapshot) => !whole.includes(snapshot));
  const corpusOf = (ranked: Snapshot[]) => buildCorpus(ranked.map(({ files }) => files));
  const query = { question, room: Math.min(left, focusTokens), held: [], mediaBytes: 0 };
  const chosen = await selectFocus(corpusOf, rest, query, count, pause);
  return {
    excerpts: [...excerpts, ...chosen],
    mode: chosen.some(({ unmatched }) => unmatched) ? 'unmatched' : 'focus',
  };
}

/** The first snapshots that fit together. Counting stops at the room, so a large folder costs no more than a small one. */
function fittingWhole(snapshots: Snapshot[], room: number): Snapshot[] {
  let left = room;
  const end = snapshots.findIndex(
    ({ files, streamed, notes }) =>
      streamed.length > 0 ||
      (left -= notes?.tokens ?? 0) < 0 ||
      files.some(({ counts }) => (left -= counts.wholeTokens) < 0),
  );
  return end < 0 ? snapshots : snapshots.slice(0, end);
}

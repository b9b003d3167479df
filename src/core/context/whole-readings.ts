import type { FileStore } from '../ports';
import { locationOf, overlaps } from '../transcript/attachment-names';
import { withoutFiles } from '../transcript/history';
import { unstored } from '../transcript/transcript';
import type { Attachment, Excerpt, Reading, SentExcerpt } from '../types';
import { MASK_VERSION, sum, tokensOf } from '../util';
import { readingTokens } from './carried-readings';
import type { ContextState } from './context-state';

/** When the cached prefix is lost anyway, a file's copies are joined if its changes exceed this share of it. */
const WORTH_JOINING = 0.1;

export function newReading(
  { question }: ContextState,
  fields: Omit<Reading, 'kind' | 'question' | keyof ReturnType<typeof unstored>>,
): Reading {
  return { kind: 'reading', ...unstored(), question: question.id, maskVersion: MASK_VERSION, ...fields };
}

export function withoutText(excerpts: Excerpt[]): SentExcerpt[] {
  return excerpts.map(({ text: _text, media: _media, ...rest }) => rest);
}

/**
 * Reads what the model lacks of each whole attachment. A file's changes go after its old copy, which keeps the
 * request's prefix, for as long as there is room for both. An estimate does not read what has never been sent.
 */
export async function readWhole(
  state: ContextState,
  files: FileStore,
  { estimates = false, losesPrefix = false },
): Promise<{ readings: Reading[]; made: Reading[]; unread: number }> {
  const wholes = state.attached.filter(({ mode }) => mode === 'whole');
  let { readings } = state;
  let spare = state.room.usable - state.stable;
  let unread = 0;
  const made: Reading[] = [];
  for (const { attachment, scan } of wholes) {
    const chain = state.history.whole.get(attachment.id) ?? [];
    const others = wholes.map((other) => other.attachment).filter((other) => overlaps(other, attachment));
    if (estimates && chain.length === 0 && others.length === 0) {
      unread += scan.wholeTokens;
      continue;
    }

    const sent = chain.flatMap(({ excerpts }) => excerpts);
    const elsewhere = locationsIn(readings, others);
    for (const { path } of sent) elsewhere.delete(locationOf(attachment, path));
    const read = async (held: Excerpt[]) =>
      (await files.whole(attachment, withoutText(held))).filter(
        ({ path }) => !elsewhere.has(locationOf(attachment, path)),
      );
    let excerpts = await read(sent);
    const expected = Math.max(0, scan.wholeTokens - tokensOf(sent));
    const lacksRoom = tokensOf(excerpts) - expected > spare;
    const outdated = outdatedFiles([...sent, ...excerpts]);
    const wasted = sum(outdated, ({ waste }) => waste);
    const replaced = outdated.filter(
      ({ waste, size, goesOnce }) =>
        lacksRoom || goesOnce || wasted > scan.wholeTokens || (losesPrefix && waste > size * WORTH_JOINING),
    );
    const replaces = replaced.map(({ path }) => path);
    if (replaces.length > 0) {
      const paths = new Set(replaces);
      const removals = lacksRoom
        ? []
        : excerpts.filter(({ form, path }) => form === 'removed' && paths.has(path));
      const rest = withoutFiles(chain, replaces);
      excerpts = [...removals, ...(await read(rest.flatMap((reading) => reading.excerpts)))];
      spare += tokensOf(sent) - readingTokens(rest);
      readings = [...readings.filter((reading) => !chain.includes(reading)), ...rest];
    }
    spare -= tokensOf(excerpts) - expected;
    if (excerpts.length === 0 && replaces.length === 0) continue;
    const fields = { attachments: [attachment.id], fresh: chain.length === 0, excerpts };
    const reading = newReading(state, { mode: 'whole', ...fields, ...(replaces.length > 0 && { replaces }) });
    made.push(reading);
    readings = [...readings, reading];
  }
  return { readings, made, unread };
}

/** The files that are gone or were sent more than once, with the tokens that one present copy would save. */
function outdatedFiles(excerpts: Excerpt[]) {
  const files = new Map<string, { path: string; size: number; waste: number; goesOnce: boolean }>();
  for (const { path, form, tokens, media, blockEdits } of excerpts) {
    const file = files.get(path) ?? { path, size: 0, waste: 0, goesOnce: false };
    const total = file.size + file.waste + tokens;
    const size = form === 'removed' ? 0 : blockEdits ? file.size : tokens;
    // Old media is large, old notes may name a file that has been hidden since, and a file that is gone may have
    // been moved to where it is ignored. So none of them stays.
    const isGone = form === 'removed' && file.size > 0;
    files.set(path, {
      path,
      size,
      waste: total - size,
      goesOnce: file.goesOnce || media !== undefined || form === 'map' || isGone,
    });
  }
  return [...files.values()].filter(({ waste }) => waste > 0);
}

/** Where on disk the files are that these attachments have in the readings, so that no other sends them again. */
export function locationsIn(
  readings: readonly Reading[],
  attachments: Attachment[],
): Set<string | undefined> {
  const locations = new Set<string | undefined>();
  for (const attachment of attachments) {
    for (const { excerpts } of readings.filter((reading) => reading.attachments.includes(attachment.id))) {
      for (const { path, form } of excerpts) {
        if (form === 'removed') locations.delete(locationOf(attachment, path));
        else if (form !== 'map') locations.add(locationOf(attachment, path));
      }
    }
  }
  locations.delete(undefined);
  return locations;
}

import { showName } from '../retrieval/excerpts';
import type { History } from '../transcript/history';
import { labelOf } from '../transcript/title';
import type { Reading } from '../types';
import { sum, tokensOf } from '../util';
import type { LayoutInput } from './layout';
import { isPaste } from './plan-input';
import { wholeTokens, type ContextAttachment } from './read-modes';

/** Kept free for the note that names the attachments which can no longer be read. */
const NOTE_TOKENS = 250;

type Choices = LayoutInput & { attached: ContextAttachment[] };

/**
 * Stored text that cannot be read again: what was sent of attachments that are gone, and what Read everything found.
 * It goes on being sent while there is room, until a compression covers its question (the position `through`).
 */
export function carriedReadings(choices: Choices, through: number): Reading[] {
  const { history, scans, room, requiredTokens, attached, question, findings } = choices;
  const { whole, focus, marks, positions } = history;
  const isGone = (id: string) => !scans.has(id) && !isPaste({ id });
  const chains = [
    ...[...whole].flatMap(([id, chain]) => (isGone(id) ? [chain] : [])),
    ...(focus[0]?.attachments.every(isGone) ? [focus] : []),
    ...[...history.findings.values()]
      .filter(
        (found) => marks.get(found.question) !== 'leftOut' && !(findings && found.question === question.id),
      )
      .map((found) => [found])
      .reverse(),
  ];
  let left = room.usable - requiredTokens - wholeTokens(attached) - NOTE_TOKENS;
  return chains.flatMap((chain) => {
    const marked = chain[0]?.attachments.map((id) => marks.get(id)) ?? [];
    const staying = chain.filter(
      ({ mode, question: id }) =>
        (mode === 'whole' && marked.includes('pinned')) ||
        positions.indexOf(id) > through ||
        id === question.id,
    );
    if (marked.includes('leftOut') || readingTokens(staying) > left) return [];
    left -= readingTokens(staying);
    return staying;
  });
}

/** Tells the model which of the text above is not as the files now are. */
export function outdatedNote(carried: Reading[], { attachments, detached }: History): string | undefined {
  const names = new Map<string, string>();
  for (const { excerpts } of carried.filter(({ mode }) => mode !== 'findings')) {
    for (const { attachment, path } of excerpts)
      names.set(
        attachment,
        (attachments.get(attachment)?.attachment ?? detached.get(attachment))?.label ?? path,
      );
  }
  if (names.size === 0) return undefined;
  const list = labelOf([...names.values()].map(showName).join(', '));
  return `[Not read again (deleted, moved, unreadable or from an imported chat), so what is shown of it above may be out of date: ${list}]\n`;
}

export function readingTokens(readings: readonly Reading[]): number {
  return sum(readings, ({ excerpts }) => tokensOf(excerpts));
}

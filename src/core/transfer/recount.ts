import type { WorkerPort } from '../ports';
import type { Entry, Part } from '../types';
import { forEachWithPauses } from '../util/yield';

interface Counted {
  holder: { tokens: number };
  parts: Part[];
}

/**
 * Replaces, in place, every token count that an imported file claims. A false one would send a request that
 * cannot fit, or one whose cost should have been confirmed.
 */
export async function recount(entries: Entry[], worker: WorkerPort): Promise<void> {
  const counted: Counted[] = [];
  await forEachWithPauses(entries, (entry) => {
    for (const item of countedIn(entry)) counted.push(item);
  });
  const counts = await worker.countParts(counted.map(({ parts }) => parts));
  for (const [index, { holder }] of counted.entries()) holder.tokens = counts[index]!;
}

function ofText(holder: { text: string; tokens: number }): Counted {
  return { holder, parts: [{ text: holder.text }] };
}

function countedIn(entry: Entry): Counted[] {
  switch (entry.kind) {
    case 'message':
      return [{ holder: entry, parts: entry.parts }];
    case 'reading':
      return entry.excerpts.map((holder) =>
        holder.media
          ? { holder, parts: [{ text: holder.text }, { inlineData: holder.media }] }
          : ofText(holder),
      );
    case 'checkpoint':
      return [entry.selection.summary, entry.selection.summary?.userText].flatMap((text) =>
        text ? ofText(text) : [],
      );
    case 'revision':
      return [entry.summary, entry.summary.userText].flatMap((text) => (text ? ofText(text) : []));
    case 'digest':
      return [ofText(entry)];
    default:
      return [];
  }
}

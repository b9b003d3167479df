import { hashOf } from '../hash';
import type { Attachment, Source } from './attachment';

/** A name for the model and the chips: on one line, and with no slash, since paths begin with it. */
function nameOf(source: Source): string {
  const name = source.kind === 'path' ? (source.path.split(/[\\/]/).findLast(Boolean) ?? '') : source.name;
  return name.replace(/[\p{Cc}\\/]+/gu, ' ').trim() || 'attachment';
}

/** Gives a source its id, and a label that none of the other attachments has. */
export function attachmentOf(source: Source, others: readonly Attachment[]): Attachment {
  const id = hashOf(
    JSON.stringify(source.kind === 'path' ? source.path.replace(/(?<=.)[\\/]$/, '') : source),
  );
  const known = others.find((other) => other.id === id);
  if (known) return { id, label: known.label, source };
  const taken = new Set(others.map(({ label }) => label));
  const name = nameOf(source);
  let label = name;
  for (let number = 2; taken.has(label); number++) label = `${name} (${number})`;
  return { id, label, source };
}

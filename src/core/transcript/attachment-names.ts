import type { Attachment, Source } from '../types';
import { hashOf } from '../util/hash';

/** A name for the model and the chips, on one line. */
function nameOf(source: Source): string {
  const name =
    source.kind === 'path' ? (source.name ?? source.path.split(/[\\/]/).findLast(Boolean)) : source.name;
  const steps = (name ?? '').split('/').map((step) => step.replace(/[\p{Cc}\\]+/gu, ' ').trim());
  return steps.filter((step) => step !== '' && step !== '.').join('/') || 'attachment';
}

type Labelled = Pick<Attachment, 'label' | 'source'>;

/** Whether a file that is attached by itself is also in a folder, where the model sees it under the same path. */
export function liesIn(file: Labelled, folder: Labelled): boolean {
  if (file.source.kind !== 'path' || folder.source.kind !== 'path' || !isBelow(file, folder)) return false;
  const [inner, outer] = [file.source.path, folder.source.path].map((path) => path.replaceAll('\\', '/'));
  return inner === outer?.replace(/\/$/, '') + file.label.slice(folder.label.length);
}

function isBelow(inner: Labelled, outer: Labelled): boolean {
  return inner.label.startsWith(`${outer.label}/`);
}

/** Whether two different files could be shown under one path. A selection's lines set its label apart. */
function clash(a: Labelled, b: Labelled): boolean {
  const shadows = (inner: Labelled, outer: Labelled) =>
    isBelow(inner, outer) &&
    !liesIn(inner, outer) &&
    !(inner.source.kind === 'text' && inner.source.firstLine);
  return a.label === b.label || shadows(a, b) || shadows(b, a);
}

/** Gives a source its id, and a label that none of the other attachments has. */
export function attachmentOf(source: Source, others: readonly Attachment[]): Attachment {
  const id = hashOf(
    JSON.stringify(source.kind === 'path' ? source.path.replace(/(?<=.)[\\/]$/, '') : source),
  );
  const known = others.find((other) => other.id === id);
  if (known) {
    // Naming it again is no decision to send the parts that were unticked, or to read it in another encoding.
    const { leftOut, encoding } = known.source.kind === 'path' ? known.source : {};
    return {
      id,
      label: known.label,
      source: { ...(leftOut && { leftOut }), ...(encoding && { encoding }), ...source },
    };
  }
  const name = nameOf(source);
  let label = name;
  for (let number = 2; others.some((other) => clash({ label, source }, other)); number++)
    label = name.replace(/\/|$/, ` (${number})$&`);
  return { id, label, source };
}

function pathOf({ source }: Labelled): string | undefined {
  return source.kind === 'path' ? source.path.replaceAll('\\', '/').replace(/\/$/, '') : undefined;
}

/** Where a file is on disk, from the path that the model is shown. */
export function locationOf(attachment: Labelled, shown: string): string | undefined {
  const path = pathOf(attachment);
  return path === undefined || !shown.startsWith(attachment.label)
    ? undefined
    : path + shown.slice(attachment.label.length);
}

/** Whether one of two attachments lies in the other or, after a rename, is at its path. */
export function overlaps(a: Attachment, b: Attachment): boolean {
  const [first, second] = [pathOf(a), pathOf(b)];
  if (first === undefined || second === undefined || a.id === b.id) return false;
  return `${first}/`.startsWith(`${second}/`) || second.startsWith(`${first}/`);
}

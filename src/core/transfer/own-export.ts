import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { Attachment, Entry, Message } from '../types';
import { entryParser } from '../types/entries';
import { LeewayError, phrase } from '../util';
import { check, refuse, type Changes, type JsonObject } from './checks';
import { EXPORT_FORMAT } from './format';

/**
 * Reads a JSON export. The file is untrusted, so its text is kept, but not its permissions, buttons or file locations.
 */
export function readExport(file: JsonObject, changes: Changes): Entry[] {
  if (check(z.int().positive(), file.version, 'version') > EXPORT_FORMAT.version) {
    throw new LeewayError(
      l10n.t('A newer version of Leeway exported this chat. Update Leeway to import it.'),
    );
  }
  const given = check(z.array(z.unknown()), file.entries, 'entries');
  const entries = given.map((entry, index) => check(entryParser, entry, `entries[${index}]`));
  checkTree(entries);
  return entries.flatMap((entry, index) => withoutPermissions(entry, `entries[${index}]`, changes));
}

/** A parent that comes no earlier than its child could close a loop. A missing one is only a damaged log. */
function checkTree(entries: Entry[]): void {
  const positions = new Map<string | null, number>();
  for (const [index, { id }] of entries.entries()) {
    if (positions.has(id)) refuse(`entries[${index}].id`, l10n.t('An earlier entry has the same id.'));
    positions.set(id, index);
  }
  for (const [index, entry] of entries.entries()) {
    if ('parent' in entry && (positions.get(entry.parent) ?? -1) >= index) {
      refuse(`entries[${index}].parent`, l10n.t('An entry must come after its parent.'));
    }
  }
}

function withoutPermissions(entry: Entry, place: string, changes: Changes): Entry[] {
  switch (entry.kind) {
    case 'consent':
      changes.note(phrase('"Don\'t ask again" is not carried over'), place);
      return [];
    case 'notice': {
      // A button could open any address, and a cause would silence a later warning of the same cause.
      const { cause, notice, ...rest } = entry;
      const { actions, ...words } = notice;
      return [{ ...rest, notice: words }];
    }
    case 'proposal':
      // A location could be another file than the path that the user is shown.
      return [{ ...entry, files: entry.files.map(({ location, ...file }) => file) }];
    case 'reading': {
      // It may have been sent unmasked, and that permission is not imported.
      const { maskVersion, ...reading } = entry;
      return [reading];
    }
    case 'message': {
      const { allowSecrets, maskVersion, ...message } = entry;
      return [withoutFiles(message, changes)];
    }
    default:
      return [entry];
  }
}

function withoutFiles(message: Message, changes: Changes): Message {
  if (!message.attachments) return message;
  const taken = message.attachments.flatMap(({ id, label, source }) =>
    source.kind === 'path'
      ? { id, label, path: source.path, ...(source.leftOut && { leftOut: source.leftOut }) }
      : [],
  );
  const attachments = message.attachments.flatMap((attachment) => detach(attachment, changes));
  return {
    ...message,
    attachments,
    ...(taken.length > 0 && { detached: [...(message.detached ?? []), ...taken] }),
  };
}

/** Removes an attachment's references to local files, and its permission to send secrets. */
function detach({ allowSecret, origins, source, ...rest }: Attachment, changes: Changes): Attachment[] {
  if (source.kind === 'path') {
    changes.detached.add(source.path);
    return [];
  }
  if (source.kind === 'bytes') return [{ ...rest, source }];
  const { path, quotes, ...text } = source;
  return [{ ...rest, source: text }];
}

import type { Originals } from '../ports';
import { isQuestion, type History } from '../transcript/history';
import type { JobResult, Excerpt, Message, Reading } from '../types';
import { filesOf, type Hidden } from './hidden';
import type { Masking } from './masking';
import { textsIn } from './part-texts';

/** Sorts a chat's texts by what the model's own words may repeat of them. `readings` are those still in use. */
export function originalsOf(
  history: History,
  readings: Reading[],
  jobResults: Iterable<JobResult>,
  hidden: Hidden,
  withdrawn: ReadonlyMap<Message, Message>,
  masking: Masking,
): Originals {
  const secrets = [...history.messages, ...readings].flatMap((item) => masking.secretsIn(item));
  const originals: Originals = { hidden: secrets, setAside: [], sent: [] };
  const add = (kind: keyof Originals | undefined, texts: string[]) => kind && originals[kind].push(...texts);

  function kindOfMessage(message: Message): keyof Originals | undefined {
    const isOut = hidden.leftOut.has(message.id);
    // A reply is left out for being wrong, and the better one after it may well share its lines.
    if (message.role === 'model') return isOut ? 'setAside' : undefined;
    if (isOut || withdrawn.has(message)) return 'hidden';
    return isQuestion(message) ? 'sent' : undefined;
  }

  function kindOfExcerpt(excerpt: Excerpt, reading: Reading): keyof Originals | undefined {
    if (reading.mode === 'findings') {
      if (!hidden.touches(reading)) return undefined;
      return filesOf(reading).some((file) => hidden.byRule(file)) ? 'hidden' : 'setAside';
    }
    if (!hidden.has(excerpt)) return 'sent';
    // Files are left out to save room, and the code that replies made of them must stay usable.
    const { source, allowSecret } = history.attachments.get(excerpt.attachment)?.attachment ?? {};
    return source?.kind === 'path' && !allowSecret && !hidden.byRule(excerpt) ? 'setAside' : 'hidden';
  }

  for (const message of history.messages)
    add(kindOfMessage(message), textsIn(masking.resultOf(message).parts));
  for (const reading of readings) {
    for (const excerpt of masking.resultOf(reading).excerpts)
      if (kindOfExcerpt(excerpt, reading) === 'sent') add('sent', [excerpt.text]);
  }
  for (const reading of history.readings.filter((each) => hidden.touches(each))) {
    for (const excerpt of reading.excerpts) {
      const kind = kindOfExcerpt(excerpt, reading);
      if (kind !== 'sent') add(kind, [excerpt.text]);
    }
  }
  // All that the model kept of a part of Read everything is what it found there.
  const labels = new Map(Array.from(history.attachments, ([id, { attachment }]) => [attachment.label, id]));
  for (const { files = [], text } of jobResults) {
    const shown = files.map((path) => ({ path, attachment: labels.get(path) ?? '' }));
    if (shown.some((file) => hidden.has(file)))
      add(shown.some((file) => hidden.byRule(file)) ? 'hidden' : 'setAside', [text]);
  }
  return originals;
}

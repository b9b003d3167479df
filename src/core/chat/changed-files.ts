import type { CountedText } from '../context/plan-input';
import type { TokenCounter } from '../context/token-counter';
import type { FileStore } from '../ports';
import { showName } from '../retrieval/excerpts';
import type { History } from '../transcript/history';
import type { Attachment } from '../types';

const MOST_NAMED = 20;

/**
 * Tool results and findings are never rewritten, so this names for the model the attached files that have changed
 * since they quoted them. `scanned` are the attachments that can be read.
 */
export async function changedFilesNote(
  { messages, findings, checkpoints, positions }: History,
  scanned: Attachment[],
  files: FileStore,
  counter: TokenCounter,
): Promise<CountedText | undefined> {
  const { through, kept = [] } = checkpoints.at(-1)?.selection ?? {};
  const isSent = (id: string) =>
    positions.indexOf(id) > positions.indexOf(through) || kept.some((step) => step.id === id);
  const quoted = [
    ...messages.flatMap(({ sources }, at) =>
      sources?.passages && isSent(messages[at - 1]!.id) ? sources.passages : [],
    ),
    ...[...findings.values()].flatMap(({ sources }) => sources?.files ?? []),
  ].flatMap(({ attachment, path, hash }) => (hash ? { attachment, path, hash } : []));
  const changed = quoted.length > 0 ? await files.changedAmong(scanned, quoted) : [];
  if (changed.length === 0) return undefined;
  const more = changed.length > MOST_NAMED ? `, and ${changed.length - MOST_NAMED} more` : '';
  const names = changed.slice(-MOST_NAMED).map(showName).join(', ') + more;
  const text = `[Changed or deleted since a tool result or finding above quoted it, which may now be out of date: ${names}]\n`;
  return { text, tokens: await counter.count(text) };
}

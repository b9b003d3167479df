import type { Entry, Part } from '../../core/common';
import type { StepDetails } from '../../protocol/chat';

/** An imported chat may hold results of any size. */
const SHOWN_CHARACTERS = 100_000;

function partsOf(entry: Entry | undefined): Part[] {
  return entry?.kind === 'message' ? entry.parts : [];
}

function clipped(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

function describeArgument([name, value]: [string, unknown]): string {
  return `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`;
}

/** One call of a tool step and its result, word for word. `id` is that of the step's item. */
export function stepDetails(entries: readonly Entry[], id: string, index: number): StepDetails {
  const messages = entries.filter(({ kind }) => kind === 'message');
  const at = messages.findIndex((message) => `${message.id}:tools` === id);
  const call = partsOf(messages[at]).flatMap(({ functionCall }) => functionCall ?? [])[index];
  const result = partsOf(at < 0 ? undefined : messages[at + 1]).flatMap(
    ({ functionResponse }) => functionResponse ?? [],
  )[index];
  const text = result?.response.output ?? result?.response.error;
  return {
    call: call
      ? clipped([call.name, ...Object.entries(call.args ?? {}).map(describeArgument)].join(' · '))
      : '',
    result: clipped(typeof text === 'string' ? text : JSON.stringify(result?.response ?? {}, null, 2)),
  };
}

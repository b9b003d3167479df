import type { Part } from '../types';

/** Every text that parts would send: what is said, and the strings in a tool's arguments and results. */
export function textsIn(parts: Part[]): string[] {
  if (parts.length === 1 && parts[0]!.text !== undefined && !parts[0]!.thought) return [parts[0]!.text];
  const texts: string[] = [];
  mapTexts(parts, (text) => (texts.push(text), text));
  return texts;
}

/** The parts with these in place of `textsIn`. Signatures go, as they vouch for the text that was there. */
export function withTexts(parts: Part[], texts: string[]): Part[] {
  let next = 0;
  return mapTexts(parts, () => texts[next++]!);
}

function mapTexts(parts: Part[], change: (text: string) => string): Part[] {
  const within = <T>(value: T): T => {
    if (typeof value === 'string') return change(value) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(within) as T;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, within(item)])) as T;
  };
  return parts.flatMap(
    ({ thought, text, note, functionCall: call, functionResponse: result, inlineData }): Part[] => {
      if (call) return [{ functionCall: { ...call, args: within(call.args ?? {}) } }];
      if (result) return [{ functionResponse: { ...result, response: within(result.response) } }];
      if (inlineData) return [{ inlineData }];
      return thought || text === undefined ? [] : [{ text: change(text), ...(note && { note }) }];
    },
  );
}

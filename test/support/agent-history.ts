import { PLACEHOLDER } from '../gemini-server/signatures';

/** Builders of the `contents` that an agent sends. */

export const user = (text: string) => ({ role: 'user', parts: [{ text }] });
export const model = (text: string) => ({ role: 'model', parts: [{ text }] });

/** Source text of about `tokens` tokens, in which each line names the file and its own number. */
export function fileOf(name: string, tokens: number): string {
  const line = (index: number) => `export const ${name}_${index} = compute("${name}", ${index});\n`;
  let text = '';
  for (let index = 1; text.length < tokens * 2; index++) text += line(index);
  return text;
}

/** A signed call to `read_file` for each output, and the turn that answers them. */
export function step(name: string, ...outputs: string[]) {
  const calls = outputs.map((_, index) => ({ id: `${name}-${index}`, name: 'read_file' }));
  return [
    {
      role: 'model',
      parts: calls.map((call, index) => ({
        functionCall: { ...call, args: { path: call.id } },
        ...(index === 0 && { thoughtSignature: PLACEHOLDER }),
      })),
    },
    {
      role: 'user',
      parts: calls.map((call, index) => ({
        functionResponse: { ...call, response: { output: outputs[index] } },
      })),
    },
  ];
}

export function steps(count: number, tokens: number, from = 0) {
  return Array.from({ length: count }, (_, index) =>
    step(`file${from + index}`, fileOf(`file${from + index}`, tokens)),
  ).flat();
}

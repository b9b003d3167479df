import { startGeminiServer } from '../../test/gemini-server';

export type Server = Awaited<ReturnType<typeof startServer>>;

/** A model whose window even the small chat overflows. The proxy learns of that window from one rejection. */
export const NARROW_MODEL = 'gemini-3.7-flash';
export const GREP_QUESTION = 'Find every check of an error.';
export const ANSWER = 'That is all there is to it.';

export function startServer() {
  const calls = [{ name: 'grep', args: { pattern: 'err(or)? != \\w+|Err\\(' } }];
  return startGeminiServer({
    window: { [NARROW_MODEL]: 16_000 },
    reply({ system, question }) {
      if (system.startsWith('You summarise')) return undefined;
      return question.endsWith(GREP_QUESTION) ? { text: '', calls } : ANSWER;
    },
  });
}

/** From the request that the server answered with a call, to the one that brought its result. */
export function lastToolStepMs({ requests }: Server): number {
  const [called, answered] = requests.slice(-2);
  if (!JSON.stringify(answered.body.contents.at(-1)).includes('functionResponse'))
    throw new Error('No tool ran.');
  return answered.at - called.at;
}

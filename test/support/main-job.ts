import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ServerOptions } from '../gemini-server';

const WINDOW = 20_000;

/** The job that Leeway exists for: a folder of six windows, a question, a tool step and a streamed answer. */
export const MAIN_JOB = {
  question: 'How long is a refund possible?',
  answer: 'Refunds are possible for 45 days.',

  writeFolder(folder: string): void {
    mkdirSync(folder, { recursive: true });
    for (let file = 0; file < 60; file++) {
      const lines = Array.from(
        { length: 150 },
        (_, line) => `export const rate${file}x${line} = ${line * file};\n`,
      );
      writeFileSync(join(folder, `rates${file}.ts`), lines.join(''));
    }
    writeFileSync(join(folder, 'refund.ts'), '// A refund is possible for GRACE_DAYS in policy.ts.\n');
    writeFileSync(join(folder, 'policy.ts'), 'export const GRACE_DAYS = 45;\n');
  },

  /** The answer is made from the tool's result, so it is right only if the step worked. */
  server: {
    window: WINDOW,
    versions: ['v1beta'],
    reply({ body, question }) {
      if (!body.contents.at(-1)!.parts.some((part) => part.functionResponse))
        return { thinkingTokens: 300, calls: [{ name: 'read', args: { path: 'shop/policy.ts' } }] };
      return { text: ['Refunds are ', 'possible for ', `${/GRACE_DAYS = (\d+)/.exec(question)?.[1]} days.`] };
    },
  } satisfies ServerOptions,
};

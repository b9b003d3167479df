import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { IndexCache } from '../files/index-cache';
import { MediaCounter } from '../files/media';
import type { FileServices, HelperFor, StartHelper } from '../files/services';
import { loadTokenizer, type Tokenizer } from '../tokenizer';
import { startCountingHelper } from './counting-helper';
import { Thread } from './thread';

/** The services of a built Leeway. The index is cached only if there is a `home` to keep it in. */
export function createServices(distDir: string, home?: string): FileServices {
  const vocabularyPath = join(distDir, 'vocabulary.bin');
  // A helper thread that only indexes never needs the vocabulary.
  let tokenizer: Tokenizer | undefined;
  const count = (text: string) => (tokenizer ??= loadTokenizer(vocabularyPath)).count(text);
  const startHelper: StartHelper = (kind) => {
    if (kind === 'count') return startCountingHelper(distDir, vocabularyPath) as HelperFor<typeof kind>;
    const thread = new Thread({ distDir });
    return { run: (jobs) => thread.call(kind, [jobs]) as Promise<never[]>, stop: () => thread.stop() };
  };
  return {
    count,
    media: new MediaCounter(count),
    startHelper: availableParallelism() > 1 ? startHelper : undefined,
    cache:
      home === undefined
        ? undefined
        : new IndexCache(join(home, 'cache', 'index'), join(distDir, 'worker.js')),
  };
}

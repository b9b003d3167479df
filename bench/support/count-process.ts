// Loads one counter in a fresh process and measures it: count-process ENGINE VOCABULARY MESSAGES.
import { readFileSync } from 'node:fs';
import { loadTokenizer } from '../../src/tokenizer';

export interface Messages {
  warmUp: string[];
  timed: string[];
}

export interface Measured {
  loadMs: number;
  countMs: number;
  /** Resident memory after loading and counting, over what the process had before. */
  addedBytes: number;
  counts: number[];
}

type CountAll = (texts: string[]) => Promise<number[]>;

const ENGINES: Record<string, (vocabulary: string) => CountAll> = {
  leeway(vocabulary) {
    const { count } = loadTokenizer(vocabulary);
    return async (texts) => texts.map(count);
  },
  tokenizers(vocabulary) {
    const { Tokenizer } = require('tokenizers') as typeof import('tokenizers');
    const tokenizer = Tokenizer.fromFile(vocabulary);
    return async (texts) => {
      const counts: number[] = [];
      for (const text of texts) {
        counts.push((await tokenizer.encode(text, null, { addSpecialTokens: false })).getLength());
      }
      return counts;
    };
  },
};

/** Processor time on all threads, which other work on the machine disturbs less than it does the clock. */
function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function residentBytes(): number {
  gc?.();
  return process.memoryUsage.rss();
}

async function measure(engine: string, vocabulary: string, messagesPath: string): Promise<Measured> {
  const { warmUp, timed } = JSON.parse(readFileSync(messagesPath, 'utf8')) as Messages;
  const before = residentBytes();
  const loading = cpuMs();
  const countAll = ENGINES[engine](vocabulary);
  const loadMs = cpuMs() - loading;
  await countAll(warmUp);
  const counting = cpuMs();
  const counts = await countAll(timed);
  const countMs = cpuMs() - counting;
  const addedBytes = residentBytes() - before;
  // This keeps the counter from being collected before its memory is read.
  await countAll(['']);
  return { loadMs, countMs, addedBytes, counts };
}

const [engine, vocabulary, messagesPath] = process.argv.slice(2);
void measure(engine, vocabulary, messagesPath).then((measured) => console.log(JSON.stringify(measured)));

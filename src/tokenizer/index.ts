import { readFileSync } from 'node:fs';
import { LeewayError, messageOf, phrase } from '../core/util';
import { createCounter } from './counter';
import { createVocabulary, type Vocabulary } from './vocabulary';

export interface Tokenizer {
  /** Exact for Gemma 3's vocabulary. A lone surrogate counts as U+FFFD, which is how it is sent. */
  count(this: void, text: string): number;
}

export function loadTokenizer(vocabularyPath: string): Tokenizer {
  return { count: createCounter(readVocabulary(vocabularyPath)) };
}

function readVocabulary(path: string): Vocabulary {
  try {
    return createVocabulary(readFileSync(path));
  } catch (error) {
    throw new LeewayError(
      phrase('The vocabulary at {0} cannot be read, so reinstall Leeway. {1}', path, messageOf(error)),
    );
  }
}

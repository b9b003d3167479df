import * as l10n from '@vscode/l10n';
import { readFileSync } from 'node:fs';
import { LeewayError, messageOf } from '../core/util';
import { Counter } from './counter';
import { Vocabulary } from './vocabulary';

export interface Tokenizer {
  /** Exact for Gemma 3's vocabulary. A lone surrogate counts as U+FFFD, which is how it is sent. */
  count(this: void, text: string): number;
}

export function loadTokenizer(vocabularyPath: string): Tokenizer {
  const counter = new Counter(readVocabulary(vocabularyPath));
  return { count: (text) => counter.count(text) };
}

function readVocabulary(path: string): Vocabulary {
  try {
    return new Vocabulary(readFileSync(path));
  } catch (error) {
    throw new LeewayError(
      l10n.t('The vocabulary at {0} cannot be read, so reinstall Leeway. {1}', path, messageOf(error)),
    );
  }
}

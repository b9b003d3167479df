import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadTokenizer } from '../../src/tokenizer';

const root = join(__dirname, '..', '..');

export const vocabularyPath = join(root, 'dist', 'vocabulary.bin');

// Packing is asynchronous, and tests want the tokenizer as they load, so a child process does it.
const packer = pathToFileURL(join(root, 'scripts', 'pack-vocabulary.mjs')).href;
execFileSync(process.execPath, [
  '--eval',
  'import(process.argv[1]).then((packer) => packer.packVocabulary(process.argv[2]))',
  packer,
  vocabularyPath,
]);

export const tokenizer = loadTokenizer(vocabularyPath);

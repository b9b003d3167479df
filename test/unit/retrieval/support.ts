import fc from 'fast-check';
import { hashOf } from '../../../src/core/util/hash';
import { focus } from '../../../src/core/retrieval/focus';
import { buildCorpus } from '../../../src/core/retrieval/search-corpus';
import { analyse } from '../../../src/files/analysis';
import { tokenizer } from '../../support/tokenizer';

export const count = (text) => tokenizer.count(text);

export function fileOf(path, text, more = {}) {
  return { attachment: path.split('/')[0], path, hash: hashOf(text), text, tokens: count(text), ...more };
}

/** Each list of files is one attachment. */
export async function corpusOf(...attachments) {
  const indexed = async (file) => {
    const { analysis } = await analyse({ ...file, counts: false }, count, async () => {});
    return { ...analysis, ...file };
  };
  return buildCorpus(await Promise.all(attachments.map((files) => Promise.all(files.map(indexed)))));
}

export function ask(corpus, question, room, held = [], more = {}) {
  return focus(corpus, { question, room, held, ...more }, count);
}

export function linesOf(length, lineAt) {
  return Array.from({ length }, (_, at) => `${lineAt(at)}\n`).join('');
}

/** Code that is about nothing, and differs from one name to the next. */
export function filler(name, functions = 40) {
  return linesOf(functions, (at) => `def ${name}_step${at}(value):\n    return value + ${at} * offset\n`);
}

/** What stands between an excerpt's fences. */
export function bodyOf(text) {
  const [, fence] = text.split('\n', 2);
  return text.slice(text.indexOf('\n') + fence.length + 2, text.lastIndexOf(fence));
}

const WORDS = ['alpha ', 'parseTree(x)', 'def beta():', '10.0.3.17', '결제 서버', '数据库', '😀', '𠮷'];
const LAYOUT = ['\t', '    ', '\n', '\n', '\n\n', '\r\n', 'x'.repeat(300)];
const HEADINGS = ['```', '\n````\n', '\nFile a/b.ts\n', '\nuser: yes'];

/** Texts with every kind of line end, script, surrogate pair and would-be heading, up to several passages long. */
export const awkwardText = fc
  .tuple(
    fc.array(fc.constantFrom(...WORDS, ...LAYOUT, ...HEADINGS), { maxLength: 40, size: 'max' }),
    fc.integer({ min: 1, max: 12 }),
  )
  .map(([pieces, times]) => pieces.join('').repeat(times));

export const awkwardFiles = fc
  .array(awkwardText, { minLength: 1, maxLength: 5 })
  .map((texts) => texts.map((text, at) => fileOf(`app/d${at % 2}/f${at}.py`, text)));

export const awkwardQuestion = fc.constantFrom('alpha', 'parseTree beta', '결제', 'f1.py:3', 'thanks', '');

export const RUNS = { seed: 11, numRuns: 150 };

export const cutsPair = (text) => /\p{Surrogate}/u.test(text);

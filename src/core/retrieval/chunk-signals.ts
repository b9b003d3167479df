import { normalised } from './bm25';
import type { Candidate } from './candidates';
import { nearbyPairs, type Query, type TermWeights } from './query';
import { scanTerms } from './scanner';
import { signalOf } from './signals';
import { countTerms } from './terms';
import { countNewlines } from './text';

const IMPORT_LINE =
  /^[ \t]*(?:import|from \S+ import|use|using|#include|require|(?:var|const) .{1,80}require|\} from)\b/gm;
const COMMENT_LINE = /^[ \t]*(?:\/\/|\/\*|\*|# )/gm;
/** Comments, examples in doc comments, and indentation. */
const NOT_CODE = /^[ \t]*(?:\/\/|\/\*|\*|# |>>>).*|^[ \t]+/gm;
const BRANCH = /\b(?:if|case|match|switch|elif)\b/g;

/** What the text itself tells of each candidate. `weights` has each word of the query, the rarer the higher. */
export function chunkSignals(chunks: Candidate[], query: Query, weights: TermWeights) {
  const { words, distinctive, phrases } = wordScores(chunks, query, weights);
  const bestName = (scoreOf: (terms: number[]) => number) =>
    signalOf(chunks, ({ names }) =>
      Math.max(0, ...names.map((name) => scoreOf([...countTerms(name).keys()]))),
    );
  const name = normalised(
    bestName((terms) => terms.reduce((total, term) => total + (weights.get(term) ?? 0), 0)),
  );
  const nameShare = bestName(([whole = 0, ...parts]) => {
    if (parts.length > 0 && (query.compounds.has(whole) || weights.has(whole))) return 1;
    const terms = parts.length > 0 ? parts : [whole];
    return terms.filter((term) => weights.has(term)).length / (terms.length + 0.5);
  });
  const members = new Float64Array(chunks.length);
  chunks.forEach(({ parentAt }, at) => {
    if (parentAt >= 0) members[parentAt] = Math.max(members[parentAt]!, words[at]! + name[at]! / 2);
  });
  const bestIn = (groupOf: (chunk: Candidate) => number, values: Float64Array) => {
    const best = new Map<number, number>();
    chunks.forEach((chunk, at) =>
      best.set(groupOf(chunk), Math.max(best.get(groupOf(chunk)) ?? 0, values[at]!)),
    );
    return signalOf(chunks, (chunk) => best.get(groupOf(chunk))!);
  };
  const bestInFile = (values: Float64Array) => bestIn(({ file }) => file, values);
  const inCode = (pattern: RegExp, valueOf: (times: number, lines: number) => number) =>
    signalOf(
      chunks,
      ({ text, isCode }) => isCode && valueOf(text.match(pattern)?.length ?? 0, countNewlines(text) + 1),
    );
  // A question is about a thing that has a name, and a report about the lines that decide something.
  const inQuestion = (values: Float64Array) => values.map((value) => (query.isQuestion ? value : 0));
  const isType = signalOf(chunks, (chunk) => chunk.isType);

  return {
    distinctive,
    phrases,
    inDefinition: bestIn(({ file, definition }) => file * 2 ** 30 + definition, distinctive),
    codeLength: signalOf(chunks, ({ text }) => Math.log((text.replace(NOT_CODE, '').length + 50) / 500)),
    parentName: signalOf(chunks, ({ parentAt }) => name[parentAt] ?? 0),
    shareOfBest: bestInFile(words).map((best, at) => words[at]! / (best || 1)),
    name,
    nameShare,
    nameInFile: bestInFile(name),
    phrasesInFile: bestInFile(phrases),
    isType,
    imports: inCode(IMPORT_LINE, (times, lines) => Math.min(1, (3 * times) / lines)),
    comments: inCode(COMMENT_LINE, (times, lines) => times / lines),
    branches: inCode(BRANCH, (times) => Math.log1p(times) / 2),
    nameInQuestion: inQuestion(name),
    nameShareInQuestion: inQuestion(nameShare),
    membersInQuestion: inQuestion(members),
    typeInQuestion: inQuestion(isType),
    continuesInQuestion: inQuestion(signalOf(chunks, ({ part, names }) => part > 0 && names.length > 0)),
  };
}

/**
 * BM25 by the words' rarity in the corpus, and by their rarity among the candidates, which all share the subject
 * and so differ only in the details. `phrases` is for words that stand together here as they do in the question.
 */
function wordScores(chunks: Candidate[], query: Query, weights: TermWeights) {
  const [words, distinctive, phrases] = [0, 1, 2].map(() => new Float64Array(chunks.length));
  const chunksWith = new Map<number, number>();
  const counted = chunks.map(({ text }, at) => {
    const counts = new Map<number, number>();
    const terms = scanTerms(text);
    for (const term of terms) if (weights.has(term)) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const term of counts.keys()) chunksWith.set(term, (chunksWith.get(term) ?? 0) + 1);
    for (const [pair, weight] of counts.size > 1 ? nearbyPairs(terms, weights) : []) {
      if (query.pairs.has(pair)) phrases![at]! += weight;
    }
    return counts;
  });
  counted.forEach((counts, at) => {
    const damping = 0.5 + chunks[at]!.text.length / 1100;
    for (const [term, times] of counts) {
      const score = times / (times + damping);
      words![at]! += weights.get(term)! * score;
      distinctive![at]! += query.words.get(term)! * Math.log(chunks.length / chunksWith.get(term)!) * score;
    }
  });
  return { words: normalised(words!), distinctive: normalised(distinctive!), phrases: normalised(phrases!) };
}

// A score is a log of odds: one point more makes a passage e times as likely to be what the question needs. The
// weights are those of a softmax regression on real fixes and questions. docs/benchmarks.md has the data.

/** For the signals of a file, in passage-signals.ts. */
export const FILE_WEIGHTS = {
  text: 1.1,
  titleShare: 1.0,
  bestPassage: 2.0,
  bestCallee: 0.8,
  path: 1.0,
  pathTitle: 0.6,
  pathLetters: 1.2,
  imported: 0.6,
  sameFolder: 0.4,
  tested: 0.6,
  test: -3.4,
  testInQuestion: 2.1,
  testAsked: 0.6,
  prose: -1.2,
  data: -1.0,
  sideFolder: -1.5,
  language: 2.7,
  length: -0.7,
};

/** For the signals of a passage within its file. */
export const PASSAGE_WEIGHTS = {
  words: 1.6,
  topical: 2.0,
  title: 0.4,
  compounds: 1.3,
  defines: 0.4,
  callee: 0.5,
  size: 0.7,
};

/** For the second pass, in chunk-signals.ts. `file` and `passage` are the scores of the first. */
export const CHUNK_WEIGHTS = {
  file: 0.8,
  passage: 0.4,
  distinctive: 1.2,
  phrases: 0.3,
  shareOfBest: 0.9,
  name: 0.3,
  nameShare: 0.4,
  nameInFile: 0.4,
  phrasesInFile: 1.0,
  isType: -0.5,
  imports: 0.5,
  comments: -1.0,
  branches: 0.9,
  length: 0.3,
  nameInQuestion: 0.9,
  nameShareInQuestion: 0.9,
  membersInQuestion: 1.2,
  typeInQuestion: 1.2,
  continuesInQuestion: -1.7,
  branchesInQuestion: -0.3,
};

/** Set by judgement, since the data has too few cases of them or none. */
export const UNFITTED_WEIGHTS = {
  named: 1.2,
  active: 1.5,
  generated: -6.0,
};

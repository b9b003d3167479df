// A score is a log of odds: one point more makes a passage e times as likely to be what the question needs. The
// weights are those of a softmax regression on real fixes and questions. docs/benchmarks.md has the data.

/** For the signals of a file, in passage-signals.ts. */
export const FILE_WEIGHTS = {
  titleShare: 0.6,
  bestPassage: 1.4,
  bestCallee: 0.6,
  path: 0.7,
  pathScope: 1.5,
  rank: 2.5,
  fanOut: 0.6,
  definesInFile: 0.6,
  compoundsInFile: 0.6,
  pathLetters: 0.9,
  imported: 0.9,
  sameFolder: 0.4,
  tested: 0.6,
  test: -2.8,
  testInQuestion: 2.1,
  testAsked: 0.9,
  prose: -1.1,
  data: -0.8,
  sideFolder: -1.6,
  language: 2.5,
  length: -1.1,
};

/** For the signals of a passage within its file. */
export const PASSAGE_WEIGHTS = {
  words: 1.7,
  topical: 1.7,
  title: 0.7,
  compounds: 0.9,
  defines: 0.3,
  callee: 0.4,
};

/** For the second pass, in chunk-signals.ts. `file` and `passage` are the scores of the first. */
export const CHUNK_WEIGHTS = {
  file: 0.8,
  passage: 0.3,
  distinctive: 0.7,
  phrases: 0.3,
  inDefinition: 1.0,
  codeLength: 0.3,
  parentName: 0.8,
  shareOfBest: 0.7,
  name: 0.6,
  nameShare: 0.5,
  nameInFile: 0.2,
  phrasesInFile: 0.8,
  isType: -0.5,
  imports: 0.5,
  comments: -0.8,
  branches: 0.9,
  nameInQuestion: 0.8,
  nameShareInQuestion: 0.7,
  membersInQuestion: 1.3,
  typeInQuestion: 1.4,
  continuesInQuestion: -1.7,
};

/** Set by judgement, since the data has too few cases of them or none. */
export const UNFITTED_WEIGHTS = {
  named: 1.2,
  active: 1.5,
  generated: -6.0,
};

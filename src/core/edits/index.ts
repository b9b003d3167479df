export { applyEdit } from './apply-edit';
export { applyChange, changeBetween, countLines, diffOf, linesIn, type Change } from './change';
export { gitPatch } from './git-patch';
export { restoreLineEnds } from './line-ends';
export { parseDiff } from './parse-diff';
export { describeProblem } from './describe-problem';
export { proposedFile } from './proposed-file';

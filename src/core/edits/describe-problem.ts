import type { EditProblem } from '../types';
import { phrase, type Wording } from '../util';

/** Tells the user why an edit cannot be made. */
export function describeProblem(path: string, problem: EditProblem): Wording {
  switch (problem.kind) {
    case 'malformed':
      return phrase('An edit lacked its path or its new text.');
    case 'unclearPath':
      return phrase('{0} could be in more than one folder of the workspace.', path);
    case 'noFile':
      return phrase('{0} does not exist.', path);
    case 'exists':
      return phrase('{0} already exists.', path);
    case 'unchanged':
      return phrase('{0} already has this change.', path);
    case 'notFound':
      return phrase('The text to replace is not in {0}.', path);
    case 'ambiguous':
      return phrase('The text to replace is in more than one place in {0}.', path);
    case 'indentation':
      return phrase('It is not certain how the new lines in {0} are to be indented.', path);
    case 'omission':
    case 'placeholder':
      return phrase('The change to {0} has "{1}" in place of the real text.', path, problem.text);
    case 'refused':
      return phrase('{0} cannot be edited: {1}.', path, problem.reason);
  }
}

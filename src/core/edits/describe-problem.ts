import * as l10n from '@vscode/l10n';
import type { EditProblem } from '../types';

/** Tells the user why an edit cannot be made. */
export function describeProblem(path: string, problem: EditProblem): string {
  switch (problem.kind) {
    case 'malformed':
      return l10n.t('An edit lacked its path or its new text.');
    case 'unclearPath':
      return l10n.t('{0} could be in more than one folder of the workspace.', path);
    case 'noFile':
      return l10n.t('{0} does not exist.', path);
    case 'exists':
      return l10n.t('{0} already exists.', path);
    case 'unchanged':
      return l10n.t('{0} already has this change.', path);
    case 'notFound':
      return l10n.t('The text to replace is not in {0}.', path);
    case 'ambiguous':
      return l10n.t('The text to replace is in more than one place in {0}.', path);
    case 'indentation':
      return l10n.t('It is not certain how the new lines in {0} are to be indented.', path);
    case 'omission':
    case 'placeholder':
      return l10n.t('The change to {0} has "{1}" in place of the real text.', path, problem.text);
    case 'refused':
      return l10n.t('{0} cannot be edited: {1}.', path, problem.reason);
  }
}

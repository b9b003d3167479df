import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { lookUp } from './look-up';
import { defineTool, positionSchema } from './tool';

export const grepTool = defineTool({
  name: 'grep',
  needs: 'files',
  description:
    'Finds every line that matches a regular expression, with the exact total. Use it to list or count. ' +
    'path and exclude take a file, folder or glob. countBy match counts by the first group’s text.',
  schema: z.object({
    pattern: z.string('Give a pattern.').min(1, 'Give a pattern.'),
    path: z.string().optional(),
    exclude: z.string().optional(),
    ignoreCase: z.boolean().optional(),
    countBy: z.enum(['file', 'match']).optional(),
    offset: positionSchema,
  }),
  label({ pattern, path, countBy }) {
    const [what, where] = [pattern.slice(0, 200), path?.slice(0, 200)];
    if (countBy) return where ? l10n.t('Counted /{0}/ in {1}', what, where) : l10n.t('Counted /{0}/', what);
    return where ? l10n.t('Searched {1} for /{0}/', what, where) : l10n.t('Searched for /{0}/', what);
  },
  run: (query, context) => lookUp({ kind: 'grep', ...query }, context),
});

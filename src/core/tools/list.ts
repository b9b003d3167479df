import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { lookUp } from './look-up';
import { defineTool, positionSchema } from './tool';

export const listTool = defineTool({
  name: 'list',
  needs: 'files',
  description: 'Lists a folder, or the files that match a glob, with sizes.',
  schema: z.object({ path: z.string().optional(), offset: positionSchema }),
  label: ({ path }) => (path ? l10n.t('Listed {0}', path.slice(0, 200)) : l10n.t('Listed the files')),
  run: (query, context) => lookUp({ kind: 'list', ...query }, context),
});

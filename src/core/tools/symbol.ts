import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { FileLine } from '../ports';
import { namesIn } from '../retrieval/cited-line';
import { lookUp } from './look-up';
import { defineTool, positionSchema } from './tool';

export const symbolTool = defineTool({
  name: 'symbol',
  needs: 'languageServices',
  description:
    'Finds the definition of a name, or its references, with the editor’s language services. ' +
    'Where several things have the name, give the path and line of one use.',
  schema: z.object({
    name: z.string('Give a name.').trim().min(1, 'Give a name.').max(200),
    find: z.enum(['definition', 'references']),
    path: z.string().max(1000).optional(),
    line: positionSchema,
    offset: positionSchema,
  }),
  label: ({ name, find }) =>
    find === 'definition'
      ? l10n.t('Looked up the definition of {0}', name)
      : l10n.t('Looked up the references to {0}', name),

  async run({ name: given, find, path, line, offset }, context) {
    const { files, attachments, findSymbol, signal } = context;
    const name = namesIn(given).at(-1) ?? given;
    const uses = await files.findName(attachments, { name, path, line }, signal);
    if (uses.length === 0) return { error: `No file ${path ? 'at that path ' : ''}holds the word ${name}.` };
    const definitions = uses.filter(({ isDefinition }) => isDefinition);
    // With no line to go by, every definition of the name counts. Any other use may be a comment, so several are tried.
    const starts = path && line ? uses.slice(0, 1) : definitions.length > 0 ? definitions : uses;
    const found = await Promise.all(starts.map(async (use) => (await findSymbol?.(find, name, use)) ?? []));
    const places: FileLine[] = found.flat();
    if (places.length > 0) return lookUp({ kind: 'places', name, find, places, offset }, context);
    const guessed = find === 'definition' && !path ? definitions : [];
    return lookUp({ kind: 'places', name, find, places: guessed, offset, byText: true }, context);
  },
});

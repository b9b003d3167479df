import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { shownIn } from '../context/segments';
import { defineTool } from './tool';

export const searchTool = defineTool({
  name: 'search',
  description: 'Keyword search of the whole conversation and all attachments, including what was left out.',
  schema: z.object({ query: z.string('Give a query.').trim().min(1, 'Give a query.') }),
  label: ({ query }) => l10n.t('Searched for "{0}"', query.slice(0, 200)),

  async run({ query }, { history, attachments, segments, files, recall, room, signal, sources }) {
    const hasFiles = attachments.length > 0;
    const shown = shownIn(segments);
    const said = await recall.find(
      history,
      history.messages.length,
      shown,
      query,
      hasFiles ? room / 2 : room,
    );
    const excerpts = hasFiles ? await files.search(attachments, query, room - said.tokens, signal) : [];
    sources.messages.push(...said.ids);
    sources.files.push(...excerpts.map(({ attachment, path }) => ({ attachment, path })));
    const output = [said, ...excerpts].map(({ text }) => text).join('');
    return { output: output || 'Nothing beyond what you already have matches. Try other words.' };
  },
});

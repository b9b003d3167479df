import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { readingsIn, shownIn } from '../context/segments';
import type { Excerpt, SentExcerpt } from '../types';
import { defineTool } from './tool';

const FOOTER =
  '[These are the best new matches, not all. Search again for the next best, or use grep for every line.]\n';
const FOOTER_TOKENS = 30;
const NOTHING_NEW = 'Nothing beyond what you already have matches. Try other words.';

function withoutText({ text: _text, media: _media, ...rest }: Excerpt): SentExcerpt {
  return rest;
}

export const searchTool = defineTool({
  name: 'search',
  description:
    'Ranked keyword search of the conversation and the files. It gives only passages that you lack. Use the words and language of the code itself.',
  schema: z.object({ query: z.string('Give a query.').trim().min(1, 'Give a query.') }),
  label: ({ query }) => l10n.t('Searched for "{0}"', query.slice(0, 200)),

  async run({ query }, { history, attachments, segments, files, recall, room, signal, sources }) {
    const hasFiles = attachments.length > 0;
    // A result that was cut or compressed away is no longer with the model, and may be given again.
    const given = [
      sources,
      ...segments.flatMap(({ message, abridged }) => (!abridged && message?.sources) || []),
    ];
    const shown = [...shownIn(segments), ...given.flatMap(({ messages }) => messages)];
    const held = [
      ...readingsIn(segments).flatMap(({ excerpts }) => excerpts.map(withoutText)),
      ...given.flatMap(({ passages = [] }) => passages),
    ];
    const said = await recall.find(
      history,
      history.messages.length,
      shown,
      query,
      hasFiles ? room / 2 : room,
    );
    const excerpts = hasFiles
      ? await files.search(attachments, query, room - said.tokens - FOOTER_TOKENS, held, signal)
      : [];
    sources.messages.push(...said.ids);
    sources.files.push(...excerpts.map(({ attachment, path }) => ({ attachment, path })));
    (sources.passages ??= []).push(...excerpts.map(withoutText));
    const output = [said, ...excerpts].map(({ text }) => text).join('');
    return { output: output ? output + FOOTER : NOTHING_NEW };
  },
});

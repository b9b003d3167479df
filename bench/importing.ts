import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChatSession } from '../src/core/chat/session';
import { markdownPieces, toJson } from '../src/core/transfer/export';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { readChatOnThread } from '../src/import';
import { writeExportFile } from '../src/storage/export-file';
import { exportText } from '../test/support/export-text';
import { message } from '../test/unit/storage/entries';
import type { Row } from './support/benchmark';
import { readCorpus } from './support/corpus';
import { distDir, HOST, withLeeway } from './support/first-request';
import { inScratch } from './support/scratch';
import { draft } from './support/served';
import { blockRow } from './support/timing';

const MESSAGES = 50_000;
const ROUNDS = 3;

const turnsOf = (texts: string[]) =>
  texts.map((text, at) => ({ role: at % 2 === 0 ? 'user' : 'model', parts: [{ text }] }));

/** An agent's chat is a few long results, where the others are many short messages. */
function agentMessagesOf(texts: string[], textsInResult = 100) {
  return Array.from({ length: texts.length / textsInResult }, (_, at) => {
    const result = texts.slice(at * textsInResult, (at + 1) * textsInResult).join('');
    return [
      { id: `q${at}`, type: 'user', content: `Read file ${at}` },
      {
        id: `a${at}`,
        type: 'gemini',
        toolCalls: [{ id: `c${at}`, name: 'read_file', args: { at }, result }],
      },
    ];
  }).flat();
}

const FORMS: Record<string, (texts: string[]) => string> = {
  "Gemini CLI's older JSON": (texts) =>
    JSON.stringify({ sessionId: 's', messages: agentMessagesOf(texts) }, null, 2),
  'a list of turns': (texts) => JSON.stringify(turnsOf(texts)),
  'JSON Lines': (texts) =>
    turnsOf(texts)
      .map((turn) => JSON.stringify(turn))
      .join('\n'),
  "AI Studio's file": (texts) =>
    JSON.stringify({
      chunkedPrompt: { chunks: turnsOf(texts).map(({ role, parts }) => ({ role, ...parts[0] })) },
    }),
  "Leeway's export": (texts) =>
    exportText(
      turnsOf(texts).map((turn, at) => ({
        ...message(`m${at}`),
        ...turn,
        parent: at > 0 ? `m${at - 1}` : null,
      })),
    ),
};

/** What the editor does for Import Chat, from the file to the items and the meter, and for Export Chat. */
export function run(): Promise<Row[]> {
  return inScratch((folder) => {
    const files = writeFiles(folder);
    return withLeeway(
      () => DEFAULT_SETTINGS,
      async (leeway) => {
        const rows: Row[] = [];
        let chat: ChatSession | undefined;
        for (const { form, path } of files) {
          const what = `Importing ${form}, ${(statSync(path).size / 1e6).toFixed(0)} MB`;
          rows.push(
            await blockRow(what, ROUNDS, async () => {
              await chat?.dispose();
              chat = await leeway.importChat(await readChatOnThread(distDir, path), HOST);
              chat.items();
              await chat.measure(draft(''));
            }),
          );
        }
        const exporting = (format: string, pieces: () => Iterable<string>) =>
          blockRow(`Exporting that chat as ${format}`, ROUNDS, () =>
            writeExportFile(join(folder, format), pieces()),
          );
        return [
          ...rows,
          await exporting('JSON', () => toJson(chat!.entries())),
          await exporting('Markdown', () => markdownPieces(chat!)),
        ];
      },
    );
  });
}

function writeFiles(folder: string): { form: string; path: string }[] {
  const corpus = readCorpus().flatMap(({ messages }) => messages);
  const texts = Array.from({ length: MESSAGES }, (_, at) => corpus[at % corpus.length].slice(0, 800));
  return Object.entries(FORMS).map(([form, write], at) => {
    const path = join(folder, `${at}.json`);
    writeFileSync(path, write(texts));
    return { form, path };
  });
}

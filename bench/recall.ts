import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS } from '../src/core/types/settings';
import { fill, plainBm25 } from './support/baselines';
import type { BenchOptions, Row } from './support/benchmark';
import { firstRequest, HOST, share, tokenizer, withLeeway } from './support/first-request';

const BUDGET = 8000;
const TARGET = 0.8;

interface Dialogue {
  /** Beside the speakers, it holds `session_1`, `session_1_date_time`, `session_2` and so on. */
  conversation: { speaker_a: string } & Record<string, unknown>;
  qa: { question: string; evidence: string[]; category: number }[];
}

interface Turn {
  id: string;
  role: 'user' | 'model';
  text: string;
  tokens: number;
}

function turnsOf({ conversation }: Dialogue): Turn[] {
  const turns: Turn[] = [];
  for (let day = 1; conversation[`session_${day}`]; day++) {
    const said = conversation[`session_${day}`] as {
      speaker: string;
      dia_id: string;
      text: string;
      blip_caption?: string;
    }[];
    said.forEach(({ speaker, dia_id: id, text: words, blip_caption: caption }, place) => {
      const date = place === 0 ? `(${conversation[`session_${day}_date_time`] as string}) ` : '';
      const text = `${date}${speaker}: ${words}${caption ? ` [${caption}]` : ''}`;
      turns.push({
        id,
        role: speaker === conversation.speaker_a ? 'user' : 'model',
        text,
        tokens: tokenizer.count(text),
      });
    });
  }
  return turns;
}

/** The questions of categories 1 to 4, but for the few whose labels name no turn, or one that does not exist. */
function questionsOf({ qa }: Dialogue, turns: Turn[]): { question: string; evidence: Turn[] }[] {
  const byId = new Map(turns.map((turn) => [turn.id, turn]));
  return qa.flatMap(({ question, evidence, category }) => {
    const ids = evidence.flatMap((label) => label.split(/[;\s]+/));
    const isLabelled = ids.length > 0 && ids.every((id) => byId.has(id));
    return category <= 4 && isLabelled ? [{ question, evidence: ids.map((id) => byId.get(id)!) }] : [];
  });
}

/** Joins the dialogues into one chat. A hit is a question whose every evidence turn is in the first request. */
export async function run({ locomo }: BenchOptions): Promise<Row[]> {
  if (!locomo) return [];
  const dialogues = JSON.parse(readFileSync(locomo, 'utf8')) as Dialogue[];
  const turnsOfEach = dialogues.map(turnsOf);
  const turns = turnsOfEach.flat();
  const questions = dialogues.flatMap((dialogue, place) => questionsOf(dialogue, turnsOfEach[place]!));

  const hits = { leeway: 0, recent: 0, bm25: 0 };
  const rank = plainBm25(turns);
  const settings = { ...DEFAULT_SETTINGS, maxContextTokens: BUDGET };
  await withLeeway(
    () => settings,
    async (leeway) => {
      const contents = turns.map(({ role, text }) => ({ role, parts: [{ text }] }));
      const chat = await leeway.importChat({ kind: 'contents', contents }, HOST);
      for (const { question, evidence } of questions) {
        const request = await firstRequest(chat, { text: question, attachments: [] }, BUDGET);
        if (evidence.every(({ text }) => request.includes(text))) hits.leeway++;
        // The baselines get the whole budget, and pay for no instructions, headings or margin.
        const keeps = (order: Turn[]) => {
          const kept = fill(order, BUDGET - tokenizer.count(question));
          return evidence.every((turn) => kept.has(turn));
        };
        if (keeps(turns.toReversed())) hits.recent++;
        if (keeps(rank(question))) hits.bm25++;
      }
      await chat.dispose();
    },
  );

  const total = questions.length;
  return [
    {
      what: `Evidence recall on LoCoMo, budget 8,000 (${total} questions)`,
      leeway: share(hits.leeway, total),
      peers: `recent-first ${share(hits.recent, total)}, plain BM25 ${share(hits.bm25, total)}`,
      target: `at least ${TARGET * 100}%`,
      met: hits.leeway / total >= TARGET,
    },
  ];
}

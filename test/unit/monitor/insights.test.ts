import assert from 'node:assert/strict';
import { insightsOf } from '../../../src/core/report/insights';
import type { LedgerRecord, RecordOf } from '../../../src/core/types/records';
import { topicOf } from '../../../src/core/retrieval/terms';
import { DEFAULT_SETTINGS, type Settings } from '../../../src/core/types/settings';
import { DAY, MINUTE, NOW, prices, rejected, turn, usage } from './fixtures';

type Turn = Partial<RecordOf<'turn'>>;

function insights(records: LedgerRecord[], settings: Partial<Settings> = {}) {
  const titles = new Map([['a', 'Billing']]);
  return insightsOf(records, { now: NOW, titles, settings: { ...DEFAULT_SETTINGS, ...settings }, prices });
}

/** Turns a minute apart that end now. */
function turns(count: number, each: Turn | ((index: number) => Turn)) {
  return Array.from({ length: count }, (_, index) =>
    turn({ at: NOW - (count - index) * MINUTE, ...(typeof each === 'function' ? each(index) : each) }),
  );
}

function only(records: LedgerRecord[], settings?: Partial<Settings>) {
  const found = insights(records, settings);
  assert.equal(found.length, 1, JSON.stringify(found));
  return found[0]!;
}

function silent(cases: Record<string, LedgerRecord[] | [LedgerRecord[], Partial<Settings>]>) {
  for (const [name, given] of Object.entries(cases)) {
    const [records, settings] = (Array.isArray(given[0]) ? given : [given]) as Parameters<typeof insights>;
    it(`is silent ${name}`, () => assert.deepEqual(insights(records, settings), []));
  }
}

const carrying = (rest = {}): Turn => ({
  attachments: [{ id: 'x', label: 'docs', tokens: 20_000, generatedTokens: 0, referred: false, ...rest }],
});

describe('insights', () => {
  silent({ 'with no history': [], 'on ordinary use': turns(40, {}) });

  describe('an unused attachment', () => {
    it('states its evidence and saving, and offers to leave it out', () => {
      const { evidence, saving, action } = only(turns(6, { ...carrying(), usage: usage(30_000) }));
      assert.match(evidence, /last 6 turns of “Billing”/);
      assert.equal(saving, 'Saves about 20k tokens ($0.03) a turn');
      assert.deepEqual(action, { kind: 'leaveOut', chat: 'a', attachment: 'x' });
    });

    it('names no price on the free tier or for an unknown model', () => {
      for (const rest of [{ costUsd: 0 }, { model: 'new', costUsd: undefined }])
        assert.equal(only(turns(6, { ...carrying(), ...rest })).saving, 'Saves about 20k tokens a turn');
    });

    it('fires for one that only the opening question used', () => {
      assert.match(only(turns(8, (index) => carrying({ referred: index === 0 }))).evidence, /last 7 turns/);
    });

    silent({
      'after four turns': turns(4, carrying()),
      'when it is used now and then': turns(20, (index) => carrying({ referred: index % 4 === 0 })),
      'on a short lull after long use': turns(30, (index) => carrying({ referred: index < 24 })),
      'when it is small': turns(9, carrying({ tokens: 300 })),
      'once it is left out': turns(9, (index) => (index < 8 ? carrying() : {})),
      'when it has only just come back': turns(9, (index) => (index === 6 ? {} : carrying())),
      'about a chat that cannot be opened here': turns(9, { ...carrying(), chat: 'elsewhere' }),
      'about a chat that was left a week ago': turns(9, { ...carrying(), at: NOW - 7 * DAY }),
    });
  });

  describe('generated files', () => {
    const generated = (generatedTokens: number) => carrying({ generatedTokens, referred: true });

    it('offers to ignore them in a folder, and to leave out a lockfile', () => {
      const { evidence, action } = only(turns(3, generated(12_000)));
      assert.match(evidence, /in docs take 12k tokens, 40% of/);
      assert.equal(action.kind, 'ignoreFiles');
      assert.equal(only(turns(3, generated(20_000))).action.kind, 'leaveOut');
    });

    it('does not advise twice about a lockfile that is also unused', () => {
      assert.match(only(turns(9, carrying({ generatedTokens: 20_000 }))).id, /^generated/);
    });

    silent({
      'after two turns': turns(2, generated(12_000)),
      'when they take little': turns(9, generated(2500)),
      'once they are ignored': turns(9, (index) => generated(index < 8 ? 12_000 : 0)),
    });
  });

  describe('cache misses', () => {
    const missed = { usage: usage(30_000) };

    for (const prefixBreak of ['compression', 'model', 'instructions', 'attachments', 'edit'] as const) {
      it(`names the cause: ${prefixBreak}`, () => {
        const { id, evidence, saving } = only(
          turns(11, (index) => (index % 2 ? { ...missed, prefixBreak } : {})),
        );
        assert.equal(id, `cache/${prefixBreak}`);
        assert.match(evidence, /^5 of 10 follow-up turns paid in full for 150k tokens/);
        assert.equal(saving, 'Saves up to $0.20 in 14 days');
      });
    }

    it('names a pause, and gives tokens where the price is unknown', () => {
      const slow = turns(6, (index) => ({ ...missed, model: 'new', at: NOW - (6 - index) * 30 * MINUTE }));
      assert.equal(only(slow).id, 'cache/pause');
      assert.match(only(slow).saving, /150k tokens/);
    });

    silent({
      'on three misses': turns(4, { ...missed, prefixBreak: 'model' }),
      'on rare misses': turns(100, (index) => (index % 20 ? {} : { ...missed, prefixBreak: 'compression' })),
      'when the cache hit anyway': turns(9, { prefixBreak: 'attachments' }),
      'on prompts too short to cache': turns(9, { usage: usage(2000), prefixBreak: 'model' }),
      'on the free tier': turns(9, { ...missed, prefixBreak: 'model', costUsd: 0 }),
      'on first turns': turns(9, (index) => ({ ...missed, chat: `${index}`, prefixBreak: 'model' })),
    });
  });

  describe('quota hits', () => {
    const quota = { metric: 'tokens', per: 'minute', limit: 250_000 } as const;
    const hits = (count: number, rest = {}, apart = 5 * MINUTE) =>
      Array.from({ length: count }, (_, index) =>
        rejected('rateLimit', { at: NOW - (count - index) * apart, tokens: 190_000, quota, ...rest }),
      );

    it('offers a cap at which two requests pass in a minute', () => {
      const { action, saving } = only(hits(4));
      assert.deepEqual(action, { kind: 'setCap', tokens: 110_000 });
      assert.match(saving, /4 rejections/);
    });

    silent({
      'on two hits': hits(2),
      'on the retries of one send': hits(4, {}, 5000),
      'when the requests were small already': hits(5, { tokens: 40_000 }),
      'on a quota of requests': hits(5, { quota: { ...quota, metric: 'requests' } }),
      'on a daily quota': hits(5, { quota: { ...quota, per: 'day' } }),
      'on old hits': hits(5, {}, 15 * DAY),
      'once the cap is set': [hits(5), { maxContextTokens: 110_000 }],
    });
  });

  describe('a change of topic', () => {
    const database = [
      'How should I index the invoices table in Postgres?',
      'Would a partial index on unpaid invoices help the Postgres planner?',
      'The migration locks the invoices table. How can I avoid the lock?',
      'Show the migration with a concurrent index.',
      'Does vacuum affect the planner statistics for that table?',
      'How do I roll back the migration if the index is invalid?',
      'Should the customer column be a foreign key?',
    ];
    const styling = [
      'How do I centre a modal dialog with flexbox?',
      'The modal flickers during its animation in Safari.',
      'Can the dialog animation respect reduced motion?',
    ];
    const asking = (questions: string[], rest: Turn = {}) =>
      turns(questions.length, (index) => ({ topic: topicOf(questions[index]!), ...rest }));

    it('offers a new chat', () => {
      const { evidence, saving, action } = only(asking([...database, ...styling]));
      assert.match(evidence, /last 3 questions .* the 7 before them/);
      assert.match(saving, /30k tokens/);
      assert.deepEqual(action, { kind: 'newChat' });
    });

    silent({
      'on one subject': asking([...database, ...database.slice(0, 4)]),
      'on a short aside': asking([...database, ...styling.slice(0, 2)]),
      'after a return to the subject': asking([...database, ...styling, ...database.slice(0, 2)]),
      'on follow-ups with no subject': asking([...database, 'Why?', 'Go on.', 'Thanks, shorter please.']),
      'on a chat that is still small': asking([...database, ...styling], { context: 3000, stable: 3000 }),
      'when attachments are its bulk': asking(
        [...database, ...styling],
        carrying({ tokens: 28_000, referred: true }),
      ),
    });
  });

  describe('short questions', () => {
    const thought = { questionTokens: 12, usage: usage(3000, 0, 80, 2000) };
    const dear = { questionTokens: 12, model: 'gemini-4-argon', usage: usage(4000, 0, 200) };

    it('points to the thinking level', () => {
      const { saving, action } = only(turns(10, thought));
      assert.equal(saving, 'Saves up to 20k tokens ($0.15) in 14 days');
      assert.deepEqual(action, { kind: 'openSetting', setting: 'thinkingLevel' });
    });

    it('points to a cheaper model', () => {
      const { evidence, action } = only(turns(20, dear), { model: dear.model });
      assert.equal(
        evidence,
        '20 short questions cost $0.40 on gemini-4-argon. The same tokens cost $0.15 on gemini-3.8-flash.',
      );
      assert.deepEqual(action, { kind: 'selectModel' });
    });

    silent({
      'on a few': turns(5, thought),
      'on long questions': turns(20, { ...thought, questionTokens: 900 }),
      'on questions about attached code': turns(20, { ...thought, ...carrying({ referred: true }) }),
      'on light thinking': turns(20, { ...thought, usage: usage(3000, 0, 80, 100) }),
      'once thinking is low': [turns(20, thought), { thinkingLevel: 'low' }],
      'once the model is changed': turns(20, dear),
      'on the free tier': [turns(20, { ...dear, costUsd: 0 }), { model: dear.model }],
    });
  });
});

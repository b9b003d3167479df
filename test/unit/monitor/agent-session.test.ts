import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  createTroubleCheck,
  DEFAULT_SETTINGS,
  describeAgentTrouble,
  runningSessionsOf,
} from '../../../src/core/common';
import { readSessionFiles } from '../../../src/gemini-cli/sessions';
import {
  header,
  loggedNotice,
  loggedOverflow,
  loggedReply,
  writeSessionFile,
} from '../../support/gemini-cli-sessions';
import { request } from './fixtures';

const NOW = Date.parse('2027-01-05T12:00:00Z');
const ago = (seconds) => NOW - 1000 * seconds;

describe('a Gemini CLI session that is running in the workspace', () => {
  let home;
  before(() => (home = mkdtempSync(join(tmpdir(), 'leeway-sessions-'))));
  after(() => rmSync(home, { recursive: true }));

  function running(lines, { folder = '/code/shop', records = [] } = {}) {
    writeSessionFile(home, 'shop/.project_root', '/code/shop');
    const { sessions } = readSessionFiles([
      writeSessionFile(home, 'shop/chats/s.jsonl', [header('s'), ...lines]),
    ]);
    return runningSessionsOf(sessions, [folder], NOW, DEFAULT_SETTINGS.thresholds, records)[0];
  }
  const replies = (...inputs) => inputs.map((input, turn) => loggedReply(`${turn}`, ago(100 - turn), input));

  it('is alerted once at each level, again after a compression, and told the turns left', () => {
    const session = running(replies(500_000, 600_000, 700_000, 800_000, 950_000, 100_000, 600_000));
    assert.deepEqual(session.events.map(({ level, tokens }) => [level, tokens]).reverse(), [
      ['info', 600_100],
      ['warning', 800_100],
      ['critical', 950_100],
      ['info', 600_100],
    ]);
    assert.deepEqual([session.level, session.turnsLeft, session.limitHit], ['info', 4, undefined]);
  });

  it('is not one of another folder, one that has gone quiet, or one that the proxy shows', () => {
    assert.equal(running(replies(500), { folder: '/code/sho' }), undefined);
    assert.equal(running([loggedReply('a', ago(1801), 500)]), undefined);
    const usage = { input: 500, cached: 0, output: 100, thinking: 20 };
    const records = [request({ at: ago(100), purpose: 'proxy', usage })];
    assert.equal(running(replies(500), { records }), undefined);
    assert.equal(running(replies(501), { records }).tokens, 601);
  });

  it('shows a refused request against the size that the server enforced, even before any reply', () => {
    const failed = loggedNotice('info', ago(4), 'This request failed. Press F12 for diagnostics.');
    for (const before of [[], replies(10_833)]) {
      const { limitHit, level, tokens, budget } = running([
        ...before,
        loggedOverflow(ago(5), 21_558, 16_000),
        failed,
      ]);
      assert.deepEqual(
        [limitHit, level, tokens, budget.tokens, budget.bound],
        ['overflow', 'critical', 21_558, 16_000, 'enforced'],
      );
    }
  });

  for (const [type, content, said] of [
    [
      'error',
      '[API Error: You have exhausted your daily quota on this model.]\nPlease wait and try again later.',
      /daily quota/,
    ],
    ['error', '[API Error: Resource has been exhausted (e.g. check quota).]', /rate limit/],
    [
      'info',
      'Sending this message (2000000 tokens) might exceed the context window limit (900,000 tokens left).',
      /too long/,
    ],
    ['error', '[API Error: API key not valid. Please pass a valid API key.]', undefined],
    ['error', 'Could not save quota.md', undefined],
  ]) {
    it(`${said ? 'has hit a' : 'has hit no'} limit after "${content.slice(0, 45)}"`, () => {
      const session = running([...replies(500), loggedNotice(type, ago(5), content)]);
      assert.equal(session.level, said ? 'critical' : 'ok');
      if (said) assert.match(describeAgentTrouble(session), said);
    });
  }

  it('is notified of once for being critical, and not again when it gets past a rate limit', () => {
    const lines = [
      loggedReply('a', ago(50), 950_000),
      loggedReply('b', ago(40), 951_000),
      loggedNotice('error', ago(30), '[API Error: Resource has been exhausted (e.g. check quota).]'),
      loggedReply('c', ago(20), 952_000),
    ];
    const hasNewTrouble = createTroubleCheck();
    const notified = lines.map((_, last) => hasNewTrouble(running(lines.slice(0, last + 1))));
    assert.deepEqual(notified, [true, false, true, false]);
  });

  it('is past a limit once a reply has come', () => {
    const session = running([loggedOverflow(ago(200), 21_558, 16_000), ...replies(500)]);
    assert.deepEqual([session.limitHit, session.level, session.events], [undefined, 'ok', []]);
  });
});

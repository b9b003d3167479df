import assert from 'node:assert/strict';
import { translateNotice } from '../../../src/core/types';
import { noticeSchema } from '../../../src/core/types/notice';
import * as l10n from '@vscode/l10n';
import {
  describeCause,
  describeFailure,
  describeUnavailable,
  getTokenLimitErrorMessage,
} from '../../../src/core/request/messages';
import { translate } from '../../../src/core/util';

const now = Date.UTC(2026, 5, 15, 12);
const tooLong = (changes) =>
  translateNotice(
    getTokenLimitErrorMessage({
      tokens: 5_911_388,
      limit: 1_048_576,
      bound: 'window',
      remedy: { kind: 'compress' },
      audience: {},
      ...changes,
    }),
  );
const noticeOf = (failure, changes = {}) =>
  translateNotice(
    describeFailure(
      { message: 'No.', ...failure },
      { model: 'gemini-x', retries: 0, now, audience: {}, ...changes },
    ),
  );
const kindsOf = (notice) => notice.actions.map((action) => action.kind);
const local = (time) =>
  new Date(time).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });

describe('the message for too much input', () => {
  it('offers Compress Context only when Leeway has not made the request fit itself', () => {
    assert.deepEqual(tooLong({}).actions, []);
    assert.deepEqual(tooLong({ remedy: { kind: 'none' } }).actions, [{ kind: 'compress' }]);
  });

  it('gives the figures', () => {
    assert.equal(tooLong({}).text, 'Input is too long to process. Tokens used: 5,911,388 / 1,048,576 (564%)');
    assert.equal(tooLong({ limit: undefined }).text, 'Input is too long to process. Tokens used: 5,911,388');
  });

  it('gives the same figures calmly when no request was rejected', () => {
    const { level, text } = tooLong({ remedy: { kind: 'done', what: 'It sent less.' } });
    assert.deepEqual([level, text], ['info', 'Made to fit. Tokens in full: 5,911,388 / 1,048,576 (564%)']);
  });

  it('says what Leeway does, and is an error only when it can do nothing', () => {
    assert.match(tooLong({}).detail, /context window\. Leeway is compressing the context and retrying\./);
    assert.match(
      tooLong({ remedy: { kind: 'switch', model: 'big' } }).detail,
      /switching to big and retrying/,
    );
    assert.match(tooLong({ remedy: { kind: 'done', what: 'It sent less.' } }).detail, /\. It sent less\. /);
    assert.deepEqual([tooLong({}).level, tooLong({ remedy: { kind: 'none' } }).level], ['warning', 'error']);
  });

  it('never offers quota as a cure for a window or a cap', () => {
    for (const bound of ['window', 'enforced', 'cap']) {
      const notice = tooLong({ bound, audience: { auth: 'apiKey', tier: 'free' } });
      assert.doesNotMatch(JSON.stringify(notice), /quota|billing|https/i);
      assert.equal(
        notice.actions.some(({ setting }) => setting === 'maxContextTokens'),
        bound === 'cap',
      );
      assert.match(
        notice.detail,
        bound === 'cap' ? /raise or clear your context cap/ : /Focus or Read everything.*can be compressed/,
      );
    }
  });

  for (const [audience, tip, url] of [
    [
      { auth: 'apiKey', tier: 'free' },
      /enable billing.*AI Studio/,
      /^https:\/\/aistudio\.google\.com\/apikey$/,
    ],
    [{ auth: 'apiKey', tier: 'paid' }, /raise the quota.*AI Studio/, /aistudio/],
    [{ auth: 'apiKey' }, /check the billing and tier/, /aistudio/],
    [{ auth: 'google', tier: 'free', project: 'a&b' }, /enable billing/, /billing.*\?project=a%26b$/],
    [{ auth: 'google', tier: 'paid' }, /raise the Gemini API quota/, /generativelanguage.*quotas$/],
    [{ auth: 'vertex', tier: 'free', project: 'p' }, /Vertex AI quota/, /quotas\?project=p$/],
    [{ auth: 'vertexExpress' }, /express mode/, /quotas$/],
    [{}, /rate limits/, /docs\/rate-limits$/],
  ]) {
    it(`fits the quota tip to ${JSON.stringify(audience)}`, () => {
      const { detail, actions } = tooLong({ bound: 'quota', audience });
      assert.match(detail, tip);
      assert.equal(actions.length, 1);
      assert.match(actions[0].url, url);
    });
  }
});

describe('the last word on a failure', () => {
  const plain =
    'overflow rateLimit dailyQuota noQuota billing modelNotFound overloaded server network outputLimit badConfig badHistory payloadTooLarge signedOut auth permission region other';
  const failures = [
    ...plain.split(' ').map((kind) => ({ kind })),
    ...['cut', 'stalled', 'empty'].map((how) => ({ kind: 'stream', how })),
    ...['prompt', 'reply'].map((what) => ({ kind: 'blocked', what, reason: 'SAFETY' })),
  ];

  it('lets a translation put the model anywhere in the sentence, also for a stored cause', () => {
    l10n.config({ contents: { '{0} was not found.': 'No se encontró {0}.' } });
    try {
      assert.equal(translate(describeCause({ kind: 'modelNotFound' }, 'm')), 'No se encontró m.');
      assert.equal(translate(describeUnavailable({ kind: 'modelNotFound' }, 'm')), 'No se encontró m.');
      assert.equal(translate(describeUnavailable({}, 'm')), 'm could not answer.');
    } finally {
      l10n.config({ contents: {} });
    }
  });

  it('tells every cause apart and offers a remedy', () => {
    const notices = failures.map((failure) => noticeSchema.parse(noticeOf(failure)));
    assert.equal(new Set(notices.map((notice) => notice.text)).size, failures.length);
    assert.equal(
      new Set(failures.map((failure) => translate(describeCause(failure, 'm')))).size,
      failures.length,
    );
    for (const notice of notices) assert.ok(notice.actions.length > 0, notice.text);
    assert.doesNotMatch(JSON.stringify(notices), /undefined|\{\d\}/);
  });

  it('counts the retries and quotes the last error', () => {
    const notice = noticeOf({ kind: 'overloaded', status: 503 }, { retries: 3 });
    assert.equal(notice.text, 'gemini-x is overloaded.');
    assert.match(notice.detail, /retried 3 times\. Last error: 503 No\.$/);
    assert.match(noticeOf({ kind: 'server' }, { retries: 1 }).detail, /retried once/);
    assert.doesNotMatch(noticeOf({ kind: 'server' }).detail, /retried/);
  });

  it('gives the true reset of a daily quota, whatever short delay was hinted', () => {
    const quota = { metric: 'requests', per: 'day', limit: 20 };
    const { detail } = noticeOf({ kind: 'dailyQuota', quota, retryAfterMs: 5000 });
    assert.ok(
      detail.includes(`midnight Pacific time, which here is ${local(Date.UTC(2026, 5, 16, 7))}`),
      detail,
    );
    assert.ok(
      noticeOf({ kind: 'dailyQuota', retryAfterMs: 7_200_000 }).detail.includes(local(now + 7_200_000)),
    );
  });

  it('states the limits that it knows', () => {
    assert.equal(noticeOf({ kind: 'overflow', tokens: 5_911_388, limit: 1_048_576 }).text, tooLong({}).text);
    for (const metric of ['tokens', 'requests'])
      for (const per of ['minute', 'day'])
        assert.ok(
          noticeOf({ kind: 'rateLimit', quota: { metric, per, limit: 1500 } }).detail.includes(
            `1,500 ${metric} a ${per}`,
          ),
        );
    assert.match(noticeOf({ kind: 'outputLimit', limit: 8192 }).detail, /8,192/);
  });

  it('believes the tier that the server has just named', () => {
    const audience = { auth: 'apiKey', tier: 'paid' };
    assert.match(noticeOf({ kind: 'noQuota', tier: 'free' }, { audience }).detail, /enable billing/);
  });

  it('leads each sign-in to its own remedy', () => {
    const forAuth = (kind, auth) => noticeOf({ kind }, { audience: { auth } });
    assert.equal(kindsOf(forAuth('auth', 'apiKey'))[0], 'setApiKey');
    assert.equal(kindsOf(forAuth('auth', 'vertexExpress'))[0], 'signIn');
    assert.match(forAuth('auth', 'vertex').detail, /gcloud auth application-default login/);
    assert.match(forAuth('permission', 'google').actions[0].url, /generativelanguage/);
    assert.match(forAuth('permission', 'vertex').actions[0].url, /aiplatform/);
    assert.match(forAuth('billing', 'vertex').actions[0].url, /console\.cloud\.google\.com\/billing/);
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as l10n from '@vscode/l10n';
import { parseImport, toJson } from '../../../src/core';
import { wordingSchema } from '../../../src/core/types/wording-schema';
import { inEnglish, phrase, translate } from '../../../src/core/util';
import { folderOf, GOOGLE_KEY } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, draft, itemsOf, noticesOf, sources, startRig } from './rig';

const PATTERNS = Object.keys(
  JSON.parse(readFileSync(join(__dirname, '../../../l10n/bundle.l10n.json'), 'utf8')),
);

/** A language that puts a sign before every message. */
const speak = (sign) =>
  l10n.config({ contents: Object.fromEntries(PATTERNS.map((pattern) => [pattern, sign + pattern])) });

afterEach(closeRigs);

describe('a chat in another language', () => {
  afterEach(() => l10n.config({ contents: {} }));

  it('stores and sends nothing translated, and opens in the language of the day', async () => {
    speak('¿');
    const rig = await startRig({ settings: { maxContextTokens: 8000 } });
    const root = folderOf({ ...sources(12, 1000), 'key.ts': GOOGLE_KEY, 'a.exe': 'MZ', '.env': 'A=1' });
    Object.assign(rig.host, { roots: () => [root] });
    rig.server.fail('dailyQuota');
    await ask(rig.chat, `What is feature3, and ${GOOGLE_KEY}?`, attach(rig.chat, root));
    const calls = ['.env', 'new.ts'].map((path) => ({ name: 'edit', args: { path, newText: path } }));
    const steps = [{ text: '', calls }];
    rig.server.set({ reply: () => steps.shift() ?? 'Done.' });
    await ask(rig.chat, 'Change it');
    rig.server.set({ reply: () => '' });
    assert.equal((await rig.chat.send(draft('And now?'))).kind, 'failed');

    const told = noticesOf(rig.chat);
    for (const words of [
      '¿Made to fit',
      '¿a binary file',
      '¿Leeway is switching',
      '¿The reply held no answer',
    ])
      assert.ok(told.includes(words), `${words} in ${told}`);
    const kept = [
      rig.chat.entries(),
      await rig.leeway.ledger.read(0),
      rig.server.requests.map(({ body }) => body),
    ];
    assert.doesNotMatch(JSON.stringify(kept), /¿/);

    speak('¡');
    const reopened = await rig.restart().openChat(rig.chat.id, rig.host);
    assert.equal(noticesOf(reopened), told.replaceAll('¿', '¡'));
    assert.deepEqual(itemsOf(reopened, 'proposal')[0].missing, [
      '¡.env cannot be edited: ¡may hold secrets.',
    ]);
    const imported = await rig.leeway.importChat(
      parseImport([...toJson(reopened.entries())].join('')),
      rig.host,
    );
    assert.equal(noticesOf(imported), noticesOf(reopened));
  });

  it('can store every message, but none that would grow exponentially', () => {
    for (const pattern of PATTERNS) wordingSchema.parse(phrase(pattern));
    for (const pattern of ['{0}{0}', '{{0}{0}'])
      assert.equal(wordingSchema.safeParse(phrase(pattern, 'a')).success, false);
  });

  it('shows any phrase that an import accepts, with each figure once and nothing else filled in', () => {
    for (const [odd, shown] of [
      [{ kind: '{0} {00} {map} {1}', figures: ['a'] }, 'a {00} {map} {1}'],
      [{ kind: '{0} more', figures: Array(200_000).fill(7) }, '7 more'],
    ]) {
      const wording = wordingSchema.parse(odd);
      assert.deepEqual([translate(wording), inEnglish(wording)], [shown, shown]);
    }
  });
});

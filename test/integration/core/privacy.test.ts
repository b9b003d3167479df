import assert from 'node:assert/strict';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseImport } from '../../../src/core';
import { withoutHiddenFiles } from '../../../src/files/diffs';
import { exportText } from '../../support/export-text';
import { folderOf, GOOGLE_KEY, pdf } from '../../unit/files/fixtures';
import {
  ask,
  attach,
  closeRigs,
  conversation,
  draft,
  itemsOf,
  meterOf,
  noticesOf,
  prose,
  sources,
  startRig,
} from './rig';

afterEach(closeRigs);

const CUSTOMERS = 'Marguerite Okonkwo of Rhubarb Street owes us the whole quarter\n';
const DIARY = 'My diary opens with rhubarb, and the door with 4417-9920-38.';
const HIDDEN = /rhubarb|Okonkwo|4417-9920/i;
const SUMMARY = '## Goal\nTalk.\n## Decisions\nNone.\n## Facts\n';

const project = (more = {}) =>
  folderOf({ 'customers.csv': CUSTOMERS, 'index.ts': 'export const shown = 1;\n', ...more });
const ignore = (root, rules) => writeFileSync(join(root, '.geminiignore'), `${rules}\n`);
const bodyOf = (request) => JSON.stringify(request.body);
const isSummary = ({ system }) => system.startsWith('You summarise');
const questionWith = (chat, pattern) => itemsOf(chat, 'question').find(({ text }) => pattern.test(text)).id;

/** Checks that the text was sent at all, and that none of the requests which `act` makes holds it. */
async function assertGone(rig, act, pattern = HIDDEN) {
  const { length } = rig.server.requests;
  assert.match(rig.server.requests.map(bodyOf).join(), pattern);
  await act();
  assert.ok(rig.server.requests.length > length);
  for (const request of rig.server.requests.slice(length)) assert.doesNotMatch(bodyOf(request), pattern);
  rig.assertNoRejection();
}

/** The model makes these calls and then answers. Its summaries repeat the diary if they are shown it. */
function script(rig, ...steps) {
  rig.server.set({
    reply(request) {
      if (isSummary(request))
        return SUMMARY + (request.text.includes('rhubarb') ? 'The word is rhubarb.' : 'Made without.');
      const step = steps.shift() ?? 'Done.';
      return typeof step === 'function'
        ? step(request)
        : typeof step === 'string'
          ? step
          : { text: '', calls: [step] };
    },
  });
}

describe('a file of a folder that is moved to where it is ignored', () => {
  const withPrivate = () => project({ 'private/keep': '', '.geminiignore': 'private/\n' });

  for (const mode of ['whole', 'focus']) {
    it(`is said to be gone and no longer sent, however it was moved (${mode})`, async () => {
      const rig = await startRig({ server: { reply: () => 'Done.' } });
      const root = withPrivate();
      await ask(rig.chat, 'Which customers owe us?', attach(rig.chat, root, { mode }));
      renameSync(join(root, 'customers.csv'), join(root, 'private/customers.csv'));
      await assertGone(rig, async () => {
        await ask(rig.chat, 'And which customers owe us now?');
        assert.match(rig.last().text, /customers\.csv \(removed/);
        await ask(rig.chat, 'Thanks');
        await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id);
      });
    });
  }

  for (const inside of [true, false]) {
    it(`takes tool results and quotes with it, if the editor moved it ${inside ? 'within' : 'out of'} the folder`, async () => {
      const rig = await startRig();
      const root = withPrivate();
      script(rig, { name: 'grep', args: { pattern: 'owes' } }, `It says: ${CUSTOMERS}`);
      await ask(rig.chat, 'Who?', attach(rig.chat, root));
      const [from, to] = [
        join(root, 'customers.csv'),
        join(inside ? root : withPrivate(), 'private/old.csv'),
      ];
      renameSync(from, to);
      rig.host.movedTo = (path) => (path === from ? { path: to, name: 'old.csv' } : undefined);
      await assertGone(rig, () => ask(rig.chat, 'And now?'));
    });
  }
});

describe('a name in the map of a Focus', () => {
  for (const [rule, name] of [
    // The file of rules may itself be sent, so it does not spell the names out.
    ['layoff*', /layoffs/],
    ['merger*/', /mergers/],
  ]) {
    it(`goes when ${rule} hides it`, async () => {
      const rig = await startRig({ settings: { focusTokens: 8000 }, server: { reply: () => 'Done.' } });
      const deals = Array.from({ length: 60 }, (_, at) => [`mergers/deal-number-${at}.csv`, prose(300, at)]);
      const root = folderOf({ ...sources(20, 500), 'layoffs.md': prose(9000), ...Object.fromEntries(deals) });
      await ask(rig.chat, 'What is feature3?', attach(rig.chat, root, { mode: 'focus' }));
      assert.doesNotMatch(rig.last().text, /^(?:File|Outline).*(?:layoffs|mergers)|deal-number/m);
      ignore(root, rule);
      await assertGone(rig, () => ask(rig.chat, 'Where is feature3 used?'), name);
    });
  }
});

describe('a file that is ignored after it was sent', () => {
  for (const mode of ['whole', 'focus', 'everything']) {
    it(`is in no later request, when it was read as ${mode}`, async () => {
      const rig = await startRig();
      const root = project();
      rig.server.set({ reply: ({ system, text }) => (system.startsWith('You read one') ? text : 'Done.') });
      await ask(rig.chat, 'Which customers owe us?', attach(rig.chat, root, { mode }));
      ignore(root, '*.csv');
      await assertGone(rig, async () => {
        await ask(rig.chat, 'And which customers owe us now?');
        await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id);
        await ask(await rig.restart().openChat(rig.chat.id, rig.host), 'And after a restart?');
      });
      assert.match(rig.server.requests.slice(-2).map(bodyOf).join(), /const shown/);
      assert.doesNotMatch(JSON.stringify((await rig.chat.nextRequest(draft('Next?'))).body), HIDDEN);
    });
  }

  it('leaves the meter, and comes back when the rule goes', async () => {
    const rig = await startRig();
    const root = project({ 'customers.csv': `${CUSTOMERS}${prose(5000)}\n` });
    await ask(rig.chat, 'Who?', attach(rig.chat, root));
    const before = (await meterOf(rig.chat)).tokens;
    ignore(root, '*.csv');
    assert.ok((await meterOf(rig.chat)).tokens < before - 4500);
    rmSync(join(root, '.geminiignore'));
    await ask(rig.chat, 'Again?');
    assert.equal(rig.last().text.match(/Okonkwo/g).length, 1);
  });

  for (const [what, sourceIn] of Object.entries({
    'by name': (root) => ({ kind: 'path', path: join(root, 'customers.csv') }),
    'as a selection': (root) => ({
      kind: 'text',
      name: 'customers.csv:1',
      text: CUSTOMERS,
      path: join(root, 'customers.csv'),
      firstLine: 1,
    }),
    'in a diff': (root) => ({
      kind: 'text',
      name: 'changes.diff',
      ...withoutHiddenFiles(`--- a/customers.csv\n+++ b/customers.csv\n@@ -0,0 +1 @@\n+${CUSTOMERS}`, root),
    }),
  })) {
    it(`goes too if it was attached ${what}, and the user is told`, async () => {
      const rig = await startRig();
      const root = project();
      await ask(rig.chat, 'Who?', rig.chat.attachment(sourceIn(root), []));
      ignore(root, '*.csv');
      await assertGone(rig, async () => {
        await ask(rig.chat, 'And now?');
        await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id);
      });
      assert.match(noticesOf(rig.chat), /is no longer sent: ignored by \.geminiignore/);
    });
  }

  it('is sent for as long as the user has named it in spite of the rule', async () => {
    const rig = await startRig();
    const root = project({ '.geminiignore': '*.csv' });
    await ask(rig.chat, 'Who?', attach(rig.chat, join(root, 'customers.csv')));
    await ask(rig.chat, 'And now?');
    assert.match(rig.last().text, HIDDEN);
  });

  it('goes from the results of tools and from replies that quote it', async () => {
    const rig = await startRig();
    const root = project();
    script(
      rig,
      { name: 'grep', args: { pattern: 'owes' } },
      `It says "${CUSTOMERS.trim()}", so write to her.`,
    );
    await ask(rig.chat, 'Who?', attach(rig.chat, root));
    ignore(root, 'customers.csv');
    await assertGone(rig, () => ask(rig.chat, 'And now?'));
    assert.match(bodyOf(rig.last()), /Withdrawn.*It says \\"\[masked\]\\", so write to her/);
    assert.match(itemsOf(rig.chat, 'answer')[0].text, HIDDEN);
  });

  it('goes between two steps of one send, and from a retry', async () => {
    for (const reply of [
      { text: '', calls: [{ name: 'grep', args: { pattern: 'owes' } }] },
      { fault: 'empty' },
    ]) {
      const rig = await startRig();
      const root = project();
      script(rig, () => (ignore(root, '*.csv'), reply));
      await ask(rig.chat, 'Who?', attach(rig.chat, root));
      assert.deepEqual(
        rig.questions().map((request) => HIDDEN.test(bodyOf(request))),
        [true, false],
      );
    }
  });

  it('is not sent if it is ignored while the cost is being confirmed', async () => {
    const rig = await startRig({ settings: { confirmAboveUsd: 0 } });
    const root = project();
    rig.host.confirm = async () => (ignore(root, '*.csv'), 'yes');
    await ask(rig.chat, 'Who?', attach(rig.chat, root));
    assert.match(rig.last().text, /const shown/);
    assert.doesNotMatch(rig.server.requests.map(bodyOf).join(), HIDDEN);
  });

  it('is not sent if it is ignored while the request waits for a quota', async () => {
    const rig = await startRig({ server: { requestsPerMinute: 1 } });
    const root = project();
    await ask(rig.chat, 'Who?', attach(rig.chat, root));
    await ask(rig.chat, 'This teaches the quota');
    rig.chat.subscribe(() => rig.chat.activity.kind === 'waiting' && ignore(root, '*.csv'));
    const { length } = rig.server.requests;
    await ask(rig.chat, 'And now?');
    assert.deepEqual(
      rig.server.requests.slice(length).map((request) => HIDDEN.test(bodyOf(request))),
      [false],
    );
  });

  it('goes from Read everything in mid-course, and the files beside it are read again', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const root = project({ ...sources(12, 3000), 'z.csv': CUSTOMERS });
    rig.server.set({
      reply({ system, text }) {
        ignore(root, '*.csv');
        return system.startsWith('You read one')
          ? (text.match(/.*Okonkwo.*|feature\d+/g) ?? ['none']).join('\n')
          : 'Done.';
      },
    });
    await ask(rig.chat, 'List all', attach(rig.chat, root, { mode: 'everything' }));
    const [first, ...rest] = rig.server.requests.map(bodyOf);
    assert.match(first, HIDDEN);
    assert.doesNotMatch(rest.join(), HIDDEN);
    assert.equal(new Set(rig.last().text.match(/feature\d+/g)).size, 12);
  });
});

describe('Leave Out', () => {
  async function compressedChat(rig) {
    const contents = conversation(30, 300);
    contents[10].parts[0].text = DIARY;
    const chat = await rig.importing(contents);
    script(rig);
    await chat.applyCompression(await chat.previewCompression({ strategy: 'summary', targetTokens: 4000 }));
    await ask(chat, 'Go on');
    assert.match(rig.last().text, /The word is rhubarb/);
    return chat;
  }

  it('has a summary that took the message in made again, once, with the words that the user added', async () => {
    const rig = await startRig();
    const chat = await compressedChat(rig);
    const [{ id, summary }] = itemsOf(chat, 'checkpoint');
    await chat.editSummary(id, `${summary}\nAnswer in Welsh.`);
    await chat.mark(questionWith(chat, HIDDEN), 'leftOut');
    await assertGone(rig, async () => {
      await ask(chat, 'What opens my diary?');
      await ask(chat, 'And the door?');
    });
    assert.match(rig.last().text, /Made without\.\s+Answer in Welsh/);
    assert.match(itemsOf(chat, 'checkpoint')[0].summary, /Made without/);
    assert.equal(rig.summaries().length, 2);
  });

  it('sends no summary while a new one cannot be had, and gives the old one to no summariser', async () => {
    const rig = await startRig();
    const chat = await compressedChat(rig);
    await chat.mark(questionWith(chat, HIDDEN), 'leftOut');
    rig.server.set({ reply: (request) => (isSummary(request) ? { fault: 'blockedReply' } : 'Done.') });
    await assertGone(rig, async () => {
      await ask(chat, 'What opens my diary?');
      await chat.previewCompression({ strategy: 'summary', targetTokens: 2000 });
    });
  });

  it('withdraws the results that found the message, and what replies repeat of it', async () => {
    const rig = await startRig();
    const chat = await compressedChat(rig);
    script(rig, { name: 'search', args: { query: 'diary door' } }, 'Your code is 4417-9920-38.');
    await ask(chat, 'What is my code?');
    await chat.mark(questionWith(chat, HIDDEN), 'leftOut');
    const read = (message) => ({ name: 'read', args: { message } });
    script(rig, { name: 'search', args: { query: 'code diary' } }, read(65), read(66));
    await assertGone(rig, () => ask(chat, 'Once more?'));
    assert.match(rig.last().text, /Your code is \[masked\]/);
  });

  it('takes with a question what was attached to it, and brings both back', async () => {
    const rig = await startRig();
    await ask(
      rig.chat,
      'What is in this log?',
      rig.chat.attachment({ kind: 'text', name: 'paste', text: DIARY }, []),
    );
    const [{ id }] = itemsOf(rig.chat, 'question');
    await rig.chat.mark(id, 'leftOut');
    assert.equal(itemsOf(rig.chat, 'question')[0].attachments[0].mark, 'leftOut');
    await assertGone(rig, () => ask(rig.chat, 'And now?'));
    await rig.chat.mark(id, 'none');
    await ask(rig.chat, 'And now?');
    assert.match(rig.last().text, HIDDEN);
  });

  it('takes the bulk of a question that was too long to send whole', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    await ask(rig.chat, `What opens my diary?\n${prose(15_000)}\n${DIARY}\n${prose(15_000, 2)}`);
    await rig.chat.mark(itemsOf(rig.chat, 'question')[0].id, 'leftOut');
    await assertGone(rig, () => ask(rig.chat, 'What opens my diary?'));
  });

  it('leaves the code of replies alone when a file is left out to save room', async () => {
    const rig = await startRig();
    const code = 'export function addTheseNumbers(first, second) { return first + second; }';
    const file = attach(rig.chat, join(folderOf({ 'a.js': code }), 'a.js'));
    script(rig, code);
    await ask(rig.chat, 'Tidy this', file);
    await rig.chat.mark(file.id, 'leftOut');
    await ask(rig.chat, 'Test it');
    assert.equal(rig.last().text.split(code).length, 2);
  });
});

describe('a chat that format 1 stored', () => {
  it('is held to the masks and the rules of today, though it recorded no sources', async () => {
    const rig = await startRig();
    const root = project({ 'db.php': "define('DB_PASSWORD', 'Tr0ub4dor3');\n", 'list.txt': 'quince\n' });
    script(rig, { name: 'search', args: { query: 'Okonkwo owes' } }, 'It is Tr0ub4dor3.');
    await ask(rig.chat, 'Who?', attach(rig.chat, root), attach(rig.chat, join(root, 'list.txt')));
    const asStored = JSON.stringify(rig.chat.entries(), (name, value) => {
      if (['sources', 'origins', 'maskVersion'].includes(name)) return undefined;
      if (name === 'output' && typeof value === 'string')
        return `File ${basename(root)}/customers.csv:1\n${CUSTOMERS}`;
      return typeof value === 'string' ? value.replace('[masked]', 'Tr0ub4dor3') : value;
    });
    const chat = await rig.leeway.newChat(rig.host).load(JSON.parse(asStored));
    ignore(root, '*.csv\nlist.txt');
    await assertGone(rig, () => ask(chat, 'And now?'), /Okonkwo owes us|Rhubarb|Tr0ub4dor3|quince/);
    assert.match(bodyOf(rig.last()), /const shown.*Withdrawn|Withdrawn.*const shown/);
  });
});

describe('a credential', () => {
  const KEY = new RegExp(GOOGLE_KEY);
  const actionOf = (chat) => itemsOf(chat, 'notice').flatMap(({ notice }) => notice.actions ?? [])[0];

  it('is masked in a typed message, which one click sends as typed', async () => {
    const rig = await startRig();
    await ask(rig.chat, `Why is ${GOOGLE_KEY} refused?`);
    assert.match(rig.last().text, /Why is \[masked\] refused/);
    assert.match(itemsOf(rig.chat, 'question')[0].text, KEY);
    const action = actionOf(rig.chat);
    assert.equal(action.kind, 'sendAsTyped');
    assert.doesNotMatch(rig.server.requests.map(bodyOf).join(), KEY);

    assert.deepEqual(await rig.chat.sendAsTyped(action.question), { kind: 'answered' });
    assert.match(rig.last().text, KEY);
    await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id);
    assert.match(rig.last().text, KEY);
    assert.equal(actionOf(rig.chat), undefined);
    await ask(rig.chat, 'My password is Tr0ub4dor&3, if that helps');
    assert.match(rig.last().text, /password is \[masked\]/);
  });

  it('is masked in an imported chat, the instructions, a summary and its focus', async () => {
    const rig = await startRig();
    rig.instructions = { name: 'GEMINI.md', text: `Test with ${GOOGLE_KEY}.` };
    const contents = conversation(30, 300);
    contents[2].parts[0].text = `Take ${GOOGLE_KEY}`;
    contents[3].parts = [{ functionCall: { name: 'shell', args: { command: `login ${GOOGLE_KEY}` } } }];
    contents[4].parts = [{ functionResponse: { name: 'shell', response: { output: `KEY=${GOOGLE_KEY}` } } }];
    const chat = await rig.importing(contents);
    script(rig);
    await ask(chat, 'Go on');
    assert.equal(bodyOf(rig.last()).match(/\[masked\]/g).length >= 4, true);
    await chat.applyCompression(
      await chat.previewCompression({ strategy: 'summary', targetTokens: 4000, focus: GOOGLE_KEY }),
    );
    await chat.editSummary(itemsOf(chat, 'checkpoint')[0].id, `The key is ${GOOGLE_KEY}`);
    await ask(chat, 'Go on');
    assert.match(rig.last().text, /The key is \[masked\]/);
    assert.doesNotMatch(rig.server.requests.map(bodyOf).join(), KEY);
    rig.assertNoRejection();
  });

  it('is masked in an export that claims to hold none, also after a restart', async () => {
    const rig = await startRig();
    const clean = exportText((await rig.importing(conversation(1, 20))).entries());
    assert.match(clean, /"maskVersion"/);
    const forged = parseImport(clean.replace('Question 0.', `Take ${GOOGLE_KEY}.`));
    const { id } = await rig.leeway.importChat(forged, rig.host);
    await ask(await rig.restart().openChat(id, rig.host), 'Go on');
    assert.match(rig.last().text, /Take \[masked\]/);
  });

  it('is masked in a PDF, which then goes as its text', async () => {
    const rig = await startRig();
    const root = folderOf({
      'a.pdf': pdf(['Welcome. Your password is Tr0ub4dor&3']),
      'b.pdf': pdf(['Welcome.']),
    });
    await ask(rig.chat, 'Look', attach(rig.chat, join(root, 'a.pdf')), attach(rig.chat, join(root, 'b.pdf')));
    assert.match(rig.last().text, /Your password is \[masked\]/);
    assert.equal(bodyOf(rig.last()).match(/application\/pdf","data|"data":"JVBER/g).length, 1);
  });

  it('does not pass for the last one in its file', async () => {
    const rig = await startRig();
    await ask(rig.chat, 'Look', attach(rig.chat, folderOf({ 'a.ts': `use('${GOOGLE_KEY}')` })));
    assert.match(noticesOf(rig.chat), /Credentials masked.*Others may have been missed/);
  });
});

import assert from 'node:assert/strict';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, conversation, draft, itemsOf, prose, sources, startRig } from './rig';

afterEach(closeRigs);

const RECENT_FIRST = { compression: { strategy: 'recent-first', preserveRecent: 4, summaryRatio: 0.2 } };
const resultsOf = (request) =>
  request.body.contents.at(-1).parts.flatMap((part) => part.functionResponse?.response ?? []);

/** The model makes these steps of calls, one after another, and then answers. */
function script(rig, ...steps) {
  rig.server.set({ reply: () => (steps.length > 0 ? { text: '', calls: steps.shift() } : 'Done.') });
}

describe('the model’s tools', () => {
  it('are offered once there are files, though all were sent whole', async () => {
    const rig = await startRig();
    await ask(rig.chat, 'Hello');
    assert.equal(rig.last().body.tools, undefined);
    await ask(rig.chat, 'And now?', attach(rig.chat, folderOf({ 'a.txt': 'Hello' })));
    const names = rig.last().body.tools[0].functionDeclarations.map(({ name }) => name);
    for (const name of ['search', 'grep', 'list', 'read']) assert.ok(names.includes(name), name);
  });

  it('list every use of a name with its total, however little of it the Focus holds', async () => {
    const rig = await startRig({ settings: { focusTokens: 5000 }, server: { window: 100_000 } });
    const files = Object.entries(sources(103, 1200)).map(([path, text]) => [path, `${text}clientIP();\n`]);
    const folder = attach(rig.chat, folderOf(Object.fromEntries(files)));
    script(rig, [{ name: 'grep', args: { pattern: '\\bclientIP\\(', path: null } }]);
    await ask(rig.chat, 'List every use of clientIP', folder);
    const [{ output, ...rest }] = resultsOf(rig.last());
    assert.match(output, /^103 matching lines in 103 files/);
    assert.equal(new Set(output.match(/module\d+\.ts:79: clientIP/g)).size, 103);
    assert.deepEqual(rest, {});
    assert.equal(rig.server.requests.length, 2);
  });

  it('search only for what the model lacks, and go on until nothing is left', async () => {
    const rig = await startRig({ settings: { focusTokens: 5000 }, server: { window: 100_000 } });
    const files = Object.entries(sources(140, 800)).map(([path, text], at) => [
      path,
      at < 40 ? `clientIP(${at});\n${text}` : text,
    ]);
    const search = [{ name: 'search', args: { query: 'clientIP' } }];
    script(rig, [...search, ...search], search, search, search, search, search);
    await ask(rig.chat, 'Who calls clientIP?', attach(rig.chat, folderOf(Object.fromEntries(files))));
    const uses = JSON.stringify(rig.last().body.contents).match(/clientIP\(\d+\)/g);
    assert.deepEqual([uses.length, new Set(uses).size], [40, 40]);
    assert.match(resultsOf(rig.questions()[1])[0].output, /Search again for the next best/);
    assert.match(resultsOf(rig.last())[0].output, /^Nothing beyond/);
  });

  it('search and read what was compressed away, but not what the user left out', async () => {
    const rig = await startRig({ settings: RECENT_FIRST, server: { window: 20_000 } });
    const contents = conversation(60, 300);
    contents[20].parts[0].text = 'The vault opens with tamarind.';
    contents[30].parts[0].text = 'The vault of my diary opens with rhubarb.';
    const chat = await rig.importing(contents);
    await chat.mark(itemsOf(chat, 'question')[15].id, 'leftOut');
    const read = (message) => ({ name: 'read', args: { message } });
    script(rig, [{ name: 'search', args: { query: 'vault' } }, read(21), read(31), read(999)]);
    await ask(chat, 'How does the vault open?');

    const [found, opened, hidden, missing] = resultsOf(rig.last());
    assert.match(found.output, /tamarind/);
    assert.match(opened.output, /tamarind/);
    assert.ok(hidden.error && missing.error);
    assert.doesNotMatch(JSON.stringify(rig.server.requests.map(({ body }) => body)), /rhubarb/);
    assert.deepEqual(itemsOf(chat, 'tool')[0].steps, [
      'Searched for "vault"',
      'Read message 21',
      'Read message 31 (failed)',
      'Read message 999 (failed)',
    ]);
    rig.assertNoRejection();
  });

  it('cut a result of two windows, with a way to read on', async () => {
    const rig = await startRig({ settings: RECENT_FIRST, server: { window: 20_000 } });
    const contents = conversation(5, 100);
    contents[3].parts[0].text = prose(40_000);
    const chat = await rig.importing(contents);
    const pages = [];
    rig.server.set({
      reply(request) {
        const output = resultsOf(request)[0]?.output;
        if (output) pages.push(output.replace(/^.*\n|\n.*$/g, ''));
        const offset = Number(output?.match(/give offset (\d+)/)[1] ?? 0);
        return pages.length < 3
          ? { text: '', calls: [{ name: 'read', args: { message: 4, offset } }] }
          : 'Done.';
      },
    });
    await ask(chat, 'Read it');
    assert.ok(pages.join('').length > 10_000 && contents[3].parts[0].text.startsWith(pages.join('')));
    rig.assertNoRejection();
  });

  it('reach all that is attached and nothing else', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const root = folderOf({ ...sources(100, 500), '.env': 'TOKEN=quince' });
    const outside = folderOf({ 'private.txt': 'quince' });
    const { label } = attach(rig.chat, root);
    const paths = [
      `${label}/src/module77.ts`,
      `${label}/.env`,
      `${outside}/private.txt`,
      `${label}/../../etc/passwd`,
    ];
    script(
      rig,
      paths.map((path) => ({ name: 'read', args: { path } })),
      [
        { name: 'search', args: { query: 'feature93' } },
        { name: 'search' },
        { name: 'read' },
        { name: 'delete' },
      ],
    );
    await ask(rig.chat, 'What is feature1?', attach(rig.chat, root));
    const [file, ...refused] = resultsOf(rig.questions()[1]);
    const [found, ...mistaken] = resultsOf(rig.last());
    assert.match(file.output, /function feature77/);
    assert.match(found.output, /module93\.ts/);
    assert.equal(JSON.stringify(rig.last().body.contents).match(/function feature93/g).length, 1);
    assert.ok([...refused, ...mistaken].every(({ error }) => error));
    rig.assertNoRejection();
  });

  it('end after eight steps within the budget, even if the model never stops calling', async () => {
    const rig = await startRig({ settings: RECENT_FIRST, server: { window: 8000 } });
    const chat = await rig.importing(conversation(60, 300));
    let message = 0;
    rig.server.set({
      reply: () => ({
        text: '',
        calls: Array.from({ length: 10 }, () => ({ name: 'read', args: { message: ++message } })),
      }),
    });
    const { notice } = await chat.send(draft('Find it'));
    assert.match(notice.text, /kept calling tools/);
    assert.equal(itemsOf(chat, 'tool').length, 8);
    assert.equal(rig.questions()[8].body.toolConfig.functionCallingConfig.mode, 'NONE');
    rig.assertNoRejection();

    script(rig);
    assert.equal((await chat.retry()).kind, 'answered');
    await ask(chat, 'Thanks');
    rig.assertNoRejection();
  });

  it('stop before the send costs more than the user allows', async () => {
    const rig = await startRig({
      settings: { ...RECENT_FIRST, confirmAboveUsd: 0.17 },
      server: { window: 50_000 },
    });
    const chat = await rig.importing(conversation(100, 300));
    rig.server.set({
      reply: ({ body }) =>
        body.toolConfig
          ? 'Done.'
          : { text: '', thinkingTokens: 1500, calls: [{ name: 'read', args: { message: 5 } }] },
    });
    await ask(chat, 'Find it');
    assert.ok(itemsOf(chat, 'tool').length < 3 && itemsOf(chat, 'answer').at(-1).costUsd <= 0.17);
    assert.deepEqual(rig.asked, []);
  });
});

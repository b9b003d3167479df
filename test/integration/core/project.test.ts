import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, GOOGLE_KEY } from '../../unit/files/fixtures';
import { linesOf } from '../../unit/retrieval/support';
import { ask, attach, closeRigs, conversation, itemsOf, meterOf, prose, sources, startRig } from './rig';

afterEach(closeRigs);

const FILES = {
  '.env': 'PASSWORD=quince\n',
  '.gitignore': 'private/\n',
  'private/plan.md': 'quince\n',
  'lib/cart.js': `export function total() {}\nconst key = '${GOOGLE_KEY}';\n`,
  'lib/customers.js': 'const names = "rhubarb";\n',
  'lib/long.js': linesOf(2000, (at) => `step(${at + 1});`),
  'lib/order.js': 'const a = 1;\ntotal(); // total\n',
};

/** A chat that may see a workspace named `shop`. */
async function startProject(files = {}, options = {}) {
  const rig = await startRig(options);
  const root = folderOf({ ...FILES, ...files });
  const project = { isOn: true, view: undefined };
  const host = Object.assign(rig.host, {
    project: () =>
      project.isOn ? { folders: [{ path: root, name: 'shop' }], view: project.view } : undefined,
  });
  return {
    rig,
    root,
    project,
    host,
    chat: rig.chat,
    show: (path, more = {}) =>
      (project.view = { path: join(root, path), visible: [1, 40], cursor: 1, ...more }),
    sent: () => JSON.stringify(rig.last().body),
    /** Has the model make one call, and gives what it got. */
    call: async (name, args) => {
      const replies = [{ text: '', calls: [{ name, args }] }];
      rig.server.set({ reply: () => replies.shift() ?? 'Done.' });
      await ask(rig.chat, `Use ${name} ${rig.server.requests.length}`);
      const { output, error } = rig.last().body.contents.at(-1).parts[0].functionResponse.response;
      return output ?? error;
    },
  };
}

describe('with nothing attached, the model', () => {
  it('gets a map, the visible lines and the selection, in about 5,000 tokens', async () => {
    const many = Object.fromEntries(
      Array.from({ length: 1500 }, (_, at) => [`part${at % 150}/file${at}.ts`, '']),
    );
    const { rig, chat, show } = await startProject(many);
    show('lib/long.js', { visible: [100, 140], selection: { lines: [700, 701] } });
    const { tokens } = await meterOf(chat, 'What does this do?');
    await ask(chat, 'What does this do?');
    const { text } = rig.last();
    assert.match(
      text,
      /Map of shop \(1,50\d files\)[^]*shows shop\/lib\/long\.js, with lines 700-701 selected/,
    );
    for (const line of [100, 140, 700]) assert.ok(text.includes(`\n${line}|step(${line});\n`));
    assert.doesNotMatch(text, /step\((99|141)\)/);
    assert.ok(rig.last().tokens < 5000 && Math.abs(tokens - rig.last().tokens) < 100);
  });

  it('is told only what is new, after all of the request before', async () => {
    const { rig, chat, root, show } = await startProject();
    const added = async () => {
      const before = rig.last();
      await ask(chat, 'And this?');
      assert.deepEqual(rig.last().body.contents.slice(0, before.body.contents.length), before.body.contents);
      assert.deepEqual([rig.last().system, rig.last().body.tools], [before.system, before.body.tools]);
      return rig.last().question;
    };
    show('lib/order.js');
    await ask(chat, 'What is this?');
    assert.equal(await added(), 'And this?');
    show('lib/cart.js', { selection: { lines: [1, 1], columns: [16, 21] } });
    assert.match(
      await added(),
      /^\[.* shop\/lib\/cart\.js, with "total" in line 1 selected\.\]\nFile shop\/lib\/cart\.js/,
    );
    show('lib/order.js');
    assert.doesNotMatch(await added(), /File /);
    writeFileSync(join(root, 'lib/order.js'), 'const b = 2;\n');
    writeFileSync(join(root, 'lib/new.js'), '');
    assert.match(await added(), /^\[shop\/lib\/order\.js has changed[^]*1\|const b = 2;/);
    assert.equal(await added(), 'And this?');
  });

  it('hears once that a file that it read has changed', async () => {
    const { rig, chat, root, call } = await startProject();
    await call('read', { path: 'lib/order.js' });
    await call('search', { query: 'names' });
    await ask(chat, 'And?');
    assert.equal(rig.last().question, 'And?');
    writeFileSync(join(root, 'lib/order.js'), 'const b = 2;\n');
    for (const question of ['And now?', 'And then?']) await ask(chat, question);
    assert.equal(rig.last().text.match(/order\.js has changed/g).length, 1);
  });

  it('is not given again by a search what it has read, or what the editor showed', async () => {
    const { show, call } = await startProject({ 'lib/tax.js': 'total(tax);\n' });
    show('lib/cart.js');
    await call('read', { path: 'lib/order.js' });
    assert.deepEqual((await call('search', { query: 'total' })).match(/\w+\.js/g), ['tax.js']);
  });

  it('answers again about the file that was open when the question was asked', async () => {
    const { rig, chat, show } = await startProject();
    show('lib/order.js');
    await ask(chat, 'What is this?');
    show('lib/cart.js');
    await chat.regenerate(itemsOf(chat, 'answer')[0].id);
    assert.deepEqual(rig.last().body.contents, rig.questions()[0].body.contents);
  });

  it('sees no credential and no hidden file, though it is open and selected', async () => {
    const { rig, chat, show, call } = await startProject();
    for (const path of ['.env', 'private/plan.md', '../elsewhere.txt', 'lib/cart.js']) {
      show(path, { selection: { lines: [2, 2], columns: [13, 50] } });
      await ask(chat, `Look ${path.length}`);
    }
    assert.match(
      await call('grep', { pattern: 'quince|key =' }),
      /^1 matching line.*\nshop\/lib\/cart\.js:2: const key = '\[masked\]'/,
    );
    const all = JSON.stringify(
      rig.server.requests.map(({ body }) => body.contents.filter(({ role }) => role === 'user')),
    );
    assert.doesNotMatch(all, new RegExp(`quince|plan\\.md|elsewhere|${GOOGLE_KEY.slice(0, 12)}`));
  });

  for (const how of ['ignored', 'left out', 'switched off']) {
    it(`loses a file that it has seen once that is ${how}`, async () => {
      const { chat, root, project, show, sent, call } = await startProject();
      show('lib/customers.js');
      const attachment = attach(chat, join(root, 'lib/customers.js'));
      assert.match(await call('grep', { pattern: 'names =' }), /rhubarb/);
      if (how === 'ignored') writeFileSync(join(root, '.geminiignore'), 'customers.js\n');
      if (how === 'switched off') project.isOn = false;
      if (how === 'left out') {
        await ask(chat, 'Here', attachment);
        await chat.mark(attachment.id, 'leftOut');
      }
      await ask(chat, 'And now?');
      assert.doesNotMatch(sent(), /rhubarb|customers/);
      assert.equal(sent().includes('Map of shop'), project.isOn);
      if (project.isOn) assert.match(await call('grep', { pattern: 'names =' }), /^0 matching lines/);
    });
  }

  it('keeps the map and the view through compressions, within a small window', async () => {
    const { rig, root, host, show } = await startProject(sources(30, 900), { server: { window: 12_000 } });
    const chat = await rig.leeway.importChat({ kind: 'contents', contents: conversation(8, 400) }, host);
    for (let file = 0; file < 12; file++) {
      show(`src/module${file}.ts`);
      await ask(chat, prose(500, file));
      assert.match(rig.last().text, new RegExp(`Map of shop[^]*function feature${file}\\(`), root);
    }
    assert.ok(itemsOf(chat, 'checkpoint').length > 0);
    rig.assertNoRejection();
  });

  it('gets references from the language service, and from the text where there is none', async () => {
    const { root, host, call } = await startProject();
    const asked = [];
    let places = [{ location: join(root, 'lib/order.js'), line: 2 }];
    Object.assign(host, { findSymbol: async (...question) => (asked.push(question), places) });
    assert.match(
      await call('symbol', { name: 'total()', find: 'references' }),
      /^The language service found 1 line.*\nshop\/lib\/order\.js:2: total/,
    );
    assert.deepEqual(asked, [
      [
        'references',
        'total',
        { location: join(root, 'lib/cart.js'), line: 1, column: 16, isDefinition: true },
      ],
    ]);
    places = [];
    assert.match(
      await call('symbol', { name: 'total', find: 'references' }),
      /^No language service.* 2 lines:\n.*cart\.js:1.*\n.*order\.js:2/,
    );
    assert.match(
      await call('symbol', { name: 'total', find: 'definition' }),
      /^No language service.*\n.*cart\.js:1.*\n$/,
    );
  });
});

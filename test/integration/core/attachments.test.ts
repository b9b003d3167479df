import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GOOGLE_KEY, folderOf, pdf, png } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, draft, itemsOf, meterOf, noticesOf, prose, sources, startRig } from './rig';

afterEach(closeRigs);

const readings = (rig) =>
  rig.server.requests.filter(({ system, status }) => system.startsWith('You read one') && status === 200);

describe('an attachment that fits', () => {
  it('is read in part if it is a selection, whose lines are given once', async () => {
    const rig = await startRig();
    const source = { kind: 'text', name: 'src/a.py:17-18', text: 'one\ntwo\n', firstLine: 17 };
    await ask(rig.chat, 'Explain', rig.chat.attachment(source, []));
    assert.match(rig.last().text, /^File src\/a\.py:17-18\n/m);
    const { whole, partial } = itemsOf(rig.chat, 'answer')[0].coverage;
    assert.deepEqual([whole, partial], [0, 1]);
  });

  it('is one file, under one path, when it is attached by itself and in its folder', async () => {
    const rig = await startRig();
    const root = folderOf(sources(3, 10));
    const folder = attach(rig.chat, root);
    const name = `${folder.label}/src/module1.ts`;
    const file = rig.chat.attachment({ kind: 'path', path: join(root, 'src/module1.ts'), name }, [folder]);
    await ask(rig.chat, 'Explain', folder, file);
    const { whole, total } = itemsOf(rig.chat, 'answer')[0].coverage;
    assert.deepEqual([file.label, whole, total], [name, 3, 3]);
  });

  it('goes whole and once, with what was skipped or masked said', async () => {
    const rig = await startRig();
    const root = folderOf({
      ...sources(3, 100),
      '.env': 'A=quince',
      'config.js': `const key = '${GOOGLE_KEY}';\n`,
    });
    const { tokens } = await meterOf(rig.chat, 'Explain', attach(rig.chat, root));
    await ask(rig.chat, 'Explain', attach(rig.chat, root));
    assert.equal(tokens, rig.last().tokens);
    await ask(rig.chat, 'Again', attach(rig.chat, `${root}/`));
    assert.equal(rig.last().text.match(/function feature1/g).length, 1);
    assert.doesNotMatch(
      JSON.stringify([rig.last().body, rig.chat.entries()]),
      new RegExp(`quince|${GOOGLE_KEY}`),
    );
    assert.match(noticesOf(rig.chat), /\.env: [^]*Credentials masked.*config\.js: 1 masked/);
    const [answer] = itemsOf(rig.chat, 'answer');
    assert.deepEqual(answer.coverage, { total: 4, whole: 4, partial: 0, outline: 0 });
    assert.equal(rig.chat.coverage(answer.id).length, 4);
    assert.equal(await rig.chat.locate('src/module1.ts'), join(root, 'src/module1.ts'));
  });

  it('is read again where it changed, after the prefix that was sent', async () => {
    const rig = await startRig();
    const root = folderOf(sources(10, 1000));
    await ask(rig.chat, 'Explain', attach(rig.chat, root));
    const first = rig.last();
    writeFileSync(join(root, 'src/module2.ts'), 'export const persimmon = 1;\n');
    await ask(rig.chat, 'And now?');
    assert.deepEqual(rig.last().body.contents[0], first.body.contents[0]);
    assert.match(rig.last().question, /persimmon/);
    assert.ok(rig.last().tokens < first.tokens + 500);

    // A deleted file's text goes, which changes the prefix once.
    rmSync(join(root, 'src/module3.ts'));
    await ask(rig.chat, 'And without it?');
    const without = rig.last();
    assert.match(without.question, /module3/);
    assert.doesNotMatch(without.text, /feature3/);
    await ask(rig.chat, 'Thanks');
    assert.deepEqual(rig.last().body.contents.slice(0, -2), without.body.contents);
  });

  it('never overflows, however often it changes', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const path = join(folderOf({ 'notes.txt': prose(9000) }), 'notes.txt');
    await ask(rig.chat, 'Read', attach(rig.chat, path));
    for (let version = 2; version < 7; version++) {
      writeFileSync(path, `Version ${version}\n${prose(9000, version)}`);
      await ask(rig.chat, 'Again');
      assert.match(rig.last().text, new RegExp(`Version ${version}`));
    }
    rig.assertNoRejection();
  });

  it('stays as it was sent when it can no longer be read, and can be left out', async () => {
    const rig = await startRig();
    const root = folderOf(sources(2, 100));
    await ask(rig.chat, 'Explain', attach(rig.chat, root));
    rmSync(root, { recursive: true });
    await ask(rig.chat, 'And now?');
    assert.match(rig.last().text, /feature1/);
    assert.match(noticesOf(rig.chat), /can no longer be read/);
    await rig.chat.mark(attach(rig.chat, root).id, 'leftOut');
    await ask(rig.chat, 'Without it');
    assert.doesNotMatch(rig.last().text, /function feature1/);
  });

  it('moves to Focus at a checkpoint, and back on Undo', async () => {
    const rig = await startRig({ settings: { focusTokens: 5000 }, server: { window: 100_000 } });
    await ask(rig.chat, 'Explain', attach(rig.chat, folderOf(sources(60, 1000))));
    await ask(rig.chat, 'More');
    const preview = await rig.chat.previewCompression({});
    assert.equal(preview.focused.length, 1);
    await rig.chat.applyCompression(preview);
    await ask(rig.chat, 'What is feature7?');
    assert.ok(rig.last().tokens < 7000 && rig.last().text.includes('function feature7'));
    await rig.chat.undoCompression();
    await ask(rig.chat, 'And all of it?');
    assert.equal(rig.last().text.match(/function feature\d+/g).length, 60);
  });

  it('is refused, with nothing saved, if it is missing, empty, or an unconfirmed secret', async () => {
    const rig = await startRig();
    const root = folderOf({ '.env': 'TOKEN=quince\n' });
    rig.consent = 'no';
    for (const [path, why] of [
      [join(root, 'gone'), /gone/],
      [root, /no file that can be sent/],
      [join(root, '.env'), /looks like a secret/],
    ]) {
      const { kind, notice } = await rig.chat.send(draft('Explain', attach(rig.chat, path)));
      assert.equal(kind, 'refused');
      assert.match(notice.text, why);
    }
    assert.deepEqual([rig.chat.entries(), rig.server.requests], [[], []]);
    rig.consent = 'yes';
    await ask(rig.chat, 'Explain', attach(rig.chat, join(root, '.env')));
    assert.match(rig.last().text, /TOKEN=quince/);
  });

  it('is stored masked when it is a selection or a dropped file', async () => {
    const rig = await startRig();
    const text = `const key = '${GOOGLE_KEY}';\n`;
    const sources = [
      { kind: 'text', name: 'selection', text },
      { kind: 'bytes', name: 'dropped.js', data: Buffer.from(text).toString('base64') },
    ];
    await ask(rig.chat, 'Explain', ...sources.map((source) => rig.chat.attachment(source, [])));
    await ask(await rig.restart().openChat(rig.chat.id, rig.host), 'Again');
    assert.equal(rig.last().text.match(/const key = '\[masked\]'/g).length, 2);
    const stored = JSON.stringify(rig.chat.entries());
    assert.ok(!stored.includes(GOOGLE_KEY) && !stored.includes(sources[1].data));
    assert.equal(noticesOf(rig.chat).match(/Credentials masked/g).length, 2);
  });

  it('gets a label of its own beside another of the same name', async () => {
    const { chat } = await startRig();
    const first = chat.attachment({ kind: 'path', path: '/a/src' }, []);
    assert.equal(chat.attachment({ kind: 'path', path: '/b/src' }, [first]).label, 'src (2)');
  });
});

describe('media', () => {
  it('counts a PDF of 8 MB by its pages, and five images of 1 MB in thousands', async () => {
    const rig = await startRig();
    const images = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`${number}.png`, png(1e6 + number)]));
    const root = folderOf({ 'paper.pdf': pdf(['One', 'Two', 'Three'], 8e6), ...images });
    await ask(rig.chat, 'Read', attach(rig.chat, join(root, 'paper.pdf')));
    assert.ok(rig.last().bytes > 1e7 && rig.last().tokens < 2400);

    const other = rig.leeway.newChat(rig.host);
    for (const name of Object.keys(images)) await ask(other, 'Look', attach(other, join(root, name)));
    const { tokens } = await meterOf(other);
    assert.ok(tokens > 5600 && tokens < 7000);
    rig.assertNoRejection();
  });

  it('shrinks by bytes when the payload is too large, naming what was left out', async () => {
    const rig = await startRig({ server: { payloadLimit: 2e6 } });
    const root = folderOf({ 'small.png': png(5e5), 'large.png': png(3e6) });
    await ask(
      rig.chat,
      'Look',
      attach(rig.chat, join(root, 'small.png')),
      attach(rig.chat, join(root, 'large.png')),
    );
    assert.deepEqual([rig.rejections().length, rig.last().bytes > 5e5], [1, true]);
    assert.match(noticesOf(rig.chat), /Media left out.*: large\.png/);
    assert.doesNotMatch(noticesOf(rig.chat), /search and read|bears most/);
    assert.match(rig.last().text, /large\.png \(an image or PDF, left out/);
  });

  it('leaves out the oldest media of an imported history first', async () => {
    const rig = await startRig();
    const turn = (size) => [
      {
        role: 'user',
        parts: [
          { inlineData: { mimeType: 'image/png', data: png(size).toString('base64') } },
          { text: 'Look' },
        ],
      },
      { role: 'model', parts: [{ text: 'Seen.' }] },
    ];
    const chat = await rig.importing([...turn(9e6), ...turn(8e6)]);
    await ask(chat, 'Compare');
    rig.assertNoRejection();
    assert.match(noticesOf(chat), /Media left out.*: message 1\b/);
  });
});

describe('an attachment that does not fit', () => {
  const big = () => folderOf(sources(300, 1000));

  it('is priced three ways, and goes in focus with an account of it', async () => {
    const rig = await startRig({ settings: { focusTokens: 10_000 }, server: { window: 50_000 } });
    const attachment = attach(rig.chat, big());
    const {
      meter,
      attachments: [estimate],
    } = await rig.chat.measure(draft('What is feature123?', attachment));
    assert.deepEqual([estimate.mode, meter.level, meter.focusedTokens > 300_000], ['focus', 'ok', true]);
    assert.deepEqual(
      estimate.offers.map(({ available, requests }) => [available, requests]),
      [
        [false, 1],
        [true, 1],
        [true, 8],
      ],
    );

    await ask(rig.chat, 'What is feature123?', attachment);
    assert.match(rig.last().text, /function feature123/);
    assert.ok(rig.last().tokens < 10_500);
    assert.match(
      noticesOf(rig.chat),
      /Made to fit\. Tokens in full: 3\d\d,\d{3} \/ 50,000 \(6\d\d%\).* of 300\./,
    );
    rig.assertNoRejection();
  });

  it('adds to its prefix for follow-ups, starts afresh when doubled, and never compresses', async () => {
    const rig = await startRig({
      settings: { focusTokens: 10_000 },
      server: { window: 50_000, reply: () => 'Fine.' },
    });
    await ask(rig.chat, 'What is feature0?', attach(rig.chat, big()));
    let fresh = 0;
    for (let feature = 101; feature < 180; feature++) {
      const before = rig.last();
      await ask(rig.chat, `What is feature${feature}?`);
      assert.match(rig.last().text, new RegExp(`function feature${feature}`));
      assert.ok(rig.last().tokens < 21_500);
      const meter = await meterOf(rig.chat, 'And another question');
      assert.ok(meter.measured <= meter.tokens - meter.breakdown.draft);
      if (!rig.last().text.startsWith(before.text)) fresh++;
    }
    assert.ok(fresh >= 1 && fresh <= 8, `${fresh} fresh focuses`);
    assert.deepEqual([itemsOf(rig.chat, 'checkpoint').length, itemsOf(rig.chat, 'notice').length], [0, 1]);
  });

  it('can be read in full: every line once, going on where a quota stopped it', async () => {
    const rig = await startRig({
      settings: { fallbackModels: [] },
      server: { window: 50_000, requestsPerDay: 3 },
    });
    const root = big();
    const question = (chat) => draft('List every feature', attach(chat, root, { mode: 'everything' }));
    assert.match((await rig.chat.nextRequest(question(rig.chat))).notices[0].text, /complete reading/);
    rig.server.set({ reply: ({ text }) => text.match(/feature\d+/g).join('\n') });
    assert.match(
      (await rig.chat.send(question(rig.chat))).notice.detail,
      /Parts read so far: 3\. Asking again/,
    );

    rig.server.set({ requestsPerDay: undefined });
    rig.clock.time += 2 * 86_400_000;
    const chat = await rig.restart().openChat(rig.chat.id, rig.host);
    assert.equal((await chat.send(question(chat))).kind, 'answered');
    const read = readings(rig).flatMap(({ text }) => text.match(/function feature\d+/g) ?? []);
    assert.deepEqual(
      [read.length, new Set(read).size, new Set(rig.last().text.match(/feature\d+/g)).size],
      [300, 300, 300],
    );
    const [answer] = itemsOf(chat, 'answer');
    assert.deepEqual(
      [itemsOf(chat, 'question').length, answer.coverage.whole, chat.coverage(answer.id).length],
      [1, 300, 300],
    );
    const paid = [...readings(rig), rig.last()];
    assert.deepEqual(
      [answer.used.requests, answer.used.input],
      [paid.length, paid.reduce((total, { tokens }) => total + tokens, 0)],
    );
    const input = (await rig.leeway.worker.countFiles([root], {})).tokens;
    assert.ok([...readings(rig), rig.last()].reduce((total, { tokens }) => total + tokens, 0) < input * 1.1);

    const parts = readings(rig).length;
    await ask(chat, 'What is feature5?');
    assert.equal(readings(rig).length, parts);
  });

  it('reads every line once although files change, and another chat closes, in the middle', async () => {
    const rig = await startRig({ server: { window: 50_000 } });
    const root = big();
    const everything = attach(rig.chat, root, { mode: 'everything' });
    let parts = 0;
    rig.server.set({
      async reply() {
        if (++parts > 3) return;
        rmSync(join(root, `src/module${[0, 1, 10][parts - 1]}.ts`));
        const other = rig.leeway.newChat(rig.host);
        await meterOf(other, '', attach(other, root));
        await other.dispose();
      },
    });
    await ask(rig.chat, 'List every feature', everything);
    const read = readings(rig).flatMap(({ text }) => text.match(/function feature\d+/g) ?? []);
    assert.deepEqual([read.length, new Set(read).size], [300, 300]);
  });

  it('goes on after a stop with only the files that are unread or have changed', async () => {
    const rig = await startRig({ server: { window: 50_000 } });
    const root = big();
    const question = draft('List every feature', attach(rig.chat, root, { mode: 'everything' }));
    rig.server.set({
      reply: ({ text }) => (
        rig.server.requests.length === 5 && rig.chat.stop(),
        text.match(/feature\d+/g).join('\n')
      ),
    });
    assert.equal((await rig.chat.send(question)).kind, 'stopped');
    assert.match(noticesOf(rig.chat), /Parts read so far: 4\. Asking again/);
    const modeWith = async (text) => (await rig.chat.measure(draft(text))).attachments[0].mode;
    assert.deepEqual(
      [await modeWith(''), await modeWith('List every feature'), await modeWith('Something else')],
      ['everything', 'everything', 'focus'],
    );
    const features = (requests) =>
      requests.flatMap(({ text }) => text.match(/(?<=function )feature\d+/g) ?? []);
    const first = features(rig.server.requests.slice(0, 4));

    writeFileSync(join(root, 'src/module0.ts'), 'export function feature1000() {}\n');
    assert.equal((await rig.chat.retry()).kind, 'answered');
    const second = features(rig.server.requests.slice(5));
    assert.ok(first.includes('feature0') && second.includes('feature1000'));
    assert.equal(new Set([...first, ...second]).size, 301);
    assert.ok(first.length + second.length <= 302);
    assert.equal(new Set(rig.last().text.match(/feature\d+/g)).size, 301);
    assert.match(noticesOf(rig.chat), /may be about an earlier version/);
  });

  it('merges findings that are too long, and names a part that was refused', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    rig.server.set({
      reply: ({ system }) => ({
        text: [system.startsWith('You merge') ? prose(3000) : prose(2500, rig.server.requests.length)],
      }),
    });
    rig.server.fail('blockedPrompt');
    await ask(rig.chat, 'List every feature', attach(rig.chat, big(), { mode: 'everything' }));
    assert.ok(rig.server.requests.filter(({ system }) => system.startsWith('You merge')).length > 3);
    assert.match(noticesOf(rig.chat), /could not be read in full.*module0\.ts:1/);
    assert.match(rig.last().text, /\[Not read\]/);
    rig.assertNoRejection();
  });

  it('says so when findings will not merge down, and can be stopped', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const question = draft(
      'Copy it all',
      attach(rig.chat, folderOf(sources(40, 1000)), { mode: 'everything' }),
    );
    rig.server.set({ reply: () => (rig.chat.stop(), 'Late') });
    assert.equal((await rig.chat.send(question)).kind, 'stopped');
    rig.server.set({ reply: ({ text }) => ({ text: [text] }) });
    assert.equal((await rig.chat.retry()).kind, 'answered');
    assert.match(noticesOf(rig.chat), /only their start and end/);
    rig.assertNoRejection();
  });
});

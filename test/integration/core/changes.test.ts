import assert from 'node:assert/strict';
import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseImport } from '../../../src/core/transfer/import';
import { exportText } from '../../support/export-text';
import { folderOf, png } from '../../unit/files/fixtures';
import {
  ask,
  attach,
  closeRigs,
  conversation,
  draft,
  itemsOf,
  meterOf,
  prose,
  sources,
  startRig,
} from './rig';

afterEach(closeRigs);

const code = (lines, seed = 0) =>
  Array.from(
    { length: lines },
    (_, line) => `const value${seed}x${line} = compute(${line}, '${prose(3, line + seed)}');`,
  );
const textOf = (lines) => lines.map((line) => `${line}\n`).join('');
const storedBytes = (chat) => JSON.stringify(chat.entries()).length;

/** The lines that a reader of the request takes to be current, by file and line number. */
function shownAsCurrent(request) {
  const files = new Map();
  const blocks = /^File (\S+?)(?::(\d+)(?:-\d+)?)?( [^\n]*)?\n(?:```\n([^`]*)```\n)?/gm;
  let shift = 0;
  for (const [, path, first, note = '', body] of request.text.matchAll(blocks)) {
    const lines = body?.split('\n').slice(0, -1) ?? [];
    const replaced = /replace lines (\d+)-(\d+)/.exec(note);
    if (note.includes('has changed')) shift = 0;
    else if (note.includes('removed')) files.delete(path);
    else if (note !== '' && !note.includes('changed')) continue;
    else if (!first) files.set(path, lines);
    else {
      const known = files.get(path) ?? [];
      const gone = replaced ? replaced[2] - replaced[1] + 1 : lines.length;
      if (replaced) assert.equal(Number(replaced[1]) + shift, Number(first));
      known.length = Math.max(known.length, first - 1);
      known.splice(first - 1, gone, ...lines);
      shift += lines.length - gone;
      files.set(path, known);
    }
  }
  return files;
}

describe('a file that changes', () => {
  it('is never shown as current when it is not, whatever is edited, in Whole or in Focus', async function () {
    this.timeout(300_000);
    const place = { file: fc.nat(2), at: fc.nat(600) };
    const step = fc.oneof(
      { weight: 5, arbitrary: fc.record({ ...place, remove: fc.nat(30), insert: fc.nat(30) }) },
      { weight: 1, arbitrary: fc.record({ ...place, remove: fc.nat(600), insert: fc.nat(400) }) },
      { weight: 1, arbitrary: fc.record({ ...place, act: fc.constantFrom('delete', 'restore') }) },
      {
        weight: 6,
        arbitrary: fc.record({
          ...place,
          act: fc.constantFrom('ask', 'ask', 'ask', 'compress', 'regenerate', 'retry'),
        }),
      },
    );
    const run = fc.record({
      window: fc.constantFrom(12_000, 30_000, 200_000),
      mode: fc.constantFrom(undefined, 'focus'),
      steps: fc.array(step, { minLength: 8, maxLength: 20 }),
    });
    const property = fc.asyncProperty(run, async ({ window, mode, steps }) => {
      const rig = await startRig({ server: { window }, settings: { focusTokens: 6000 } });
      const originals = [code(600), code(300, 1000), code(20, 2000)];
      const files = originals.map((lines) => [...lines]);
      const root = folderOf({
        'readme.txt': 'Values.\n',
        ...Object.fromEntries(files.map((lines, file) => [`f${file}.js`, textOf(lines)])),
      });
      const folder = attach(rig.chat, root, { mode });
      await ask(rig.chat, 'What is value0x300?', folder);
      for (const [index, { file, at, remove, insert, act }] of [
        ...steps,
        { act: 'ask', file: 0, at: 1 },
      ].entries()) {
        const path = join(root, `f${file}.js`);
        if (act === 'compress') {
          const preview = await rig.chat.previewCompression({ strategy: 'recent-first' });
          if (preview) await rig.chat.applyCompression(preview);
        } else if (act === 'delete') {
          files[file] = undefined;
          rmSync(path, { force: true });
        } else if (!act || act === 'restore') {
          if (act) files[file] = [...originals[file]];
          else (files[file] ??= []).splice(at, remove, ...code(insert, 3000 + index));
          writeFileSync(path, textOf(files[file]));
        } else {
          if (act === 'retry') {
            rig.server.fail('invalidKey');
            await rig.chat.send(draft('Is it right?'));
            files[0]?.splice(at, 1, `// retried ${index}`);
            if (files[0]) writeFileSync(join(root, 'f0.js'), textOf(files[0]));
            await rig.chat.retry();
          } else if (act === 'regenerate') await rig.chat.regenerate(itemsOf(rig.chat, 'answer').at(-1).id);
          else await ask(rig.chat, `What is value${file * 1000}x${at}?`);

          const shown = shownAsCurrent(rig.last());
          const isWhole = window === 200_000 && !mode && itemsOf(rig.chat, 'checkpoint').length === 0;
          for (const [number, lines] of files.entries()) {
            const known = shown.get(`${folder.label}/f${number}.js`);
            if (isWhole) assert.deepEqual(known, lines);
            known?.forEach((line, position) => assert.equal(line, lines?.[position]));
          }
        }
      }
      assert.ok(rig.rejections().every(({ error }) => /key/i.test(error)));
      await closeRigs();
    });
    await fc.assert(property, {
      seed: Number(process.env.LEEWAY_TEST_SEED ?? 1),
      numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 25),
    });
  });

  it('has its changed line sent first in Focus, and not the rest of it again', async () => {
    const rig = await startRig({ settings: { focusTokens: 20_000 } });
    const lines = code(5000);
    const path = join(folderOf({ 'big.js': textOf(lines) }), 'big.js');
    await ask(rig.chat, 'What is value0x3237?', attach(rig.chat, path, { mode: 'focus' }));
    const first = rig.last();
    lines[3237] = 'const persimmon = 1;';
    lines[4500] = 'const quince = 2;';
    writeFileSync(path, textOf(lines));
    await ask(rig.chat, 'Is it right now?');
    assert.match(rig.last().question, /persimmon[^]*quince/);
    assert.deepEqual(rig.last().body.contents[0], first.body.contents[0]);
    assert.ok(rig.last().tokens < first.tokens + 2500);
  });

  it('is stored by its changes in Focus too, and its unchanged passages stay known', async () => {
    const rig = await startRig({ settings: { focusTokens: 30_000 } });
    const lines = code(12_000);
    const path = join(folderOf({ 'big.js': textOf(lines) }), 'big.js');
    const question = `Compare ${Array.from({ length: 30 }, (_, at) => `value0x${200 + at * 390}`).join(', ')}`;
    await ask(rig.chat, question, attach(rig.chat, path, { mode: 'focus' }));
    for (let turn = 1; turn <= 5; turn++) {
      lines.unshift(`added(${turn});`);
      writeFileSync(path, textOf(lines));
      await ask(rig.chat, 'And value0x590?');
      assert.ok(rig.last().question.includes(`added(${turn});`));
      assert.doesNotMatch(rig.last().question, /const value0x590 /);
      const [covered] = rig.chat.coverage(itemsOf(rig.chat, 'answer').at(-1).id);
      assert.ok(covered.lines.some(([first, last]) => first <= 591 + turn && 591 + turn <= last));
    }
    const [, ...changes] = rig.chat.entries().filter(({ kind }) => kind === 'reading');
    assert.equal(changes.length, 5);
    for (const { excerpts } of changes) assert.ok(excerpts.every(({ text, blocks }) => text && !blocks));
  });

  it('is stored and sent by its changes, which the meter counts beforehand', async () => {
    const rig = await startRig();
    const path = join(folderOf({ 'big.js': textOf(code(6000)) }), 'big.js');
    await ask(rig.chat, 'Read', attach(rig.chat, path));
    const [stored, first] = [storedBytes(rig.chat), rig.last().tokens];
    for (let turn = 0; turn < 20; turn++) {
      appendFileSync(path, `added(${turn});\n`);
      rig.chat.filesChanged();
      const { tokens } = await meterOf(rig.chat, 'And now?');
      await ask(rig.chat, 'And now?');
      assert.ok(rig.last().question.includes(`added(${turn});`));
      assert.equal(tokens, rig.last().tokens);
    }
    assert.ok(storedBytes(rig.chat) - stored < 20 * 5000);
    assert.ok(rig.last().tokens - first < 20 * 1000);
  });

  it('is said to have changed since a tool read it', async () => {
    const rig = await startRig({ settings: { focusTokens: 1000 } });
    const root = folderOf(sources(30, 500));
    const folder = attach(rig.chat, root, { mode: 'focus' });
    const path = `${folder.label}/src/module17.ts`;
    rig.server.set({
      reply: () =>
        rig.server.requests.length === 1 ? { calls: [{ name: 'read', args: { path } }] } : 'Done.',
    });
    await ask(rig.chat, 'What is feature3?', folder);
    await ask(rig.chat, 'Thanks');
    assert.doesNotMatch(rig.last().question, /out of date/);
    writeFileSync(join(root, 'src/module17.ts'), 'export const other = 1;\n');
    await ask(rig.chat, 'And now?');
    assert.match(rig.last().question, /out of date.*module17\.ts/);
  });
});

describe('an attached file that is gone', () => {
  for (const mode of ['whole', 'focus']) {
    it(`is said to be, and its question can still be edited and regenerated (${mode})`, async () => {
      const rig = await startRig();
      const path = join(folderOf({ 'plan.md': 'The persimmon plan.\n' }), 'plan.md');
      await ask(rig.chat, 'Explain', attach(rig.chat, path, { mode }));
      rmSync(path);
      const told = /persimmon[^]*deleted.*out of date: plan\.md/;
      await ask(rig.chat, 'And now?');
      assert.match(rig.last().text, told);
      assert.equal((await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id)).kind, 'answered');
      assert.match(rig.last().text, told);
      const replace = itemsOf(rig.chat, 'question')[0].id;
      assert.equal((await rig.chat.send(draft('Explain briefly'), { replace })).kind, 'answered');
      assert.match(rig.last().text, told);
    });
  }

  it('is followed to its new name', async () => {
    const rig = await startRig();
    const root = folderOf({ 'plan.md': 'The persimmon plan.\n' });
    await ask(rig.chat, 'Explain', attach(rig.chat, join(root, 'plan.md')));
    renameSync(join(root, 'plan.md'), join(root, 'goals.md'));
    writeFileSync(join(root, 'goals.md'), 'The quince plan.\n');
    rig.host.movedTo = (path) =>
      path === join(root, 'plan.md') ? { path: join(root, 'goals.md'), name: 'goals.md' } : undefined;
    await ask(rig.chat, 'And now?');
    assert.match(rig.last().text, /File goals\.md\n```\nThe quince/);
    assert.doesNotMatch(rig.last().text, /persimmon|out of date/);
    assert.equal((await rig.chat.regenerate(itemsOf(rig.chat, 'answer')[0].id)).kind, 'answered');
    assert.match(rig.last().text, /quince/);
  });

  it('goes again as it was sent when an imported question is regenerated', async () => {
    const rig = await startRig();
    const path = join(folderOf({ 'plan.md': 'The persimmon plan.\n' }), 'plan.md');
    await ask(rig.chat, 'Explain', attach(rig.chat, path));
    const imported = parseImport(exportText(rig.chat.entries()));
    assert.deepEqual(imported.detached, [path]);
    assert.doesNotMatch(JSON.stringify(imported.notice), /entries\[/);
    const chat = await rig.leeway.importChat(imported, rig.host);
    await chat.regenerate(itemsOf(chat, 'answer')[0].id);
    assert.match(rig.last().text, /persimmon/);
  });
});

describe('attachments that overlap', () => {
  for (const modes of [
    ['whole', 'whole'],
    ['whole', 'focus'],
    ['focus', 'whole'],
    ['focus', 'focus'],
  ]) {
    for (const together of [true, false]) {
      it(`send a file once (${modes.join(' and ')}, ${together ? 'together' : 'in turn'})`, async () => {
        const rig = await startRig();
        const root = folderOf(sources(3, 50));
        const file = attach(rig.chat, join(root, 'src/module1.ts'), { mode: modes[0] });
        const folder = attach(rig.chat, root, { mode: modes[1] });
        if (!together) await ask(rig.chat, 'Explain feature1', file);
        await ask(rig.chat, 'Explain feature1 again', ...(together ? [folder, file] : [folder]));
        await ask(rig.chat, 'More on feature1');
        assert.equal(rig.last().text.match(/function feature1\(\) \{\}\n\/\*/g).length, 1);
      });
    }
  }
});

describe('many images', () => {
  it('make way for the one that a follow-up names', async () => {
    const rig = await startRig({ server: { window: 16_000 } });
    const images = Array.from({ length: 50 }, (_, image) => [`shot-${image + 1}.png`, png(image)]);
    const root = folderOf(Object.fromEntries(images));
    await ask(rig.chat, 'Describe', ...images.map(([name]) => attach(rig.chat, join(root, name))));
    const sends = (image) =>
      JSON.stringify(rig.last().body).includes(`"${images[image - 1][1].toString('base64')}"`);
    assert.ok(!sends(50));
    for (const [question, image] of [
      ['And shot-50.png?', 50],
      ['Now shot 43', 43],
      ['shot-31.png', 31],
      ['shot-29.png', 29],
    ]) {
      await ask(rig.chat, question);
      assert.ok(sends(image), question);
    }
    rig.assertNoRejection();
  });
});

describe('what Read everything found', () => {
  async function started(reply) {
    const rig = await startRig({ server: { window: 50_000 }, settings: { focusTokens: 2000 } });
    rig.server.set({
      reply: (request) =>
        request.system.startsWith('You read one')
          ? (reply?.(rig), `Marmot number ${rig.server.requests.length} lives here.`)
          : undefined,
    });
    const everything = attach(rig.chat, folderOf(sources(200, 1000)), { mode: 'everything' });
    return { rig, result: await rig.chat.send(draft('List every animal', everything)) };
  }

  it('goes with a follow-up, and can be searched after a compression', async () => {
    const { rig } = await started();
    const findings = rig.last().text.match(/Marmot number \d+/g);
    assert.ok(findings.length > 3);
    await ask(rig.chat, 'Sort them');
    assert.deepEqual(rig.last().text.match(/Marmot number \d+/g), findings);

    for (let turn = 0; turn < 4; turn++) await ask(rig.chat, prose(1500, turn));
    await rig.chat.applyCompression(await rig.chat.previewCompression({ strategy: 'recent-first' }));
    const asked = rig.server.requests.length;
    rig.server.set({
      reply: () =>
        rig.server.requests.length === asked + 1
          ? { calls: [{ name: 'search', args: { query: 'marmot' } }] }
          : 'Done.',
    });
    await ask(rig.chat, 'Which were they?');
    assert.match(JSON.stringify(rig.last().body.contents.at(-1)), /Marmot number 1 /);
  });

  it('is resumed when the question is typed again, with every part on the receipt', async () => {
    const { rig, result } = await started(({ server, chat }) => server.requests.length === 3 && chat.stop());
    assert.equal(result.kind, 'stopped');
    await ask(rig.chat, 'List every animal ');
    assert.match(rig.last().text, /Marmot number 1 [^]*Marmot number 4 /);
    const paid = rig.storage.records.filter(
      ({ kind, outcome }) => kind === 'request' && outcome === 'complete',
    );
    const [{ used, costUsd }] = itemsOf(rig.chat, 'answer');
    assert.deepEqual([itemsOf(rig.chat, 'question').length, used.requests], [1, paid.length]);
    assert.ok(Math.abs(costUsd - paid.reduce((total, record) => total + record.costUsd, 0)) < 1e-9);
  });
});

describe('what the user wrote in a summary', () => {
  const compressions = [
    { focus: 'gardens' },
    ...['recent-first', 'relevance', 'summary', 'auto'].map((strategy) => ({ strategy })),
  ];
  for (const options of compressions) {
    it(`stays word for word through ${JSON.stringify(options)}, until the user deletes it`, async () => {
      const rig = await startRig({ server: { window: 100_000 } });
      const chat = await rig.importing(conversation(60, 500));
      const compress = async (given) => chat.applyCompression(await chat.previewCompression(given));
      const edit = (change) => {
        const { id, summary } = itemsOf(chat, 'checkpoint').at(-1);
        return chat.editSummary(id, change(summary));
      };
      await compress({});
      await edit((summary) => `${summary}\nNever touch the persimmon table.`);
      for (const given of [options, { strategy: 'summary' }]) {
        await compress(given);
        await ask(chat, 'Go on');
        assert.equal(rig.last().text.match(/Never touch the persimmon table\./g).length, 1);
      }
      await edit((summary) => summary.replace('Never touch the persimmon table.', ''));
      await compress({ strategy: 'recent-first' });
      await ask(chat, 'Go on');
      assert.doesNotMatch(rig.last().text, /persimmon/);
    });
  }
});

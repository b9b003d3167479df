import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseImport, toJson, toMarkdown } from '../../../src/core';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, draft, itemsOf, noticesOf, startRig } from './rig';

afterEach(closeRigs);

const SECRET = 'Zq8#vLm2$Xw9pT4r';
const FILES = {
  'src/a.js': 'one();\ntwo();\none();\n',
  'src/b.js': `const password = "${SECRET}";\nopen(1);\n`,
  '.env': 'A=1\n',
};
const edit = (path, oldText, newText) => ({ name: 'edit', args: { path, oldText, newText } });
const GOOD = [edit('src/a.js', 'two();', 'three();'), edit('src/new.js', '', 'four();\n')];
const resultsOf = (request) =>
  request.body.contents.at(-1).parts.map((part) => part.functionResponse.response);

/** A chat about a workspace, whose model makes these steps of calls and then answers. */
async function start(steps, { attached = '', ...options }: any = {}) {
  const rig = await startRig(options);
  const root = folderOf(FILES);
  Object.assign(rig.host, { roots: () => [root] });
  rig.server.set({ reply: () => (steps.length > 0 ? { text: 'Here.', calls: steps.shift() } : 'Done.') });
  const result = await rig.chat.send(draft('Change it', attach(rig.chat, join(root, attached))));
  return { rig, root, result, chat: rig.chat, proposal: itemsOf(rig.chat, 'proposal')[0] };
}

describe('the model’s edits', () => {
  it('cost no further request when they all match, however many, and change no file', async () => {
    const many = Array.from({ length: 12 }, (_, index) => edit(`new/${index}.txt`, undefined, 'a\n'));
    const { rig, root, chat, result, proposal } = await start([[...GOOD, ...many]]);
    assert.equal(result.kind, 'answered');
    assert.equal(rig.server.requests.length, 1);
    assert.deepEqual(
      chat
        .items()
        .map(({ kind }) => kind)
        .slice(-2),
      ['answer', 'proposal'],
    );
    assert.ok(itemsOf(chat, 'answer')[0].costUsd > 0);
    assert.equal(proposal.files.length, 14);
    assert.deepEqual(proposal.files[0], {
      path: 'src/a.js',
      isNew: false,
      added: 1,
      removed: 1,
      state: 'pending',
    });
    assert.equal(readFileSync(join(root, 'src/a.js'), 'utf8'), FILES['src/a.js']);
    assert.equal((await chat.retry()).kind, 'refused');
  });

  it('leave a history that Gemini takes, in which the model learns once what became of each file', async () => {
    const { rig, chat, proposal } = await start([GOOD]);
    await chat.proposals.decide(proposal.id, ['src/a.js'], 'accepted');
    await chat.proposals.decide(proposal.id, ['src/new.js'], 'discarded');
    rig.clock.time += 1000;
    await ask(chat, 'Change it');
    const second = rig.last();
    assert.match(
      second.question,
      /accepted your edits to src\/a\.js\.\]\n.*discarded your edits to src\/new\.js/,
    );
    assert.deepEqual(
      itemsOf(chat, 'question').map(({ text }) => text),
      ['Change it', 'Change it'],
    );

    await ask(chat, 'Next');
    assert.equal(rig.last().question, 'Next');
    assert.deepEqual(rig.last().body.contents.slice(0, second.body.contents.length), second.body.contents);
    await chat.proposals.decide(proposal.id, ['src/a.js'], 'pending');
    await chat.regenerate(itemsOf(chat, 'answer').at(-1).id);
    assert.match(rig.last().question, /has undone, your edits to src\/a\.js/);
    rig.assertNoRejection();
  });

  it('tell the model, the card and an export of a file that was changed by hand', async () => {
    const { rig, chat, proposal } = await start([GOOD]);
    const counts = { path: 'src/a.js', added: 7, removed: 2 };
    await chat.proposals.decide(proposal.id, ['src/a.js'], 'accepted', { edited: [counts] });
    const shown = () => itemsOf(chat, 'proposal')[0].files[0];
    assert.deepEqual(shown(), { ...counts, isNew: false, state: 'accepted', isEditedByHand: true });
    await ask(chat, 'Next');
    assert.match(rig.last().question, /changed your edits by hand, and then accepted them, in src\/a\.js\./);
    assert.match(
      toMarkdown(chat),
      /by hand and accepted: the change to src\/a\.js\\\n> Proposed: .*src\/new\.js/,
    );
    await chat.proposals.decide(proposal.id, ['src/a.js'], 'pending');
    assert.deepEqual(shown(), proposal.files[0]);
  });

  it('keep their state with the chat, in a fork and in an export, which holds no credential', async () => {
    const old = 'const password = "[masked]";\nopen(1);';
    const { rig, chat, proposal } = await start([[...GOOD, edit('src/b.js', old, old.replace('1', '2'))]]);
    await chat.proposals.decide(proposal.id, ['src/a.js'], 'accepted');
    const exported = [...toJson(chat.entries())].join('');
    assert.ok(!exported.includes(SECRET));
    for (const copy of [
      await rig.restart().openChat(chat.id, rig.host),
      await rig.leeway.forkChat(chat, itemsOf(chat, 'answer')[0].id, rig.host),
      await rig.leeway.importChat(parseImport(exported), rig.host),
    ]) {
      assert.deepEqual(
        itemsOf(copy, 'proposal')[0].files.map(({ state }) => state),
        ['accepted', 'pending', 'pending'],
      );
      const [{ file }]: any = await copy.proposals.match(proposal.id, ['src/b.js']);
      assert.equal(file.after, FILES['src/b.js'].replace('(1', '(2'));
    }
  });

  it('go back to the model when one does not match, and the rest are kept', async () => {
    const mended = edit('src/a.js', 'three();\none();', 'three();\nfive();');
    const { rig, proposal } = await start([
      [...GOOD, edit('src/a.js', 'one();', 'five();')],
      [GOOD[0], mended],
    ]);
    assert.equal(rig.server.requests.length, 2);
    assert.match(resultsOf(rig.last())[2].error, /more than one place, such as lines 1, 3/);
    assert.deepEqual(proposal.missing, []);
    const [{ file }]: any = await rig.chat.proposals.match(proposal.id, ['src/a.js']);
    assert.equal(file.after, 'one();\nthree();\nfive();\n');
  });

  it('get three tries, and what never matched is named', async () => {
    const bad = [edit('src/b.js', 'close();', '')];
    const none = await start([bad, bad, bad, bad]);
    assert.deepEqual(
      [none.result.kind, none.rig.server.requests.length, none.proposal],
      ['failed', 3, undefined],
    );
    assert.match(noticesOf(none.chat), /could not make its edits.*not in src\/b\.js/);
    const some = await start([[...GOOD, ...bad], bad, bad, bad]);
    assert.equal(some.proposal.files.length, 2);
    assert.deepEqual(some.proposal.missing, ['The text to replace is not in src/b.js.']);
  });

  it('are named as missing once, however many fail alike in one file', async () => {
    const { proposal } = await start([
      [...GOOD, edit('src/b.js', 'x();', 'y();'), edit('src/b.js', 'v();', 'w();')],
    ]);
    assert.deepEqual(proposal.missing, ['The text to replace is not in src/b.js.']);
  });

  it('are named as missing when only another edit of their file is tried again', async () => {
    const both = [edit('src/b.js', 'opn(1)', 'open(2)'), edit('src/b.js', 'close();', 'end();')];
    const missingAfter = async (newText) =>
      (await start([both, [edit('src/b.js', 'open(1)', newText)]])).proposal.missing;
    for (const newText of ['open(2)', 'open(3)'])
      assert.deepEqual(await missingAfter(newText), ['The text to replace is not in src/b.js.']);
    assert.deepEqual(await missingAfter('open(2); end();'), []);
  });

  it('reach no file that is secret, outside the workspace or not given to the model', async () => {
    const calls = [
      edit('.env', 'A=1', 'A=2'),
      edit('../out.js', '', 'a'),
      edit('src/b.js', 'open(1)', 'a'),
      edit('src/b.js', 'no', 'a'),
      { name: 'edit', args: {} },
    ];
    const { rig, proposal } = await start([calls], { attached: 'src/a.js' });
    const reasons = [/secrets/, /outside/, /not attached/, /not attached/, /Give path/];
    for (const [index, { error }] of resultsOf(rig.last()).entries()) assert.match(error, reasons[index]);
    assert.equal(proposal, undefined);
  });

  it('carry no text of a file to the model once that file is hidden', async () => {
    const line = 'const customer = "Ada Lovelace of Marylebone, account 7781";';
    const { rig, root, chat } = await start([]);
    writeFileSync(join(root, 'src/c.js'), `${line}\n`);
    rig.server.set({ reply: () => ({ text: 'Here.', calls: [edit('src/c.js', line, `${line}\nsave();`)] }) });
    await ask(chat, 'Save the customer');
    writeFileSync(join(root, '.geminiignore'), 'c.js\n');
    rig.server.set({ reply: () => 'Done.' });
    await ask(chat, 'Next');
    assert.doesNotMatch(JSON.stringify(rig.last().body), /Lovelace/);
    rig.assertNoRejection();
  });

  it('can still be made when the look-ups are used up', async () => {
    const lookUps = Array.from({ length: 8 }, () => [{ name: 'read', args: { path: 'src/a.js' } }]);
    const { rig, proposal } = await start([...lookUps, GOOD]);
    assert.deepEqual(rig.last().body.toolConfig.functionCallingConfig.allowedFunctionNames, ['edit']);
    assert.equal(proposal.files.length, 2);
  });

  it('are matched again, under the rules and in the files as they then stand', async () => {
    const { root, chat, proposal } = await start([GOOD]);
    const matched = async (): Promise<any> => (await chat.proposals.match(proposal.id, ['src/a.js']))[0];
    writeFileSync(join(root, 'src/a.js'), 'mine();\r\n  two();\r\n');
    assert.equal((await matched()).file.after, 'mine();\r\n  three();\r\n');
    writeFileSync(join(root, 'src/a.js'), 'two();\ntwo();\n');
    assert.match((await matched()).problem, /more than one place/);
    writeFileSync(join(root, '.geminiignore'), 'a.js\n');
    assert.match((await matched()).problem, /\.geminiignore/);
  });
});

describe('the words before a block', () => {
  it('name only files that exist and may be edited, and each of them', async () => {
    const { root, chat } = await start([]);
    assert.deepEqual(
      await chat.proposals.findEditable(['src/a.js', 'Intl.NumberFormat', 'src/b.js', '.env']),
      [join(root, 'src/a.js'), join(root, 'src/b.js')],
    );
  });
});

describe('a diff that the user applies', () => {
  it('is proposed with no request where it is certain, and once', async () => {
    const { rig, root, chat } = await start([]);
    const diff = (path, lines) => `--- a/${path}\n+++ b/${path}\n@@\n${lines}`;
    const both = `${diff(`${basename(root)}/src/a.js`, '-two();\n+three();')}\n${diff('src/b.js', '-open(1);\n+open(2);')}`;
    const id = await chat.proposals.proposeDiff(both);
    assert.equal(await chat.proposals.proposeDiff(both), id);
    assert.deepEqual(chat.proposals.pathsIn(id, 'pending'), ['src/a.js', 'src/b.js']);
    for (const uncertain of [
      diff('src/a.js', '-one();\n+1;'),
      diff('a.js', '-two();\n+2;'),
      '-two();\n+2;',
      'two();',
    ])
      assert.equal(await chat.proposals.proposeDiff(uncertain), undefined, uncertain);
    await assert.rejects(
      chat.proposals.proposeDiff(' two();\n+one();', 'src/a.js'),
      /already has this change/,
    );
    assert.equal(itemsOf(chat, 'proposal').length, 1);
    assert.equal(rig.server.requests.length, 1);
  });
});

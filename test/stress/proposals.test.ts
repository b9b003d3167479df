import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LeewayError } from '../../src/core/util';
import { ask, attach, closeRigs, draft, itemsOf, startRig } from '../integration/core/rig';
import { folderOf } from '../unit/files/fixtures';
import { damageJson, damageText, pick, queueFaults, randomFrom, runs } from './support';

afterEach(closeRigs);

const FILES = { 'src/a.js': 'one();\ntwo();\nthree();\n', 'src/b.js': 'open(1);\r\n' };
const EDITS = [
  { path: 'src/a.js', oldText: 'two();', newText: 'four();' },
  { path: 'src/b.js', oldText: 'open(1);', newText: 'open(2);' },
  { path: 'src/new.js', oldText: '', newText: 'five();\n' },
];
const EDITED = ['one();\nfour();\nthree();\n', 'open(2);\r\n', 'five();\n'];
const DIFF = '--- a/src/a.js\n+++ b/src/a.js\n@@ -1,3 +1,3 @@\n one();\n-two();\n+four();\n three();\n';
const callsOf = (edits) => edits.map((args) => ({ name: 'edit', args }));

describe('proposals', function () {
  this.timeout(900_000);
  let rig, root;
  const askForEdits = (chat) => chat.send(draft('Change it', attach(chat, root)));
  const matchAll = (chat, id) => chat.proposals.match(id, chat.proposals.pathsIn(id, 'pending'));
  const editedBy = async (chat, { id }) => (await matchAll(chat, id)).map(({ file }) => file.after);

  beforeEach(async () => {
    rig = await startRig({ server: { reply: () => ({ text: 'Here.', calls: callsOf(EDITS) }) } });
    root = folderOf(FILES);
    rig.host.roots = () => [root];
  });
  afterEach(() => {
    assert.equal(readdirSync(root, { recursive: true }).length, 3);
    for (const [path, text] of Object.entries(FILES))
      assert.equal(readFileSync(join(root, path), 'utf8'), text);
  });

  it('come once and whole with each answer under random faults, and never in part', async () => {
    const random = randomFrom(2034);
    let answered = 0;
    for (let run = 0; run < runs(60); run++) {
      queueFaults(rig.server, random);
      rig.clock.time += 86_400_000;
      const chat = rig.leeway.newChat(rig.host);
      const { kind, notice } = await askForEdits(chat);
      const proposals = itemsOf(await rig.restart().openChat(chat.id, rig.host), 'proposal');
      if (kind === 'answered') answered++;
      else assert.doesNotMatch(notice.text, /unexpected/);
      assert.ok(kind === 'answered' ? proposals.length === 1 : proposals.length <= 1, `run ${run}`);
      for (const proposal of proposals) assert.deepEqual(await editedBy(chat, proposal), EDITED);
      await chat.dispose();
    }
    assert.ok(answered > runs(60) * 0.6);
  });

  it('are stored with their answer, whichever write was the last before a kill', async () => {
    const { chats } = rig.storage;
    const writes = [];
    const open = (id) => ({ ...chats.open(id), append: async (entries) => void writes.push(entries) });
    await askForEdits(rig.restart({ chats: { ...chats, open } }).newChat(rig.host));
    const seen = new Set();
    for (let count = 1; count <= writes.length; count++) {
      await chats.open(`cut ${count}`).append(writes.slice(0, count).flat());
      const chat = await rig.restart().openChat(`cut ${count}`, rig.host);
      const [answers, proposals] = [itemsOf(chat, 'answer'), itemsOf(chat, 'proposal')];
      assert.equal(proposals.length, answers.length);
      for (const proposal of proposals) assert.deepEqual(await editedBy(chat, proposal), EDITED);
      seen.add(proposals.length);
      await ask(chat, 'Go on');
    }
    assert.deepEqual([...seen], [0, 1]);
    rig.assertNoRejection();
  });

  it('hold only edits that match when the model’s calls are damaged, and leave a valid history', async () => {
    const random = randomFrom(2035);
    const damaged = (args) =>
      random() < 0.5
        ? {
            ...args,
            [pick(['path', 'oldText'], random)]: damageText(pick([args.path, args.oldText], random), random),
          }
        : { ...args, ...damageJson(args, random) };
    rig.server.set({
      reply: () => ({ calls: callsOf(EDITS.map((args) => (random() < 0.4 ? damaged(args) : args))) }),
    });
    for (let run = 0; run < runs(30); run++) {
      const chat = rig.leeway.newChat(rig.host);
      const { notice } = await askForEdits(chat);
      assert.doesNotMatch(notice?.text ?? '', /unexpected/, rig.logged.at(-1));
      for (const { id } of itemsOf(chat, 'proposal'))
        for (const { path, problem } of await matchAll(chat, id)) assert.equal(problem, undefined, path);
      rig.assertNoRejection();
      rig.server.requests.length = rig.server.log.length = 0;
      await chat.dispose();
    }
  });

  it('are made of a damaged diff only if it matches', async () => {
    const random = randomFrom(2036);
    const { chat } = rig;
    let proposed = 0;
    for (let run = 0; run < runs(300); run++) {
      const diff = damageText(DIFF, random);
      const id = await chat.proposals.proposeDiff(diff).catch((error) => {
        if (!(error instanceof LeewayError)) throw new Error(JSON.stringify(diff), { cause: error });
      });
      if (!id) continue;
      proposed++;
      for (const { file } of await matchAll(chat, id)) {
        const known = `${file.before}${diff}`;
        for (const line of file.after.split(/[\r\n]/))
          assert.ok(known.includes(line.trim()), JSON.stringify(diff));
      }
    }
    assert.ok(proposed > runs(300) / 10);
  });
});

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { folderOf } from '../unit/files/fixtures';
import { attach, closeRigs, draft, itemsOf, prose, startRig } from '../integration/core/rig';

afterEach(closeRigs);

const FILES = ['app/a.txt', 'app/b.txt', 'app/docs/c.txt', 'app/docs/d.txt', 'single.txt'];
/** Every piece of text that can be hidden holds one of these, and the model repeats all that it sees. */
const MARKER = /mark\d+end/g;

const file = fc.nat(FILES.length - 1);
const rule = fc.record({ file, in: fc.constantFrom('.geminiignore', '.gitignore', 'app/.geminiignore') });
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      kind: fc.constant('send'),
      attach: fc.constantFrom(undefined, undefined, 'app', 'app', 'single.txt', 'paste'),
      mode: fc.constantFrom(undefined, 'whole', 'focus', 'everything'),
      size: fc.constantFrom(10, 1200, 2500),
      typesKey: fc.boolean(),
      calls: fc.array(fc.constantFrom('search', 'grep', 'readFile', 'readMessage'), { maxLength: 2 }),
      fault: fc.constantFrom(undefined, undefined, undefined, 'cut', 'empty', 'blockedReply'),
      ignoresMeanwhile: fc.option(rule, { freq: 2, nil: undefined }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('ignore'), rule }) },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('leaveOut'), pick: fc.nat() }) },
  {
    weight: 2,
    arbitrary: fc.record({
      kind: fc.constant('compress'),
      strategy: fc.constantFrom('summary', 'summary', 'chunk-and-summarize', 'relevance'),
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constant('edit'), file }) },
  { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom('regenerate', 'restart', 'undo', 'retry') }) },
);

/** Plays the steps, and holds each request against its own account of what is hidden when the request arrives. */
async function play(steps, seesWorkspace, seen) {
  const rig = await startRig({
    settings: {
      focusTokens: 3000,
      compression: { strategy: 'summary', preserveRecent: 1, summaryRatio: 0.3 },
    },
    server: { window: 16_000 },
  });
  const root = folderOf(Object.fromEntries(FILES.map((path) => [path, ''])));
  const view = { path: join(root, FILES[0]), visible: [1, 5], cursor: 1 };
  if (seesWorkspace) rig.host.project = () => ({ folders: [{ path: root, name: 'root' }], view });
  let { chat } = rig;
  let made = 0;
  const marker = () => `mark${++made}end`;
  const inFile = FILES.map((): string[] => []);
  const hidden = new Set<string>();
  const ignored = new Set<number>();
  const rules = new Map<string, string>();
  const inQuestion = new Map<string, string[]>();
  const leaks: string[] = [];
  let plan = { calls: [], fault: undefined, ignoresMeanwhile: undefined };

  function edit(index) {
    const [text, password] = [marker(), marker()];
    inFile[index].push(text);
    hidden.add(password);
    if (ignored.has(index)) hidden.add(text);
    writeFileSync(join(root, FILES[index]), `topic ${text}\ndb.password=${password}\n${prose(400, index)}\n`);
  }

  function ignore({ file: index, in: rulesFile }) {
    // What the user names in spite of a rule is sent, so the file that is named is hidden only after that.
    if (
      index === FILES.length - 1 &&
      (!chat.attachments().some(({ label }) => label === 'single.txt') || rulesFile.startsWith('app/'))
    )
      return;
    rules.set(rulesFile, `${rules.get(rulesFile) ?? ''}${basename(FILES[index])}\n`);
    writeFileSync(join(root, rulesFile), rules.get(rulesFile));
    ignored.add(index);
    for (const text of inFile[index]) hidden.add(text);
  }

  const sent = new Set<string>();
  rig.server.set({
    reply({ body, system }) {
      const markers = [...new Set(JSON.stringify(body).match(MARKER))];
      leaks.push(...markers.filter((text) => hidden.has(text)));
      if ([...sent].some((text) => hidden.has(text))) seen.afterHiding++;
      for (const text of markers) sent.add(text);
      const text = `topic ${markers.join(' ')}`;
      if (system.startsWith('You summarise'))
        return (seen.summaries++, `## Goal\nTalk.\n## Decisions\nNone.\n## Facts\n${text}`);
      const { ignoresMeanwhile, fault } = plan;
      plan.ignoresMeanwhile = plan.fault = undefined;
      if (ignoresMeanwhile) ignore(ignoresMeanwhile);
      const call =
        body.tools && body.toolConfig?.functionCallingConfig?.mode !== 'NONE' && plan.calls.shift();
      if (!call || fault) return { text, fault };
      seen.calls++;
      const calls = {
        search: { name: 'search', args: { query: `topic ${markers[0]}` } },
        grep: { name: 'grep', args: { pattern: 'topic|password' } },
        readFile: { name: 'read', args: { path: 'a.txt' } },
        readMessage: { name: 'read', args: { message: 1 + (made % 5) } },
      };
      return { text: '', calls: [calls[call]] };
    },
  });

  async function send({ attach: what, mode, size, typesKey, ...more }) {
    const [text, password, pasted] = [marker(), marker(), marker()];
    hidden.add(password);
    inQuestion.set(text, [text, pasted]);
    const attachments =
      what === 'paste'
        ? [chat.attachment({ kind: 'text', name: 'paste', text: `topic ${pasted}` }, [])]
        : what && !(what === 'single.txt' && ignored.has(FILES.length - 1))
          ? [attach(chat, join(root, what), { mode })]
          : [];
    plan = { ...more, calls: [...more.calls] };
    await chat.send(
      draft(
        `${text} topic\n${typesKey ? `password: ${password}` : ''}\n${prose(size, made)}`,
        ...attachments,
      ),
    );
  }

  FILES.forEach((_, index) => edit(index));
  for (const each of steps) {
    const questions = itemsOf(chat, 'question');
    const last = questions.at(-1);
    if (each.kind === 'send') await send(each);
    else if (each.kind === 'ignore') ignore(each.rule);
    else if (each.kind === 'edit') edit(each.file);
    else if (each.kind === 'restart') chat = await rig.restart().openChat(chat.id, rig.host);
    else if (each.kind === 'undo') await chat.undoCompression();
    else if (!last) continue;
    else if (each.kind === 'leaveOut') {
      const { id, text } = questions[each.pick % questions.length];
      await chat.mark(id, 'leftOut');
      for (const own of inQuestion.get(text.match(MARKER)[0])) hidden.add(own);
    } else if (each.kind === 'compress') {
      const preview = await chat.previewCompression({ strategy: each.strategy, targetTokens: 5000 });
      if (preview) await chat.applyCompression(preview);
    }
    // Asking a question again brings it back.
    else if (last.mark !== 'leftOut') await (each.kind === 'retry' ? chat.retry() : chat.regenerate(last.id));
  }
  await send({ size: 10, calls: ['search'] });
  assert.deepEqual(leaks, []);
  rig.assertNoRejection();
  await closeRigs();
}

describe('any run of attach, edit, ignore, leave out, compress, search, fail and send', () => {
  it('puts no text in a request that is hidden at that moment', async function () {
    this.timeout(600_000);
    const seen = { afterHiding: 0, summaries: 0, calls: 0 };
    await fc.assert(
      fc.asyncProperty(
        fc.array(step, { minLength: 8, maxLength: 18, size: 'max' }),
        fc.boolean(),
        (steps, seesWorkspace) => play(steps, seesWorkspace, seen),
      ),
      {
        seed: Number(process.env.LEEWAY_TEST_SEED ?? 1),
        numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 30),
        endOnFailure: true,
      },
    );
    for (const [what, times] of Object.entries(seen)) assert.ok(times > 0, `The runs had no ${what}.`);
  });
});

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ExternalConversations } from '../../../src/core/context/external/conversations';
import { limitsOf } from '../../../src/core/models/limits';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { checkHistory } from '../../gemini-server/rules';
import { fileOf, model, step, steps, user } from '../../support/agent-history';
import { tokenizer } from '../../support/tokenizer';

const TASK = 'Find out why the invoice total is rounded twice.';

function setUp() {
  const worker = createWorkerPort(tokenizer);
  const conversations = new ExternalConversations(worker);
  async function fit(contents: any, room: number, { account = 'a', mediaBytes = Infinity, rest = {} } = {}) {
    const { conversation, close } = await conversations.open(
      account,
      structuredClone({ contents, ...rest }),
      1,
      'all',
    );
    const limits = limitsOf({ id: 'gemini-3.8-flash', name: '', window: Infinity }, { quotas: [] }, room);
    // The first fit has the usual limit on media, and a rejection lowers it.
    if (mediaBytes < Infinity) await conversation.fit(limits, 0);
    const fitted = await conversation.fit({ ...limits, calibrated: true, mediaBytes }, 0).finally(close);
    const sent: any[] = fitted.contents ?? contents;
    return { ...fitted, sent, text: JSON.stringify(sent), whole: conversation.tokens };
  }
  return { fit, worker, conversations };
}

const outputOf = (turn: any, part = 0): string => turn.parts[part].functionResponse.response.output;
const assertValid = (contents: any[]) => assert.equal(checkHistory(contents, 'gemini-3.8-flash'), undefined);
const prose = (topic: string, tokens: number) =>
  `A remark on ${topic} and its many uses. `.repeat(tokens / 10);

describe('shrinking another program’s request', () => {
  it('leaves a request alone up to its last token', async () => {
    const { fit } = setUp();
    const contents = [user(TASK), ...steps(3, 1000)];
    const { whole } = await fit(contents, Infinity);
    assert.equal((await fit(contents, whole)).contents, undefined);
    assert.ok((await fit(contents, whole - 1)).tokens < whole);
  });

  it('stubs the oldest output first, says how to get it again, and changes nothing else', async () => {
    const contents = [user(TASK), ...steps(50, 500)];
    const { sent, tokens } = await setUp().fit(contents, 20_000);
    assert.ok(tokens <= 12_000, `${tokens}`);
    assert.match(outputOf(sent[2]), /left out.*repeat the read_file call/);
    assert.deepEqual(sent.slice(-6), contents.slice(-6));
    const signed = (turns: any[]) => turns.filter((turn) => !turn.parts[0].functionResponse);
    assert.deepEqual(signed(sent), signed(contents));
    assertValid(sent);
  });

  it('keeps a huge result’s start, its end, what bears on the task, its failures and its other fields', async () => {
    const log = [
      'FIRST LINE\n',
      fileOf('a', 100_000),
      'the invoice total is rounded in billing.ts\n',
      fileOf('b', 100_000),
      'Error: disk full\n',
      fileOf('c', 100_000),
      'LAST LINE',
    ].join('');
    const [call, result] = step('log', log) as any[];
    result.parts[0].functionResponse.response.exitCode = 3;
    const { sent, tokens } = await setUp().fit([user(TASK), call, result], 20_000);
    const output = outputOf(sent[2]);
    assert.ok(tokens > 12_000 && tokens <= 20_000, `${tokens}`);
    assert.match(output, /^FIRST LINE\n[^]*rounded in billing\.ts[^]*Error: disk full[^]*LAST LINE$/);
    assert.equal(sent[2].parts[0].functionResponse.response.exitCode, 3);

    const [, from, to] = /lines (\d+) to (\d+) left out/.exec(output)!.map(Number);
    const lines = log.split('\n');
    assert.ok(
      output.includes(
        `${lines[from - 2]}\n[… lines ${from} to ${to} left out to fit the context …]\n${lines[to]}\n`,
      ),
    );
  });

  it('shares the room among parallel results, and leaves a small one whole', async () => {
    const outputs = ['small', ...Array.from({ length: 16 }, (_, index) => fileOf(`file${index}`, 5000))];
    const { sent, tokens } = await setUp().fit([user(TASK), ...step('all', ...outputs)], 20_000);
    assert.ok(tokens <= 20_000);
    assert.equal(outputOf(sent[2]), 'small');
    for (let index = 0; index < 16; index++)
      assert.match(outputOf(sent[2], index + 1), new RegExp(`file${index}_9 `));
    assertValid(sent);
  });

  it('drops old replies only when stubs do not suffice, keeps the user’s messages, and recalls for each question', async () => {
    const { fit } = setUp();
    const contents = Array.from({ length: 40 }, (_, index) => [
      user(`Question ${index}?`),
      model(
        prose(`topic${index}`, 600) +
          ({ 2: 'The staging password hint is marmalade.', 5: 'The ferry leaves at nine.' }[index] ?? ''),
      ),
    ]).flat();
    contents.push(user('What was the staging password hint?'));
    const first = await fit(contents, 15_000);
    for (let index = 0; index < 40; index++) assert.ok(first.text.includes(`"Question ${index}?"`));
    assert.deepEqual(first.sent.at(-3), contents.at(-2));
    assert.match(first.text, /left out or shortened.*marmalade/);
    assert.doesNotMatch(first.text, /ferry/);

    const second = await fit([...contents, model('Marmalade.'), user('When does the ferry leave?')], 15_000);
    assert.deepEqual(second.sent.slice(0, first.sent.length), first.sent);
    assert.match(second.sent.at(-2).parts[0].text, /ferry leaves at nine/);
    assertValid(second.sent);
  });

  it('cuts a message that alone exceeds the room, and keeps the replies after it', async () => {
    const { fit } = setUp();
    const document = `${fileOf('a', 100_000)}The launch code is 7421.\n${fileOf('b', 100_000)}The pilot is Amara.\n${fileOf('c', 50_000)}`;
    const contents = [user(`${document}\nWhat is the launch code?`)];
    const first = await fit(contents, 20_000);
    assert.match(first.text, /a_1 .*The launch code is 7421.*What is the launch code\?/);
    const second = await fit([...contents, model('It is 7421.'), user('Who is the pilot?')], 20_000);
    assert.deepEqual(second.sent.slice(0, 2), [...first.sent, model('It is 7421.')]);
    assert.match(second.sent[2].parts[0].text, /The pilot is Amara/);
  });

  it('keeps the opening and the latest exchanges whole when the user’s messages cannot all stay', async () => {
    const exchanges = Array.from({ length: 200 }, (_, index) => [
      user(prose(`q${index}`, 200)),
      model(prose(`a${index}`, 200)),
    ]);
    const contents = [user(TASK), model('Yes.'), ...exchanges.flat(), user('Go on.')];
    const { sent, tokens } = await setUp().fit(contents, 20_000);
    assert.ok(tokens <= 20_000);
    assert.deepEqual([sent[0], ...sent.slice(-21)], [contents[0], ...contents.slice(-21)]);
  });

  it('keeps what the user typed beside results that go', async () => {
    const [call, result] = step('early', 'done') as any[];
    result.parts.unshift({ text: 'Never touch the tests.' });
    const { sent, text } = await setUp().fit([user(TASK), call, result, ...steps(300, 20)], 4000);
    assert.match(text, /Never touch the tests/);
    assert.doesNotMatch(JSON.stringify(sent.slice(0, 2)), /early-0/);
    assertValid(sent);
  });

  it('reads snake_case, and keeps fields that it does not know', async () => {
    const turn = (name: string) => [
      { role: 'model', parts: { function_call: { name: 'ls' }, thought_signature: name } },
      {
        role: 'function',
        extra: 1,
        parts: {
          note: 2,
          function_response: { name: 'ls', scheduling: 'SILENT', response: { list: [fileOf(name, 3000)] } },
        },
      },
    ];
    const contents = [user(TASK), ...turn('one'), ...turn('two')];
    const { sent } = await setUp().fit(contents, 4500);
    const { response, ...named } = sent[2].parts[0].function_response;
    assert.deepEqual([sent[2].role, sent[2].extra, sent[2].parts[0].note], ['function', 1, 2]);
    assert.deepEqual(named, { name: 'ls', scheduling: 'SILENT' });
    assert.match(response.output, /repeat the ls call/);
    assert.deepEqual(sent.slice(3), contents.slice(3));
  });

  it('counts an image by its kind, and drops the oldest when bytes are the limit', async () => {
    const image = (fill: string) => ({
      role: 'user',
      parts: [{ inlineData: { mimeType: 'image/png', data: fill.repeat(100_000) } }],
    });
    const contents = [image('A'), model('One.'), image('B'), model('Two.'), image('C')];
    const { fit } = setUp();
    assert.equal((await fit(contents, 4000)).contents, undefined);
    const { text } = await fit(contents, 4000, { mediaBytes: 250_000 });
    assert.match(text, /image or document was left out.*CCCC/);
    assert.doesNotMatch(text, /AAAA/);
  });

  it('counts the thinking that a signature brings back', async () => {
    const { fit, conversations } = setUp();
    const contents = [
      user(TASK),
      { role: 'model', parts: [{ text: 'Hm.', thoughtSignature: 'c2ln' }] },
      user('And?'),
    ];
    const before = (await setUp().fit(contents, Infinity)).whole;
    conversations.learnThoughts('c2ln', 3000);
    assert.equal((await fit(contents, Infinity)).whole, before + 3000);
  });

  it('shows a stubbed step again when the client goes back to it', async () => {
    const { fit } = setUp();
    const contents = [user(TASK), ...steps(30, 1000)];
    await fit(contents, 10_000);
    const earlier = contents.slice(0, 31);
    assert.deepEqual((await fit(earlier, 10_000)).sent.at(-1), earlier.at(-1));
  });

  it('counts only what is new in a conversation that it knows, and only for the same account', async () => {
    const { fit, worker } = setUp();
    const contents = [user(TASK), ...steps(10, 100)];
    const rest = {
      systemInstruction: user('Be brief.'),
      tools: [{ functionDeclarations: [{ name: 'ls' }] }],
    };
    await fit(contents, Infinity, { rest });
    const countParts = worker.countParts.bind(worker);
    let counted = 0;
    worker.countParts = (parts) => ((counted += parts.length), countParts(parts));
    await fit([...contents, ...steps(1, 100, 10)], Infinity, { rest });
    assert.equal(counted, 2);
    await fit(contents, Infinity, { account: 'b', rest });
    assert.equal(counted, 2 + contents.length + Object.keys(rest).length);
  });

  it('always gives a valid history that fits, with the task and the newest call, and starts like the last unless shrunk anew', async () => {
    const size = fc.oneof(
      fc.integer({ min: 10, max: 400 }),
      fc.integer({ min: 10, max: 3000 }),
      fc.constant(9000),
    );
    const move = fc.record({
      kind: fc.constantFrom('call', 'call', 'call', 'talk', 'paste'),
      sizes: fc.array(size, { minLength: 1, maxLength: 3 }),
    });
    const run = fc.asyncProperty(
      fc.array(move, { minLength: 10, maxLength: 40 }),
      fc.integer({ min: 2500, max: 12_000 }),
      async (moves, room) => {
        const { fit } = setUp();
        const contents: any[] = [user(TASK)];
        let last: any[] = [];
        for (const [index, { kind, sizes }] of moves.entries()) {
          const texts = sizes.map((tokens, part) => fileOf(`m${index}p${part}`, tokens));
          if (kind === 'call') contents.push(...step(`s${index}`, ...texts));
          else contents.push(model(texts[0]), user(kind === 'talk' ? `Next: ${index}` : texts.at(-1)!));
          const { sent, tokens, shrunkFrom, text } = await fit(contents, room);
          assertValid(sent);
          assert.ok(tokens <= room, `${tokens} at move ${index}`);
          assert.equal((await setUp().fit(sent, Infinity)).whole, tokens);
          assert.deepEqual(sent[0], user(TASK));
          if (kind === 'call') assert.deepEqual(sent.at(-2), contents.at(-2));
          if (kind === 'talk') assert.deepEqual(sent.at(-1), contents.at(-1));
          if (contents.every((turn) => turn.role === 'model' || !(turn.parts[0].text?.length > 100)))
            for (const turn of contents)
              assert.ok(turn.role === 'model' || text.includes(JSON.stringify(turn.parts[0].text ?? TASK)));
          if (!shrunkFrom) assert.deepEqual(sent.slice(0, last.length), last);
          last = [...sent];
        }
      },
    );
    await fc.assert(run, {
      seed: Number(process.env.LEEWAY_TEST_SEED ?? 1),
      numRuns: Number(process.env.LEEWAY_TEST_RUNS ?? 25),
      endOnFailure: true,
    });
  });
});

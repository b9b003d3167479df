import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { toConversation } from '../../../src/editor/provider/conversation';
import { ToolCalls } from '../../../src/editor/provider/tool-calls';

const image = { inlineData: { mimeType: 'image/png', data: 'AAAA' } };
const text = (value) => ({ kind: 'content', content: { text: value } });
const call = (id, name = id) => ({ kind: 'call', id, name, args: {} });
const result = (id, ...content) => ({ kind: 'result', id, content });
const message = (role, ...parts) => ({ role, parts });
const convert = (...messages) => toConversation(messages, () => ({}));
const response = (name, value) => ({ functionResponse: { name, response: value } });

describe('toConversation', () => {
  it('gathers system messages into the instruction, and drops empty messages', () => {
    assert.deepEqual(
      convert(
        message('system', text('A')),
        message('user', text('B')),
        message('model'),
        message('system', text('C')),
      ),
      { system: 'A\n\nC', contents: [{ role: 'user', parts: [{ text: 'B' }] }] },
    );
  });

  it("puts results in one turn in the calls' order, with text and images after it", () => {
    const { contents } = convert(
      message('user', text('Go')),
      message('model', call('1', 'read'), call('2', 'read')),
      message('user', text('Note'), result('2', { text: 'second' }, image)),
      message('user', result('1', { text: 'first' })),
    );
    assert.deepEqual(contents.slice(2), [
      {
        role: 'user',
        parts: [response('read', { output: 'first' }), response('read', { output: 'second' })],
      },
      { role: 'user', parts: [{ text: 'Note' }, image] },
    ]);
  });

  it('answers a call that has no result, and keeps a result that has no call as text', () => {
    const { contents } = convert(
      message('model', call('a')),
      message('user', result('b', { text: 'stray' })),
    );
    assert.deepEqual(
      contents.slice(1).map((content) => content.parts),
      [[response('a', { error: 'The tool gave no result.' })], [{ text: 'stray' }]],
    );
  });

  it("returns Gemini's own id and signature with a call", () => {
    const calls = new ToolCalls();
    const sent = { functionCall: { id: 'theirs', name: 'read', args: {} }, thoughtSignature: 'signed' };
    const id = calls.remember(sent);
    const { contents } = toConversation(
      [message('model', call(id, 'read')), message('user', result(id))],
      (callId) => calls.recall(callId),
    );
    assert.deepEqual(contents[0].parts, [sent]);
    assert.equal(contents[1].parts[0].functionResponse.id, 'theirs');
  });

  it('always follows calls with their responses and nothing else', () => {
    const id = fc.constantFrom('a', 'b', 'c');
    const part = fc.oneof(
      fc.constant(text('t')),
      id.map((name) => call(name)),
      id.map((name) => result(name, image)),
    );
    const messages = fc.array(
      fc.record({ role: fc.constantFrom('user', 'model', 'system'), parts: fc.array(part) }),
    );
    const property = fc.property(messages, (history) => {
      const { contents } = convert(...history, message('user', text('Last')));
      contents.forEach(({ parts }, index) => {
        const asked = (contents[index - 1]?.parts ?? []).flatMap((each) => each.functionCall?.name ?? []);
        const answered = parts.flatMap((each) => each.functionResponse?.name ?? []);
        assert.deepEqual(answered, asked);
        assert.ok(asked.length > 0 ? parts.length === asked.length : parts.length > 0);
      });
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('ToolCalls', () => {
  for (const [what, count, size] of [
    ['many calls', 2001, 1],
    ['large signatures', 17, 2 ** 20],
  ]) {
    it(`forgets the oldest of ${what}`, () => {
      const calls = new ToolCalls();
      const part = { functionCall: { id: 'same', name: 'read' }, thoughtSignature: 's'.repeat(size) };
      const ids = Array.from({ length: count }, () => calls.remember(part));
      assert.deepEqual(calls.recall(ids[0]), {});
      assert.equal(calls.recall(ids[1]).thoughtSignature.length, size);
    });
  }
});

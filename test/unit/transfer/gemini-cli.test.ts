import assert from 'node:assert/strict';
import { parseImport } from '../../../src/core/transfer/import';
import { translate } from '../../../src/core/util';
import { jsonLines, SESSION, turn } from './sample';

const read = (...records): any => parseImport(jsonLines(SESSION, ...records));
const user = (id, content) => ({ id, type: 'user', content });
const gemini = (id, content, rest = {}) => ({ id, type: 'gemini', content, ...rest });

const call = { functionCall: { id: 'c1', name: 'read_file', args: { path: 'a' } } };
const response = { functionResponse: { id: 'c1', name: 'read_file', response: { output: 'text' } } };
const toolCalls = [{ ...call.functionCall, result: [response], status: 'success' }];
const step = [
  { role: 'model', parts: [call] },
  { role: 'user', parts: [response] },
];

describe("importing Gemini CLI's saved chats", () => {
  it('reads the older single document, with its summary as the title', () => {
    const thoughts = [{ subject: 'Planning', description: 'Read it.' }];
    const messages = [user('1', 'Read a'), gemini('2', '', { toolCalls }), gemini('3', 'Done', { thoughts })];
    assert.deepEqual(parseImport(JSON.stringify({ ...SESSION, summary: 'Reading', messages }, null, 2)), {
      kind: 'contents',
      title: 'Reading',
      contents: [
        turn('user', 'Read a'),
        ...step,
        { role: 'model', parts: [{ text: '**Planning** Read it.\n\n', thought: true }, { text: 'Done' }] },
      ],
    });
  });

  it('resumes a compressed session where Gemini CLI does', () => {
    const chat = read(
      user('1', 'First'),
      gemini('2', 'One'),
      user('3', 'Second'),
      gemini('4', 'Two'),
      user('5', 'Summary'),
      gemini('6', 'Got it.'),
      { $patch: { removeIds: ['1', '2', 'unknown'], orderIds: ['5', '6', '3', '4'] } },
    );
    const texts = chat.contents.map(({ parts }) => parts[0].text);
    assert.deepEqual(texts, ['Summary', 'Got it.', 'Second', 'Two']);
    assert.doesNotMatch(JSON.stringify(chat), /damaged/);
  });

  it('applies patches to content and to tool results', () => {
    const masked = { functionResponse: { ...response.functionResponse, response: { output: 'masked' } } };
    const chat = read(
      user('1', 'Draft'),
      gemini('2', '', { toolCalls }),
      { $patch: { id: '1', content: 'Final' } },
      { $patch: { updates: [{ id: '2', toolCalls: [{ id: 'c1', result: [masked] }] }, { id: '9' }, 7] } },
    );
    assert.deepEqual(chat, {
      kind: 'contents',
      contents: [turn('user', 'Final'), step[0], { role: 'user', parts: [masked] }],
    });
  });

  it('takes the last version of a message, in the place of its first', () => {
    const chat = read(
      gemini('1', 'Draft'),
      user('2', [{ text: '/etc is full' }]),
      { $set: { lastUpdated: 'now' } },
      gemini('1', 'Final'),
    );
    assert.deepEqual(chat, {
      kind: 'contents',
      contents: [turn('model', 'Final'), turn('user', '/etc is full')],
    });
  });

  it('takes a call and its result once, however often they were recorded', () => {
    assert.deepEqual(read(gemini('1', [call], { toolCalls }), user('2', [response])).contents, step);
    assert.deepEqual(
      read(gemini('1', '', { toolCalls: [{ ...toolCalls[0], result: 'text' }] })).contents,
      step,
    );
  });

  it('keeps a call that never got its result', () => {
    assert.deepEqual(read(gemini('1', '', { toolCalls: [{ ...toolCalls[0], result: null }] })).contents, [
      step[0],
    ]);
  });

  it('follows a rewind, and says so', () => {
    const chat = read(user('1', 'a'), user('2', 'b'), gemini('3', 'c'), { $rewindTo: '2' }, user('3', 'd'));
    assert.deepEqual(chat.contents, [turn('user', 'a'), turn('user', 'd')]);
    assert.match(translate(chat.notice.list[0]), /rewound.*line 5/);
  });

  it('follows a rewritten history, and says so only if messages went', () => {
    const compressed = read(user('1', 'a'), { $set: { messages: [user('2', 'summary')] } }, gemini('3', 'b'));
    assert.deepEqual(compressed.contents, [turn('user', 'summary'), turn('model', 'b')]);
    assert.match(translate(compressed.notice.list[0]), /rewrote its history.*line 3/);
    assert.equal(read(user('1', 'a'), { $set: { messages: [user('1', 'a')] } }).notice, undefined);
  });

  it('names a torn line and a status message, and keeps the rest', () => {
    const media = [{ inlineData: { mimeType: 'audio/wav', data: 'AAAA' } }];
    const text = jsonLines(
      SESSION,
      user('1', 'a'),
      { id: '2', type: 'error', content: 'Too long' },
      { id: '3', type: 'info', content: media },
    );
    const chat: any = parseImport(`${text}{"id":"4","ty`);
    assert.deepEqual(chat.contents, [turn('user', 'a'), { role: 'user', parts: media }]);
    assert.match(
      chat.notice.list.map(translate).join('\n'),
      /damaged.*line 5\)\n.*status messages.*line 3\)/,
    );
  });

  it('names the place of a malformed message', () => {
    assert.throws(
      () => read(user('1', 'a'), gemini('2', '', { toolCalls: [{}] })),
      /At line 3\.toolCalls\[0\]\.name/,
    );
    assert.throws(() => parseImport(JSON.stringify({ ...SESSION, messages: [7] })), /At messages\[0\]/);
  });
});

import assert from 'node:assert/strict';
import { parseImport } from '../../../src/core/transfer/import';
import { translate } from '../../../src/core/util';
import { jsonLines, turn } from './sample';

const read = (value): any => parseImport(JSON.stringify(value));
const partsOf = (...parts) => read([{ role: 'model', parts }]).contents[0].parts;
const contents = [turn('user', 'Hello'), turn('model', '안녕')];

describe('importing Content[]', () => {
  const forms = {
    'a bare list': JSON.stringify(contents, null, 2),
    'a request body': JSON.stringify({ contents }),
    'a checkpoint of /chat save': JSON.stringify({ history: contents, authType: 'oauth-personal' }),
    'a checkpoint of /restore': JSON.stringify({
      history: [{ type: 'user', text: 'Hello' }],
      clientHistory: contents,
    }),
    'one turn to a line': jsonLines(...contents).replaceAll('\n', '\r\n\r\n'),
    'strings and lone parts': JSON.stringify([
      { role: 'USER', parts: 'Hello' },
      { role: 'assistant', parts: { text: '안녕' } },
    ]),
  };
  for (const [name, text] of Object.entries(forms)) {
    it(`reads ${name}`, () => assert.deepEqual(parseImport(text), { kind: 'contents', contents }));
  }

  it('reads a lone turn', () => assert.deepEqual(read(contents[0]).contents, [contents[0]]));

  it("reads snake_case and nulls, and leaves a tool's own names alone", () => {
    assert.deepEqual(
      partsOf(
        {
          text: null,
          function_call: { id: null, name: 'f', args: { file_path: null } },
          thought_signature: 'c2ln',
        },
        { inline_data: { mime_type: 'image/png', data: 'a-b_\nAA==' }, video_metadata: null },
        { function_response: { name: 'f', response: { exit_code: 0 } } },
      ),
      [
        { functionCall: { name: 'f', args: { file_path: null } }, thoughtSignature: 'c2ln' },
        { inlineData: { mimeType: 'image/png', data: 'a+b/AA==' } },
        { functionResponse: { name: 'f', response: { exit_code: 0 } } },
      ],
    );
  });

  it('keeps thoughts, a lone signature and the media in a tool result', () => {
    const inlineData = { mimeType: 'image/png', data: 'AAAA' };
    assert.deepEqual(
      partsOf(
        { text: 'Hm', thought: true },
        { thoughtSignature: 's' },
        { functionResponse: { name: 'f', response: 'ok', parts: [{ inlineData }] } },
      ),
      [
        { text: 'Hm', thought: true },
        { text: '', thoughtSignature: 's' },
        { functionResponse: { name: 'f', response: { output: 'ok' } } },
        { inlineData },
      ],
    );
  });

  it("takes a turn with no role as the user's and says so, unless only the model could have made it", () => {
    const chat = read([{ parts: ['a'] }, { parts: [{ functionCall: { name: 'f' } }] }, { parts: ['b'] }]);
    assert.deepEqual(
      chat.contents.map(({ role }) => role),
      ['user', 'model', 'user'],
    );
    assert.deepEqual(chat.notice.list.map(translate), [
      "A message with no role is taken as the user's, as Gemini takes it (at [0], and 1 more)",
    ]);
  });

  it('keeps a system instruction as an ordinary message', () => {
    for (const instruction of [
      { system_instruction: { parts: [{ text: 'Be brief' }] } },
      { config: { systemInstruction: 'Be brief' } },
    ]) {
      const chat = read({ ...instruction, contents });
      assert.deepEqual(chat.contents, [turn('user', 'Be brief'), ...contents]);
      assert.match(translate(chat.notice.list[0]), /system instruction/);
    }
  });

  it('keeps as text what it has no part for, and lists every change', () => {
    const chat = read([
      { role: 'model', parts: [] },
      {
        role: 'model',
        timestamp: 1,
        parts: [
          { executableCode: { language: 'PYTHON', code: 'print(6 * 7)' } },
          { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '42' } },
          { fileData: { fileUri: 'gs://bucket/a.pdf' } },
          { hologram: 'blue' },
          { text: 'End', mediaResolution: 'LOW' },
        ],
      },
    ]);
    assert.match(
      chat.contents[0].parts.map(({ text }) => text).join(''),
      /print\(6 \* 7\).*OUTCOME_OK\n42.*gs:\/\/bucket\/a\.pdf.*"hologram":"blue".*End/s,
    );
    assert.deepEqual(
      chat.notice.list.map(translate).map((line) => /\(at (.*)\)$/.exec(line)![1]),
      ['[0]', '[1].timestamp, and 1 more', '[1].parts[0]', '[1].parts[1]', '[1].parts[2]', '[1].parts[3]'],
    );
  });

  const refusals: [string, RegExp][] = [
    [' \n', /is empty/],
    ['[]', /holds no messages/],
    ['null', /not a Leeway export/],
    ['{"messages": []}', /not a Leeway export/],
    ['# A chat', /is not JSON/],
    ['[\n  {},\n]', /^The file is not JSON.*\.$/],
    ['[\n {"role": "user"\n  "parts": []}]', /not JSON at line 3, column 3/],
    ['{"parts": ["a"]}\n{"parts": [', /At line 2: The line is not JSON/],
    ['[{"role": "user", "content": "Hi"}]', /At \[0\]: Expected a turn/],
    ['[{"parts": ["a"]}, 7]', /At \[1\]: Expected a turn/],
    [
      '{"history": [{"role": "critic", "parts": ["a"]}]}',
      /At history\[0\]\.role: Expected "user" or "model"/,
    ],
    ['[{"parts": [["a"]]}]', /At \[0\]\.parts\[0\]: Expected a part/],
    ['[{"parts": [{"text": 5}]}]', /At \[0\]\.parts\[0\]\.text: .*expected string/],
    [
      '[{"parts": [{"inlineData": {"mimeType": "image/png", "data": "data:;"}}]}]',
      /inlineData\.data: Expected base64/,
    ],
    ['['.repeat(100_000) + ']'.repeat(100_000), /nested more than 200/],
  ];
  for (const [text, message] of refusals) {
    it(`refuses ${JSON.stringify(text.slice(0, 50))}`, () =>
      assert.throws(() => parseImport(text), { name: 'LeewayError', message }));
  }

  it('reads more turns than a call can take arguments', () => {
    assert.equal(read(Array(150_000).fill({ role: 'user', parts: ['a'] })).contents.length, 150_000);
  });
});

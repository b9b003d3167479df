import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { encode } from 'iconv-lite';
import { checkEncoding, decode, decodeStream } from '../../../src/readers/decode';

const TEXT = 'café – 안녕 😀\nsecond line\n';

const textOf = async (bytes, encoding?) => {
  const { text, unreadable } = await decode(bytes, encoding);
  assert.equal(unreadable, 0);
  return text;
};

describe('decoding', () => {
  for (const encoding of ['utf8', 'utf16le', 'utf16be', 'utf32le', 'utf32be']) {
    it(`reads ${encoding} by its byte order mark, whatever encoding is set`, async () => {
      const bytes = encode(TEXT, encoding, { addBOM: true });
      for (const chosen of [undefined, 'shiftjis']) assert.equal(await textOf(bytes, chosen), TEXT);
    });
  }

  it('gives the same text for any line ends', async () => {
    for (const end of ['\r\n', '\r'])
      assert.equal(await textOf(Buffer.from(TEXT.replaceAll('\n', end))), TEXT);
  });

  for (const [encoding, hex, text] of [
    ['utf8bom', 'c3a9', 'é'],
    ['windows1252', '80e9', '€é'],
    ['latin1', '636166e9', 'café'],
    ['ISO-8859-15', 'a4', '€'],
    ['shiftjis', '93fa967b', '日本'],
    ['Shift_JIS', '93fa967b', '日本'],
    ['euckr', 'bec8b3e7', '안녕'],
    ['gbk', 'c4e3bac3', '你好'],
    ['koi8r', 'c4c1', 'да'],
    ['cp437', '82', 'é'],
    ['utf16le', '68006900', 'hi'],
    ['utf16be', '00680069', 'hi'],
    ['utf16le', '', ''],
  ]) {
    it(`reads "${text}" in ${encoding}`, async () => {
      await checkEncoding(encoding);
      assert.equal(await textOf(Buffer.from(hex, 'hex'), encoding), text);
    });
  }

  for (const [what, bytes, chosen, cause] of [
    ['KOI8-R as UTF-8', encode('привет, мир', 'koi8r'), undefined, /not valid utf-8.*--encoding/],
    ['UTF-16 with no mark', encode(TEXT, 'utf16le'), undefined, /UTF-16 with no byte order mark/],
    ['UTF-16 with no mark or NUL', encode('привет', 'utf16le'), undefined, /UTF-16 with no/],
    ['UTF-16 with no mark as Latin-1', encode('hello', 'utf16be'), 'latin1', /UTF-16 with no/],
    ['UTF-8 as Latin-1', Buffer.from('café'), 'windows1252', /UTF-8 text.*windows1252/],
    ['ASCII as UTF-16', Buffer.from('even'), 'utf16le', /UTF-8 text.*utf16le/],
    ['UTF-16 cut in a character', Buffer.from('fffe680069', 'hex'), undefined, /byte order mark says/],
    ['bytes that Shift JIS lacks', Buffer.from('93ff', 'hex'), 'shiftjis', /not valid shiftjis/],
    ['a binary that starts like UTF-16', Buffer.from('fffe4100000001000200', 'hex'), undefined, /binary/],
  ] as const) {
    it(`refuses ${what}`, () => assert.rejects(decode(bytes, chosen), cause));
  }

  it('refuses an encoding that does not exist', () =>
    assert.rejects(checkEncoding('klingon'), { name: 'LeewayError', message: /Unknown encoding "klingon"/ }));

  for (const [what, bytes, chosen, text, unreadable] of [
    ['Latin-1 as UTF-8', encode('café au lait', 'latin1'), undefined, 'caf\ufffd au lait', 1],
    ['a NUL', Buffer.from('before\0after'), undefined, 'before\ufffdafter', 1],
    ['a file cut in a character', Buffer.from('last 안').subarray(0, -1), undefined, 'last \ufffd', 1],
    ['U+FFFD that the file holds', Buffer.from('as \ufffd written'), undefined, 'as \ufffd written', 0],
    ['a byte that Shift JIS lacks', Buffer.from('93fa967b2061ff', 'hex'), 'shiftjis', '日本 a\ufffd', 1],
  ] as const) {
    it(`reads past ${what}, and counts it`, async () =>
      assert.deepEqual(await decode(bytes, chosen), { text, unreadable }));
  }

  it('gives the same text and count however a stream is cut', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom('utf8', 'utf16le', 'utf32be'),
        fc.integer({ min: 4, max: 40 }),
        async (encoding, size) => {
          const bytes = encode(`${TEXT.replaceAll('\n', '\r\n').repeat(5)}\0\r`, encoding, { addBOM: true });
          async function* chunks() {
            for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
          }
          const all = { text: '', unreadable: 0 };
          for await (const { text, unreadable } of decodeStream(bytes, chunks())) {
            all.text += text;
            all.unreadable += unreadable;
          }
          assert.deepEqual(all, { text: `${TEXT.repeat(5)}\ufffd\n`, unreadable: 1 });
        },
      ),
      { seed: 1, numRuns: 100 },
    ));
});

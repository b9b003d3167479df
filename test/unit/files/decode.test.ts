import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { encode } from 'iconv-lite';
import { checkEncoding, decode } from '../../../src/files/decode';

const TEXT = 'café – 안녕 😀\nsecond line\n';

describe('decoding', () => {
  for (const encoding of ['utf8', 'utf16le', 'utf16be', 'utf32le', 'utf32be']) {
    it(`reads ${encoding} by its byte order mark, whatever encoding is set`, async () => {
      const bytes = encode(TEXT, encoding, { addBOM: true });
      for (const chosen of [undefined, 'shiftjis']) assert.equal(await decode(bytes, chosen), TEXT);
    });
  }

  it('gives the same text for any line ends', async () => {
    for (const end of ['\r\n', '\r'])
      assert.equal(await decode(Buffer.from(TEXT.replaceAll('\n', end))), TEXT);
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
      assert.equal(await decode(Buffer.from(hex, 'hex'), encoding), text);
    });
  }

  for (const [what, bytes, chosen, cause] of [
    ['Latin-1 as UTF-8', encode('café au lait', 'latin1'), undefined, /not valid utf-8.*--encoding/],
    ['UTF-16 with no mark', encode(TEXT, 'utf16le'), undefined, /UTF-16 with no byte order mark/],
    ['UTF-16 with no mark or NUL', encode('привет', 'utf16le'), undefined, /UTF-16 with no/],
    ['UTF-16 with no mark as Latin-1', encode('hello', 'utf16be'), 'latin1', /UTF-16 with no/],
    ['UTF-8 as Latin-1', Buffer.from('café'), 'windows1252', /UTF-8 text.*windows1252/],
    ['ASCII as UTF-16', Buffer.from('even'), 'utf16le', /UTF-8 text.*utf16le/],
    ['UTF-16 cut in a character', Buffer.from('fffe680069', 'hex'), undefined, /byte order mark says/],
    ['bytes that Shift JIS lacks', Buffer.from('93ff', 'hex'), 'shiftjis', /not valid shiftjis/],
    ['a binary that starts like UTF-16', Buffer.from('fffe41000000', 'hex'), undefined, /binary/],
  ] as const) {
    it(`refuses ${what}`, () => assert.rejects(decode(bytes, chosen), cause));
  }

  it('refuses an encoding that does not exist', () =>
    assert.rejects(checkEncoding('klingon'), { name: 'LeewayError', message: /Unknown encoding "klingon"/ }));

  it('never invents a replacement character', () =>
    fc.assert(
      fc.asyncProperty(fc.uint8Array(), fc.constantFrom('utf8', 'euckr', 'gbk'), async (bytes, encoding) => {
        const text = await decode(Buffer.from(bytes), encoding).catch(() => '');
        assert.ok(!text.includes('\uFFFD'));
      }),
      { seed: 1, numRuns: 500 },
    ));
});

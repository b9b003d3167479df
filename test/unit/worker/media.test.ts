import assert from 'node:assert/strict';
import { MAX_MEDIA_BYTES, MEGABYTE } from '../../../src/readers/limits';
import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf, pdf, png } from '../files/fixtures';

const pasted = (name, bytes: Buffer) =>
  ({ id: name, label: name, source: { kind: 'bytes', name, data: bytes.toString('base64') } }) as const;
const inline = (mimeType, bytes: Buffer) => ({ inlineData: { mimeType, data: bytes.toString('base64') } });

describe('images and PDFs', () => {
  let worker;
  beforeEach(() => (worker = createWorkerPort(tokenizer)));

  it('counts a PDF of 8 MB by its three pages alone, and sends it', async () => {
    const pages = ['First page', 'Second page', 'The end'];
    const bytes = pdf(pages, 8 * MEGABYTE);
    const expected = 3 * 560;
    const attachment = attach(`${folderOf({ 'a.pdf': bytes })}/a.pdf`, 'a.pdf');
    const scan = await worker.scan(attachment, {});
    const [excerpt] = await worker.whole(attachment, []);
    assert.deepEqual(excerpt.media, inline('application/pdf', bytes).inlineData);
    assert.equal(excerpt.tokens, expected + tokenizer.count(excerpt.text));
    assert.deepEqual([scan.wholeTokens, scan.mediaBytes], [excerpt.tokens, excerpt.media.data.length]);
    assert.deepEqual(await worker.countParts([[{ inlineData: excerpt.media }]]), [expected]);
    assert.deepEqual(await worker.whole(attachment, [excerpt]), []);
  });

  it('counts what is in a history without ever failing', async () => {
    const messages = [
      Array(5).fill(inline('image/png', png(MEGABYTE))),
      [inline('application/pdf', Buffer.from('%PDF-1.4 and no more'))],
      [inline('text/plain', Buffer.from('hello world')), { text: 'hello' }, { text: 'hmm', thought: true }],
    ];
    assert.deepEqual(await worker.countParts(messages), [5600, 560, 3]);
  });

  it('knows a format by its bytes, whatever the name', async () => {
    for (const [mimeType, start] of Object.entries({
      'image/jpeg': '\xff\xd8\xff\xe0\xff\xd9',
      'image/webp': 'RIFF\x04\0\0\0WEBP',
      'image/heic': '\0\0\0\x18ftypheic',
    })) {
      const attachment = pasted('image.png', Buffer.from(start, 'latin1'));
      await worker.scan(attachment, {});
      assert.equal((await worker.whole(attachment, []))[0].media.mimeType, mimeType);
    }
  });

  for (const [name, make, cause] of [
    ['large.png', () => png(MAX_MEDIA_BYTES), /larger than 11 MB/],
    ['cut.png', () => png(100).subarray(0, 80), /cut short/],
    ['page.jpg', () => Buffer.from('<html>Not found</html>'), /not the image or PDF that its name says/],
    ['cut.pdf', () => pdf(['One']).subarray(0, 60), /a damaged PDF/],
    ['long.pdf', () => pdf(Array(1001).fill('')), /more than 1,000 pages/],
    ['moving.gif', () => Buffer.from('GIF89a\x01\0'), /only text, PNG, JPEG/],
  ] as const) {
    it(`refuses ${name}`, () =>
      assert.rejects(worker.scan(pasted(name, make()), {}), { name: 'LeewayError', message: cause }));
  }

  it('puts media first in a focus, as far as tokens and bytes allow', async () => {
    const all = [attach(folderOf({ a: 'alpha' })), pasted('big.png', png(9000)), pasted('small.png', png())];
    const media = async (query) => {
      const excerpts = await worker.focus(all, {
        question: 'alpha',
        room: 5000,
        held: [],
        mediaBytes: 1e6,
        ...query,
      });
      assert.ok(excerpts.some(({ path }) => path === 'project/a'));
      return excerpts
        .slice(
          0,
          excerpts.findIndex(({ form }) => form !== 'media'),
        )
        .map(({ path }) => path);
    };
    assert.deepEqual(await media({}), ['big.png', 'small.png']);
    assert.deepEqual(await media({ room: 2000 }), ['big.png']);
    assert.deepEqual(await media({ mediaBytes: 1000 }), ['small.png']);
    assert.deepEqual(await media({ held: await worker.whole(all[1], []) }), ['small.png']);
  });

  it('reads each image once in slices, and names one that no request can hold', async () => {
    const images = [pasted('a.png', png()), pasted('big.png', png(9000)), pasted('b.png', png(1))];
    const all = await Promise.all(
      [...images, attach(folderOf({ a: 'alpha' }))].map(async (attachment) => ({
        attachment,
        scan: await worker.scan(attachment, {}),
      })),
    );
    const first = await worker.slice(all, 0, 2000, 1000, []);
    const second = await worker.slice(all, first.next, 2000, 1000, []);
    const paths = (items) => items.map(({ path }) => path);
    assert.deepEqual([first.excerpts, first.unread, second.excerpts].map(paths), [
      ['project/a', 'a.png'],
      ['big.png'],
      ['b.png'],
    ]);
    assert.equal(second.next, second.end);
  });
});

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { deflateSync, gzipSync } from 'node:zlib';
import { MAX_FILE_BYTES, MAX_MEDIA_BYTES, MEGABYTE } from '../../../src/readers/limits';
import { pdf, png } from '../files/fixtures';
import { digest, docx, linesOf, notebook, OFFICE_PARTS, paragraph, read, zip } from './support';

const BASE64 = randomBytes(6000).toString('base64');

describe('reading a notebook', () => {
  const code = (source, ...outputs) => ({ cell_type: 'code', execution_count: 2, source, outputs });

  it('gives cells and their output in order, and no base64', async () => {
    const { text, facts } = await read(
      'a.ipynb',
      notebook(
        { cell_type: 'markdown', source: ['# Title\n', `![x](data:image/png;base64,${BASE64})`] },
        code(
          'plot()',
          { output_type: 'stream', text: ['10%\r', '100%'] },
          { output_type: 'stream', text: ' done\n' },
          { output_type: 'display_data', data: { 'image/png': BASE64, 'text/plain': ['<Figure>'] } },
          {
            output_type: 'execute_result',
            data: { 'text/html': '<style>a{}</style><b>42</b>', 'text/plain': '<HTML object>' },
          },
          { output_type: 'error', ename: 'KeyError', evalue: '1', traceback: ['\x1b[31mKeyError\x1b[0m: 1'] },
        ),
      ),
    );
    assert.equal(
      text,
      '# Jupyter notebook (python), 2 cells\n\n# %% Cell 1: markdown\n# Title\n![x](data:image/png;base64,[8,000 characters of encoded data left out])\n\n' +
        '# %% Cell 2: code, run as [2]\nplot()\n# Output of cell 2:\n100% done\n[A plot or image (image/png), left out] <Figure>\n 42 \nKeyError: 1\n',
    );
    assert.deepEqual(facts, { format: 'notebook', parts: 2 });
  });

  it('cuts long output, and says at which lines of the full text it is', async () => {
    const outputs = ['a', 'b'].map((name) => linesOf(2000, (n) => `${name} ${n}`));
    const { text, source } = await read(
      'a.ipynb',
      notebook(...outputs.map((text) => code('run()', { output_type: 'stream', text }))),
    );
    assert.ok(text.length < 5000 && text.includes('a 0\n') && text.includes('b 1999\n'));
    const lines = source()[0].text.split('\n');
    const cited = [...text.matchAll(/at lines (\d+)-(\d+)/g)].map(
      ([, first, last]) => `${lines.slice(first - 1, last).join('\n')}\n`,
    );
    assert.deepEqual(cited, outputs);
  });

  it('reads version 3', async () => {
    const cell = {
      cell_type: 'code',
      input: ['1 + 1'],
      outputs: [{ output_type: 'pyout', text: ['2'], png: BASE64 }],
    };
    assert.match(
      (await read('a.ipynb', JSON.stringify({ worksheets: [{ cells: [cell] }] }))).text,
      /1 \+ 1\n.*\n\[A plot.*\] 2\n$/,
    );
  });
});

describe('reading encoded and generated bulk', () => {
  it('turns base64 into a note, and keeps each line at its number', async () => {
    const wrapped = BASE64.replace(/.{76}/g, '$&\n');
    const original = `a { b: url(data:font/woff2;base64,${BASE64}) }\nkey = "${BASE64}"\nAttachment:\n${wrapped}\nlast line\n`;
    const { text, facts } = await read('a.css', original);
    assert.deepEqual(facts, { encodedRuns: 3 });
    assert.ok(text.length < 400);
    assert.equal(text.split('\n').indexOf('last line'), original.split('\n').indexOf('last line'));
    assert.match(
      text,
      /^a \{ b: url\(data:font\/woff2;base64,\[8,000 .*\]\) \}\nkey = "\[8,000 .*\]"\nAttachment:\n\[8,/,
    );
  });

  it('leaves alone what only looks like it', async () => {
    for (const text of [
      'data:image/png;base64,AAAA',
      linesOf(200, () => 'ACGT'.repeat(15)),
      linesOf(200, () => randomBytes(32).toString('hex')),
      linesOf(3000, (n) => `Name${String.fromCharCode(65 + (n % 26), 97 + (n % 26))}${n}`),
      BASE64.slice(0, 2000).replace(/.{64}/g, '$&\n'),
    ])
      assert.equal((await read('a.md', text)).text, text);
  });

  it('makes a note of a lockfile, a source map or a bundle, unless it is named', async () => {
    const code = 'var a=1;function b(){return a}'.repeat(100);
    for (const name of [
      'package-lock.json',
      'Cargo.lock',
      'go.sum',
      'app.js.map',
      'app.min.css',
      'chunk.js',
    ]) {
      assert.match(
        (await read(name, code, { isNamed: false })).text,
        /^\[A .* of 3,000 characters, left out.*\]\n$/,
      );
      assert.equal((await read(name, code)).text, code);
    }
    const written = `export const PROMPT = '${'Some words. '.repeat(300)}';\n`;
    assert.equal((await read('prompt.js', written, { isNamed: false })).text, written);
  });
});

describe('reading documents', () => {
  it('reads Word with its headings, tables, footnotes and accepted changes', async () => {
    const bytes = await zip(OFFICE_PARTS['a.docx']);
    assert.equal(
      (await read('a.DOCX', bytes)).text,
      '## Backups & logs\nKept 45\tdays\nBox\n| Gold |  | 90 |\n\n[Footnotes]\nSince May\n',
    );
  });

  it('reads slides in the order of showing, with their notes', async () => {
    const bytes = await zip(OFFICE_PARTS['a.pptx']);
    assert.equal(
      (await read('a.pptx', bytes)).text,
      '[Slide 1]\nFirst\n[Speaker notes]\nSmile\n[Slide 2]\nLast\n',
    );
  });

  it('reads each sheet as CSV, with dates, gaps and the values of formulas', async () => {
    const { text } = await read('a.xlsx', await zip(OFFICE_PARTS['a.xlsx']));
    assert.equal(
      text,
      '[Sheet "Sales"]\nday,,"a, ""b"""\n2024-02-29,TRUE,0.3\n2024-02-29 12:00:00,,\n[Sheet "Old", hidden]\n',
    );
    assert.match(
      await digest('workbook', text),
      /^\[Sheet "Sales"\]\nA table of 2 rows and 3 columns[^]*"day": date[^]*hidden\]\nEmpty/,
    );
  });

  it('gives the text of a PDF that is in a folder, or too large to go as media', async () => {
    const text = '[Page 1]\nOne\n[Page 2 has no text]\n';
    assert.equal((await read('a.pdf', pdf(['One', '']), { isNamed: false })).text, text);
    assert.equal((await read('a.pdf', pdf(['One', ''], MAX_MEDIA_BYTES))).text, text);
    assert.equal((await read('a.pdf', pdf(['One', '']))).kind, 'media');
  });

  it('unpacks gzip, and reads what is inside by its own name', async () => {
    const { text, facts } = await read('a.csv.gz', gzipSync('a,b\r\n1,2\r\n'));
    assert.deepEqual([text, facts], ['a,b\n1,2\n', { format: 'table', unpacked: true }]);
  });
});

describe('refusing a file', () => {
  const oldContainer = (stream) =>
    Buffer.concat([
      Buffer.from('d0cf11e0a1b11ae1', 'hex'),
      Buffer.alloc(500),
      Buffer.from(stream, 'utf16le'),
    ]);
  const declaring = async (size: number) => {
    const bytes = await docx(paragraph('words').repeat(1000));
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
    return bytes;
  };
  const flipped = async () =>
    Buffer.from(
      (await docx(paragraph('45 days'), {}, { compress: false })).toString('latin1').replace('45', '46'),
      'latin1',
    );
  const lockedPdf = () =>
    Buffer.from(
      pdf(['One'])
        .toString('latin1')
        .replace(
          '/Root 1 0 R',
          `$&/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>`,
        ),
      'latin1',
    );
  const pdfBomb = () =>
    Buffer.concat([
      pdf(['One']),
      Buffer.from('9 0 obj\n<</Filter/FlateDecode>>\nstream\n'),
      deflateSync(Buffer.alloc(MAX_FILE_BYTES + 1), { level: 1 }),
      Buffer.from('\nendstream'),
    ]);

  for (const [what, name, make, cause] of [
    ['a cut Word file', 'a.docx', async () => (await docx('')).subarray(0, 60), /a damaged Office file/],
    ['a changed byte', 'a.docx', flipped, /document\.xml fails its checksum/],
    ['another zip', 'a.xlsx', () => zip({ a: '' }), /xl\/workbook\.xml is missing/],
    ['endless nesting', 'a.docx', () => docx('<w:p>'.repeat(100_000)), /nested too deeply/],
    ['an encrypted workbook', 'a.xlsx', () => oldContainer('EncryptedPackage'), /needs a password/],
    ['a renamed .doc', 'a.docx', () => oldContainer('WordDocument'), /old format/],
    [
      'a zip that declares too much',
      'a.docx',
      () => declaring(MAX_FILE_BYTES + 1),
      /unpacks to more than 256 MB/,
    ],
    ['a zip that declares too little', 'a.docx', () => declaring(100), /a damaged Office file/],
    ['an encrypted PDF', 'a.pdf', lockedPdf, /a PDF that needs a password/],
    ['a PDF that unpacks past the limit', 'a.pdf', pdfBomb, /unpacks to more than 256 MB/],
    ['a cut gzip', 'a.log.gz', () => gzipSync(png(5000)).subarray(0, 40), /a damaged gzip file/],
    [
      'a gzip of 100 GB',
      'a.log.gz',
      () => Buffer.concat(Array(10_000).fill(gzipSync(Buffer.alloc(10 * MEGABYTE, 'a\n'), { level: 9 }))),
      /unpacks to more than 256 MB/,
    ],
    [
      'a cut notebook',
      'a.ipynb',
      () => '{"cells": [{"source": "password',
      /a damaged notebook \(invalid JSON[ a-z\d]*\)$/,
    ],
    ['other JSON as a notebook', 'a.ipynb', () => '[1]', /no list of cells/],
  ] as const) {
    it(`names the cause for ${what}`, async () =>
      assert.rejects(read(name, await make()), { message: cause }));
  }
});

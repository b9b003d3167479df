import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { ValueCounts } from '../../../src/readers/table/value-counts';
import { tokenizer } from '../../support/tokenizer';
import { digest, linesOf, read } from './support';

const HEADER = ['id', 'day', 'city', 'amount', 'note'];
const ROWS = Array.from({ length: 60 }, (_, n) => [
  `${n + 1}`,
  `2024-03-${10 + (n % 15)}`,
  ['Oslo', 'Lima, PE', 'Oslo'][n % 3],
  (1000.25 + (n % 4)).toFixed(2),
  n % 10 ? '' : 'two\nlines',
]);
const csv = (rows: string[][], delimiter = ',') =>
  linesOf(rows.length, (n) =>
    rows[n]
      .map((cell) => (cell.includes(delimiter) || cell.includes('\n') ? `"${cell}"` : cell))
      .join(delimiter),
  );
const changing = (column: number, change: (cell: string) => string) => [
  HEADER,
  ...ROWS.map((row) => row.with(column, change(row[column]))),
];
const figures = (text: string) => text.split('\n').filter((line) => /^(?:A table|\d+\. |WARNING)/.test(line));
const CLEAN = csv([HEADER, ...ROWS]);

describe('the digest of a table', () => {
  it('gives the rows, and the type, empty cells, range and commonest values of each column', async () => {
    const text = await digest('table', CLEAN);
    const [size, id, day, city, amount, note] = figures(text);
    assert.match(size, /^A table of 60 rows and 5 columns/);
    assert.equal(
      id,
      '1. "id": integer; 0 empty; from 1 to 60; sum 1830, mean 30.5; 60 distinct, none repeated',
    );
    assert.match(day, /^2. "day": date; 0 empty; from 2024-03-10 to 2024-03-24; 15 distinct: 2024-03-10 4×/);
    assert.equal(city, '3. "city": text; 0 empty; length 4 to 8; 2 distinct: "Oslo" 40×, "Lima, PE" 20×');
    assert.match(
      amount,
      /^4. "amount": number; 0 empty; from 1000.25 to 1003.25; sum 60105, mean 1001.75; 4 distinct/,
    );
    assert.match(note, /^5. "note": text; 54 empty/);
    assert.match(
      text,
      /Sample rows.*\n\(row\),id,day,city,amount,note\n1,1,2024-03-10,Oslo,1000.25,"two\nlines"\n/,
    );
  });

  for (const [what, variant] of Object.entries({
    tabs: csv([HEADER, ...ROWS], '\t'),
    'semicolons and decimal commas': csv(
      changing(3, (cell) => cell.replace('.', ',')),
      ';',
    ),
    'quoted decimal commas': csv(changing(3, (cell) => cell.replace('.', ','))),
    'thousands and a currency': csv(
      changing(3, (cell) => `1.${cell.slice(1).replace('.', ',')} €`),
      ';',
    ),
    'the day first': csv(changing(1, (cell) => cell.split('-').reverse().join('.'))),
    'the month first': csv(changing(1, (cell) => `3/${cell.slice(-2)}/2024`)),
    'a title': `Orders, first quarter\n\n${CLEAN}`,
    'a padded title': `Orders;;;;\nExported;2024-04-01;;;\n;;;;\n${csv([HEADER, ...ROWS], ';')}`,
    "Excel's sep line": `sep=;\n${csv([HEADER, ...ROWS], ';')}`,
    'a row of units': csv([HEADER, ['', '', '', 'EUR', ''], ...ROWS]),
    'empty rows, a repeated header and totals': csv([
      HEADER,
      ...ROWS.slice(0, 9),
      [''],
      HEADER,
      ...ROWS.slice(9),
      ['Total', '', '', '60105', ''],
    ]),
  })) {
    it(`gives the same figures with ${what}`, async () =>
      assert.deepEqual(figures(await digest('table', variant)), figures(await digest('table', CLEAN))));
  }

  it('says what is ambiguous, odd or broken', async () => {
    assert.match(
      await digest('table', 'a;b\nx;1,234\ny;2,500\n'),
      /AMBIGUOUS: "1,234" was read with a decimal point/,
    );
    assert.match(
      await digest('table', 'a;b\n1,5;1,234\n2,5;2,500\n'),
      /"b": number; 0 empty; from 1.234 to 2.5;/,
    );
    assert.match(
      await digest('table', 'a,b\nx,01/02/2024\ny,03/04/2024\n'),
      /AMBIGUOUS: "01\/02\/2024" was read with the day first/,
    );
    assert.match(await digest('table', 'a,b\nx,1\ny,2\nz,n/a\n'), /1 cell is not a number, such as "n\/a"/);
    assert.match(await digest('table', 'zip,n\n01234,1\n01235,2\n'), /"zip": text/);
    assert.match(
      await digest('table', `${CLEAN}61,2024-03-10,Lima, PE,1,x\n`),
      /WARNING: 1 row has more cells/,
    );
    assert.match(
      await digest('table', `${CLEAN}61,2024-03-10,"Lima,1,\n62,,,,\n`),
      /WARNING: 1 row has a quote/,
    );
    assert.match(await digest('table', csv(ROWS)), /60 rows, with no header,/);
    assert.match(
      await digest('table', 'price\n1,5\n2,25\n3\n'),
      /3 rows and 1 column[^]*from 1.5 to 3; sum 6.75/,
    );
  });

  it('counts a value that turns up only after the column has too many', async () => {
    const columns = linesOf(1, () => Array.from({ length: 300 }, (_, at) => `c${at}`).join());
    const text = await digest(
      'table',
      columns + linesOf(3000, (n) => `${n >= 2500 && n % 2 ? 'late' : `v${n}`}${','.repeat(299)}`),
    );
    assert.match(
      text,
      /"c0": text; 0 empty; length 2 to 5; at least 2,001 distinct, the commonest: "late" 250×\n/,
    );
  });

  it('never gives a wrong count, or passes over a commoner value', () =>
    fc.assert(
      fc.property(
        fc.array(fc.oneof(fc.nat(3000), fc.nat(6)), { minLength: 500, maxLength: 3000 }),
        (drawn) => {
          const values = drawn.toSorted((a, b) => b - a).map(String);
          const counts = new ValueCounts(100, () => {});
          for (const value of values) counts.add(value);
          if (counts.needsRecount(5)) for (const value of values) counts.recount(value);
          const truth = new Map<string, number>();
          for (const value of values) truth.set(value, (truth.get(value) ?? 0) + 1);
          const { values: top, othersAtMost } = counts.commonest(5);
          for (const [value, times] of top)
            assert.ok(truth.get(value) === times && truth.delete(value) && times >= othersAtMost);
          assert.ok(Math.max(...truth.values()) <= othersAtMost);
        },
      ),
      { seed: 5, numRuns: 40 },
    ));

  it('keeps to any room', async () => {
    for (const room of [100, 250, 400]) {
      const text = await digest('table', CLEAN, room);
      assert.ok(text.startsWith('A table of 60 rows') && tokenizer.count(text) <= room);
    }
  });

  it('knows a table that is piped in', async () =>
    assert.equal(
      (
        await read(
          'stdin',
          linesOf(200, (n) => (n ? `${n};2024-03-01 10:00:00;x` : 'id;time;name')),
        )
      ).facts.format,
      'table',
    ));
});

describe('masked values', () => {
  it('count in a table as masked, and not as one value of eight characters', async () => {
    const rows = linesOf(40, (n) => `${n},[masked],${n % 4 ? '[masked]' : 'none'}`);
    const [, , all, some] = figures(await digest('table', `id,password,hint\n${rows}`));
    assert.equal(all, '2. "password": 0 empty; 40 masked, and in no other figure');
    assert.equal(
      some,
      '3. "hint": text; 0 empty; 30 masked, and in no other figure; length 4 to 4; 1 distinct: "none" 10×',
    );
  });

  it('count in JSON as masked', async () => {
    const users = Array.from({ length: 40 }, (_, n) => ({ key: n % 4 ? '[masked]' : 'none' }));
    const lines = (await digest('json', JSON.stringify(users))).split('\n');
    assert.ok(
      lines.includes('$[].key: 40 string; 30 masked, and in no other figure; 1 distinct: "none" 10×'),
    );
  });
});

describe('the shape of JSON', () => {
  const orders = Array.from({ length: 400 }, (_, n) => ({
    id: n,
    state: n % 4 ? 'paid' : 'open',
    tags: n % 2 ? ['a', 'b'] : [],
    ...(n < 3 && { note: null }),
  }));
  const json = JSON.stringify(
    { orders, byId: Object.fromEntries(orders.map(({ id }) => [`u${id}`, { age: id % 50 }])) },
    null,
    1,
  );

  it('gives each path its types and exact counts', async () => {
    const lines = (await digest('json', json, 5000, 1000)).split('\n');
    for (const line of [
      '$.orders: 1 array; 400 items',
      '$.orders[].id: 400 number; from 0 to 399',
      '$.orders[].state: 400 string; 2 distinct: "paid" 300×, "open" 100×',
      '$.orders[].tags: 400 array; 0 to 2 items',
      '$.orders[].note: 3 null',
      '$.byId.*: 400 object',
    ])
      assert.ok(lines.includes(line), line);
    assert.ok(
      lines.some((line) => line.startsWith('$.byId.*.age: 400 number; from 0 to 49; 50 distinct: 0 8×')),
    );
  });

  it('describes JSON Lines that are a data set, and no log', async () => {
    const records = linesOf(300, (n) => JSON.stringify({ text: `review ${n}`, stars: n % 2 }));
    assert.equal((await read('train.jsonl', records)).facts.format, 'json');
    assert.equal((await read('app.jsonl', records.replaceAll('"text"', '"msg"'))).facts.format, 'log');
    assert.match(
      await digest('json', records),
      /^\$: 300 object\n.*\n\$\.stars: 300 number; from 0 to 1; 2 distinct: 0 150×, 1 150×$/m,
    );
  });

  it('says when the file is cut short or damaged', async () => {
    assert.match(await digest('json', json.slice(0, 5000)), /WARNING: the file is cut short/);
    assert.match(await digest('json', json.replace('"u200"', 'oops')), /WARNING: it stops being valid JSON/);
    assert.equal(await digest('json', '// not JSON\n'), '');
  });
});

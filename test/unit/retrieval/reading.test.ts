import assert from 'node:assert/strict';
import fc from 'fast-check';
import { sliceFiles } from '../../../src/core/retrieval/reading';
import { tokensOf } from '../../../src/core/util/sum';
import { awkwardFiles, bodyOf, count, cutsPair, fileOf, filler, linesOf, RUNS } from './support';

/** Reads to the end, taking the rooms in turn. */
function readAll(files, rooms) {
  const excerpts = [];
  for (let from = 0, end = 1, turn = 0; from < end; turn++) {
    const room = rooms[turn % rooms.length];
    const slice = sliceFiles(files, from, room, count);
    assert.ok(slice.next > from && tokensOf(slice.excerpts) <= room);
    excerpts.push(...slice.excerpts);
    ({ next: from, end } = slice);
  }
  return excerpts;
}

describe('sliceFiles', () => {
  it('puts every character before the model once, whatever the rooms', () => {
    const rooms = fc.array(fc.integer({ min: 70, max: 900 }), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(awkwardFiles, rooms, (files, rooms) => {
        const excerpts = readAll(files, rooms);
        for (const { path, text } of files) {
          const own = excerpts.filter((excerpt) => excerpt.path === path);
          assert.ok(own.length > 0);
          let covered = 0;
          for (const excerpt of own) {
            const [start, end] = excerpt.range ?? [0, text.length];
            assert.equal(start, covered);
            assert.ok(bodyOf(excerpt.text).startsWith(text.slice(start, end)) && !cutsPair(excerpt.text));
            assert.equal(excerpt.tokens, count(excerpt.text));
            covered = end;
          }
          assert.equal(covered, text.length);
        }
      }),
      RUNS,
    );
  });

  it('adds under 3% to files of ordinary size', () => {
    const files = Array.from({ length: 60 }, (_, at) =>
      fileOf(`app/src/part${at}.py`, filler('part', 10 + at * 9)),
    );
    assert.ok(tokensOf(readAll(files, [8000])) < 1.03 * tokensOf(files));
  });

  it("repeats a table's header above each later part", () => {
    const rows = `id,city\n${linesOf(900, (at) => `${at},Oslo`)}`;
    const [first, ...later] = readAll([fileOf('app/a.csv', rows)], [500]);
    assert.ok(later.length > 1 && !first.text.includes('line 1 is'));
    for (const { text } of later) assert.match(text, /^File app\/a\.csv:\d+-?\d* \(line 1 is "id,city"\)\n/);
    assert.ok(readAll([fileOf('app/a.log', rows)], [500]).every(({ text }) => !text.includes('line 1 is')));
  });

  it('cuts one long line between words, so that each name reaches the model whole', () => {
    const names = Array.from({ length: 2000 }, (_, at) => `computeRate${at}(order)`);
    const parts = readAll([fileOf('a.min.js', names.join(';'))], [300]);
    assert.deepEqual(
      parts.flatMap(({ text }) => text.match(/computeRate\d+\(order\)/g)),
      names,
    );
  });

  it('stays where it is when the room holds nothing', () => {
    assert.deepEqual(sliceFiles([fileOf('a.txt', 'text')], 0, 2, count), { excerpts: [], next: 0, end: 5 });
  });
});

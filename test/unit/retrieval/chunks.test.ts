import assert from 'node:assert/strict';
import fc from 'fast-check';
import { chunksOf } from '../../../src/core/retrieval/chunks';
import { awkwardText, linesOf, RUNS } from './support';

const chunk = (text) => chunksOf(text, { start: 0, end: text.length, line: 1, column: 1 });

describe('chunks', () => {
  it('cover any text exactly, under true line numbers', () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const chunks = chunk(text);
        assert.equal(chunks.map(({ start, end }) => text.slice(start, end)).join(''), text);
        for (const { start, line } of chunks) assert.equal(line, text.slice(0, start).split('\n').length);
      }),
      RUNS,
    );
  });

  it('begin at the comment above a definition, and know the class around it', () => {
    const body = linesOf(20, (at) => `    total += ${at};`);
    const text = `class Cart {\n${body}  /** Adds up. */\n  sum(items) {\n${body}  }\n}\nfunction pay() {\n${body}}\n`;
    assert.deepEqual(
      chunk(text).map(({ start, names, parentChunk, isType }) => [
        text.slice(start, start + 10),
        names,
        parentChunk,
        isType,
      ]),
      [
        ['class Cart', ['Cart'], -1, true],
        ['  /** Adds', ['sum'], 0, false],
        ['function p', ['pay'], -1, false],
      ],
    );
  });
});

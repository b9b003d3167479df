import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { textOf, thinkingOf } from '../../../src/core/types';
import { readEventStream } from '../../../src/gemini/event-stream';
import { ask, useServer } from './support';

const chunk = (text, finishReason?) => ({ candidates: [{ content: { parts: [{ text }] }, finishReason }] });
const event = (text, finishReason?) => `data: ${JSON.stringify(chunk(text, finishReason))}\n\n`;

describe('the end of a stream', () => {
  const bench = useServer();
  const answerTo = async (...raw) => {
    bench.server.fail({ raw });
    const { kind, failure, parts } = await ask(bench.port);
    return [failure?.how ?? failure?.kind ?? kind, textOf(parts)];
  };

  it('is the end of the connection, however long after a STOP', async () => {
    const raw = [event('One ', 'STOP'), 2200, event('two ', 'STOP'), event('three')];
    assert.deepEqual(await answerTo(...raw), ['complete', 'One two three']);
  });

  it('lets any other reason outrank STOP', async () => {
    assert.deepEqual(await answerTo(event('A', 'STOP'), event('B', 'MAX_TOKENS')), ['truncated', 'AB']);
    assert.deepEqual(await answerTo(event('A', 'SAFETY'), event('', 'STOP')), ['blocked', 'A']);
  });

  it('calls no reply whole that has lost a piece', async () => {
    const torn = event('lost').slice(0, 40);
    assert.deepEqual(await answerTo(event('A', 'STOP'), torn), ['cut', 'A']);
    assert.deepEqual(await answerTo(event('A'), `${torn}\n\n`, event('C', 'STOP')), ['cut', 'AC']);
  });

  it('takes a last event with no blank line, events with none between them, and plain JSON', async () => {
    const chunks = [chunk('A'), chunk('B', 'STOP')];
    for (const raw of [
      event('A') + event('B', 'STOP').trim(),
      `${event('A').trim()}\n${event('B', 'STOP').trim()}\n`,
      JSON.stringify(chunks, null, 2),
      chunks.map((each) => JSON.stringify(each)).join('\n'),
    ])
      assert.deepEqual(await answerTo(raw), ['complete', 'AB']);
  });

  it('keeps the usage when a last chunk has only zeros', async () => {
    const usage = (count) =>
      `data: ${JSON.stringify({ usageMetadata: { promptTokenCount: count, candidatesTokenCount: count } })}\n\n`;
    bench.server.fail({ raw: [event('A', 'STOP'), usage(7), usage(0)] });
    assert.deepEqual((await ask(bench.port)).usage, { input: 7, cached: 0, output: 7, thinking: 0 });
  });

  it('loses no event to any filler, line ending or split between reads', () => {
    const filler = fc.constantFrom(
      '',
      ' ',
      '\n',
      ': ping\n',
      'ping\n\n',
      'data:\n\n',
      'data: [DONE]\n\n',
      'id: 1\n',
    );
    const events = fc.array(fc.tuple(filler, fc.string({ unit: 'grapheme' })));
    const endings = fc.constantFrom('\n', '\r\n', '\r');
    const property = fc.asyncProperty(
      events,
      endings,
      fc.integer({ min: 1, max: 99 }),
      async (list, ending, size) => {
        const text = list.map(([before, piece]) => before + event(piece)).join('');
        const bytes = Buffer.from(text.trimEnd().replaceAll('\n', ending));
        async function* reads() {
          for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
        }
        const pieces = [];
        for await (const { json } of readEventStream(reads()))
          pieces.push(json.candidates[0].content.parts[0].text);
        assert.deepEqual(
          pieces,
          list.map(([, piece]) => piece),
        );
      },
    );
    return fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a reply that repeats itself', () => {
  const bench = useServer();
  const sentence = 'I will now check the file again, to be sure of it. 🙂 ';
  const paragraph = Array.from({ length: 60 }, (_, index) => `Step ${index} is done.`).join(' ');

  for (const [name, passage] of Object.entries({ sentence, paragraph, dash: '-', row: '| 0 | 0 |\n' })) {
    it(`is ended early, and keeps two copies of a ${name}`, async () => {
      const pieces = Array(600).fill(passage.repeat(Math.ceil(100 / passage.length)));
      bench.server.set({ maxOutput: 1e6, reply: () => ({ text: ['Start:', ...pieces], usage: null }) });
      let taken = 0;
      const { kind, parts, repeats } = await ask(bench.port, {}, () => taken++);
      assert.deepEqual([kind, textOf(parts)], ['truncated', `Start:${passage}${passage}`]);
      assert.ok(repeats.startsWith(passage) && taken < (name === 'row' ? 450 : 80), String(taken));
    });
  }

  it('is ended while it thinks, too', async () => {
    bench.server.set({ reply: () => ({ thoughts: sentence.repeat(500), text: 'Never read.' }) });
    const { kind, parts } = await ask(bench.port, { thinking: 'low' });
    assert.deepEqual([kind, thinkingOf(parts), textOf(parts)], ['truncated', sentence.repeat(2), '']);
  });

  it('is not mistaken in a long table, a matrix of zeros or a refrain', async () => {
    const rows = (count, row) => Array.from({ length: count }, (_, index) => row(index)).join('\n');
    for (const text of [
      rows(2000, (index) => `| ${index} | not tested | none |`),
      rows(600, () => '| n/a | not tested | none |'),
      `\`\`\`js\n${rows(300, () => 'grid.push([0, 0, 0, 0, 0, 0, 0, 0]);')}\n\`\`\``,
      rows(100, () => 'I will write tests.'),
    ]) {
      bench.server.set({ reply: () => text });
      const { kind, parts } = await ask(bench.port);
      assert.deepEqual([kind, textOf(parts)], ['complete', text]);
    }
  });
});

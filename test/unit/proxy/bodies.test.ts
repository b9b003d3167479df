import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BodyParser, encodeWithContents } from '../../../src/proxy/bodies';
import { user } from '../../support/agent-history';

const LONG = user('é '.repeat(30_000));
const awkward = fc.string({ unit: fc.constantFrom(']', ',', '"', '\\', '}', '[', 'é', '😀'), maxLength: 3 });
const turn = fc.array(fc.record({ text: awkward }), { maxLength: 2 }).map((parts) => ({ parts }));
const list = fc.array(awkward, { maxLength: 2 });

describe('the proxy’s parser of bodies', () => {
  it('shares the turns of the body that a request continues', () => {
    const parser = new BodyParser();
    const parse = (contents: object[]): any =>
      parser.parse(Buffer.from(JSON.stringify({ contents, tools: [1] })));
    const first = parse([LONG]);
    assert.equal(parse([LONG, user('More')]).contents[0], first.contents[0]);
  });

  it('gives what JSON.parse gives, whichever list has grown and however it is spaced', () => {
    const change = fc.oneof(
      turn.map((added) => (body: any) => body.contents.push(added)),
      awkward.map((text) => (body: any) => body.contents.at(-1).parts.push({ text })),
      awkward.map((text) => (body: any) => (body.note += text)),
      fc.constantFrom('before', 'after', 'last').map((name) => (body: any) => body[name]?.push('x')),
      list.map((last) => (body: any) => (body.last = last.length > 0 ? last : undefined)),
    );
    const property = fc.property(
      fc.array(fc.array(change, { maxLength: 2 }), { maxLength: 8 }),
      fc.nat(1),
      (rounds, space) => {
        const parser = new BodyParser();
        const body = { before: ['a'], contents: [structuredClone(LONG)], note: ']', after: ['b'] };
        for (const changes of [[], ...rounds]) {
          for (const apply of changes) apply(body);
          const text = JSON.stringify(body, undefined, space);
          assert.deepEqual(parser.parse(Buffer.from(text)), JSON.parse(text));
          assert.equal(parser.parse(Buffer.from(text.slice(0, -1))), undefined);
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it('encodes other contents with every other field as it was', () => {
    for (const rest of [{}, { tools: [1], unknown: { a: null } }]) {
      const contents = [user('One'), user('Two')];
      assert.deepEqual(JSON.parse(String(encodeWithContents({ ...rest, contents: [] }, contents))), {
        ...rest,
        contents,
      });
    }
  });
});

import assert from 'node:assert/strict';
import { citedLine } from '../../../src/core/retrieval/cited-line';

/** Each text marks with `<` the line that its citation must open. */
const CASES = [
  ['parse', '// parse(text) is below.\nconst tree = parse(a);\n<function parse(text) {\n}'],
  [
    'B.run',
    'class A:\n    def run(self):\n        pass\nclass B(\n    A\n):\n\n<    def run(self):\n        pass',
  ],
  ['run', 'class A:\n    def run(self):\n        pass\n<def run():\n    pass'],
  ['(*Context).Next()', 'func (e *Engine) Next() {\n}\n<func (c *Context) Next() {\n}'],
  [
    'Lexer::new',
    'impl Parser {\n    pub fn new() -> Self {}\n}\nimpl Lexer {\n<    pub fn new() -> Self {}\n}',
  ],
  ['res.send', "var send = require('send');\n<res.send = function send(body) {\n};"],
  ['scripts.test', '{\n  "test": 1,\n  "scripts": {\n<    "test": "mocha"\n  }\n}'],
  ['limit', '// The limit.\ncheck(limits);\n<check(limit);'],
  ['if (a > b)', 'x();\r\n<  if (a > b) y();'],
  ['getting-started', 'See getting-started.\n<## Getting Started'],
];

describe('the line of a citation', () => {
  for (const [cited, marked] of CASES) {
    it(`finds ${cited}`, () => {
      const expected = marked.split('\n').findIndex((line) => line.startsWith('<')) + 1;
      assert.equal(citedLine(marked.replace(/^</m, ''), cited), expected);
    });
  }

  it('finds none for what is not there', () => assert.equal(citedLine('parseAll();', 'parse'), undefined));
});

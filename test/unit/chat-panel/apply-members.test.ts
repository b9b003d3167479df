import assert from 'node:assert/strict';
import { reviseText } from '../../../src/editor/chat/apply/revise-text';

const applied = (file, code, selected?) => reviseText(file, { code, isDiff: false }, selected).text;

describe('applying a block that imports more from a module', () => {
  const CASES = [
    ["import { a } from './x';", "import { b, a } from './x';", "import { z } from './z';"],
    ["import React from 'react';", "import React, { useState } from 'react';", "import z from 'z';"],
    ["const { a } = require('x');", "const { a, b } = require('x');", "const z = require('z');"],
    ['from x import a', 'from x import alpha, beta, a', 'import z'],
    ['use std::io::Read;', 'use std::io::{Read, Write};', 'use std::fs;'],
  ];
  const fn = (name, body) => `function ${name}() {\n  start(${name});\n  return ${body};\n}`;

  for (const [old, wider, other] of CASES) {
    it(`puts \`${wider}\` in the place of the narrower line, and keeps the rest`, () => {
      const file = (first, g) => `${first}\n${other}\n\n${fn('f', 1)}\n\n${fn('g', g)}\n`;
      assert.equal(applied(file(old, 2), wider), file(wider, 2));
      assert.equal(applied(file(old, 2), `${wider}\n\n${fn('g', 3)}`), file(wider, 3));
      assert.equal(applied(file(old, 2), `${wider}\n\n// ...\n\n${fn('g', 3)}`), file(wider, 3));
    });
  }

  it('keeps a line whose names the block does not all repeat', () => {
    const file = "import { a, c } from './x';\n\nrun(a, c);\n";
    assert.match(applied(file, "import { b } from './x';"), /^import \{ a, c \} from/);
  });
});

describe('applying a method with no class around it', () => {
  const JAVA = 'package p;\n\npublic class A {\n    public int get() {\n        return n;\n    }\n}\n';
  const SETTER = 'public void set(int v) {\n    n = v;\n}';
  const WITH_SETTER = JAVA.replace(/}\n$/, '\n    public void set(int v) {\n        n = v;\n    }\n}\n');

  it("adds it to the file's only class, from a cursor outside any body or with none", () => {
    assert.equal(applied(JAVA, SETTER), WITH_SETTER);
    assert.equal(applied(JAVA, SETTER, { start: 0, end: 0 }), WITH_SETTER);
  });

  it('knows a Python method by its first parameter', () => {
    const file = 'class A:\n    def get(self):\n        return 1\n\n\nmain()\n';
    assert.equal(
      applied(file, 'def put(self, v):\n    self.v = v'),
      file.replace('1\n', '1\n\n    def put(self, v):\n        self.v = v\n'),
    );
    assert.equal(applied(file, 'def put(v):\n    print(v)'), `${file}\ndef put(v):\n    print(v)\n`);
  });
});

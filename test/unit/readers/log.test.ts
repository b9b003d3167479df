import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { timeIn } from '../../../src/readers/log/time';
import { tokenizer } from '../../support/tokenizer';
import { digest, linesOf, read, wordOf } from './support';

const at = (second: number) => new Date(Date.UTC(2026, 2, 1, 0, 0, second)).toISOString();
const entries = (text: string) => text.split('\n').filter((line) => /^[\d,]+×/.test(line));
const countOf = (entry: string) => Number(/^[\d,]+/.exec(entry)![0].replaceAll(',', ''));

describe('the digest of a log', () => {
  const KINDS: ((n: number) => string)[] = [
    (n) => `INFO served /api/orders/${n} in ${n % 97} ms`,
    (n) => `INFO user ${['ann', 'bo', 'cy', 'dmitri'][n % 4]} signed in from 10.0.${n % 250}.7`,
    (n) => `WARN lease ${(n * 2654435761).toString(16)} of worker-${n % 9} expired`,
    (n) => `ERROR job ${n} failed\njava.io.IOException: Broken pipe\n\tat a.B.c(B.java:${n})\n\t... 3 more`,
    (n) =>
      `ERROR job ${n} failed\nTraceback (most recent call last):\n  File "a.py", line ${n}\n    f()\nKeyError: ${n}`,
    () => 'FATAL out of memory',
  ];

  it('gives each kind its exact count, first and last line and time, however the file is cut', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(KINDS.length - 1), { minLength: 150, maxLength: 400 }),
        fc.integer({ min: 50, max: 5000 }),
        async (drawn, blockLength) => {
          const events = [1, 1, 1, 1, ...drawn].map((kind, n) => ({
            kind,
            n,
            text: `${at(n)} ${KINDS[kind](n)}\n`,
            line: 0,
          }));
          events.reduce((line, event) => (event.line = line) + event.text.split('\n').length - 1, 1);
          const found = entries(
            await digest('log', events.map(({ text }) => text).join(''), 20_000, blockLength),
          );
          const expected = KINDS.flatMap((_, kind) => {
            const own = events.filter((event) => event.kind === kind);
            const [first, last] = [own[0], own.at(-1)!];
            if (!first) return [];
            const place =
              own.length === 1
                ? `line ${first.line}`
                : `lines ${first.line}-${last.line}, last at ${at(last.n)}`;
            return `${own.length}× ${place}: ${first.text.split('\n')[0]}`;
          });
          assert.deepEqual(found.sort(), expected.sort());
        },
      ),
      { seed: 3, numRuns: 25 },
    ));

  it('puts the severe before the mild, and the rare before the common', async () => {
    const log = linesOf(
      3000,
      (n) =>
        `${at(n)} ${KINDS[n === 2222 ? 5 : n % 500 === 0 ? 3 : n % 7 === 0 ? 2 : n % 5 === 0 ? 1 : 0](n)}`,
    );
    const text = await digest('log', log);
    assert.deepEqual(
      entries(text).map((entry) => entry.split('Z ').at(-1)!.split(' ', 2).join(' ')),
      ['FATAL out', 'ERROR job', 'WARN lease', 'INFO user', 'INFO served'],
    );
    assert.match(
      text,
      /^A log of 3,018 lines, from 2026-03-01T00:00:00.000Z to 2026-03-01T00:49:59.000Z: 3,000 events of 5 kinds/,
    );
    assert.match(text, /failed\n +java.io.IOException: Broken pipe\n\s+at a.B.c/);
  });

  for (const [language, trace] of Object.entries({
    Java: 'Exception in thread "main" java.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: gone\n\tat d.E.f(E.java:2)\n\t... 1 more',
    JavaScript:
      "TypeError: x is not a function\n    at run (/app/a.js:1:2)\n    at node:internal/main:3:4 {\n  code: 'X'\n}",
    Python:
      'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\nKeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File "a.py", line 3, in f\nValueError: bad',
    Go: 'panic: index out of range [5]\n\ngoroutine 1 [running]:\nmain.f(0x1, 0x2)\n\t/app/main.go:12 +0x1d\ncreated by main.main\n\t/app/main.go:4 +0x2',
    Rust: "thread 'main' panicked at src/main.rs:2:5\nstack backtrace:\n   0: rust_begin_unwind\n             at /rustc/lib.rs:1:5\n   1: app::main",
  })) {
    it(`takes a trace of ${language} for one event`, async () => {
      const text = await digest(
        'log',
        linesOf(10, (n) => `step ${n} begins\n${trace}`),
      );
      assert.deepEqual(entries(text).map(countOf), [10, 10]);
    });
  }

  it('lets no trace swallow the line after it', async () => {
    const cutShort = `${at(1)} ERROR stop\nTraceback (most recent call last):\n  File "a.py", line 1\nKilled by the kernel\n`;
    assert.match(await digest('log', cutShort), /1× line 4: Killed by the kernel/);
  });

  it('never counts a failure with the successes that it resembles', async () => {
    const status = (n) => (n === 0 ? 522 : n % 100 === 0 ? 404 : 200);
    const access = linesOf(
      1000,
      (n) =>
        `10.0.0.${n % 9} - - [01/Mar/2026:10:00:00 +0000] "GET /p/${wordOf(n)} HTTP/1.1" ${status(n)} ${n}`,
    );
    assert.deepEqual(entries(await digest('log', access)).map(countOf), [1, 9, 990]);
    const pino = linesOf(100, (n) =>
      JSON.stringify({ level: n === 7 ? 60 : 30, time: 1772323200000 + n, msg: 'tick done' }),
    );
    assert.match(
      await digest('log', pino),
      /## Fatal: 1 event of 1 kind\n1× line 8: [^]*99× lines 1-100, last at 1772323200099/,
    );
    const chinese = linesOf(30, (n) => `${at(n)} INFO 用户${n}登录${n < 3 ? '失败' : '成功'}`);
    assert.deepEqual(entries(await digest('log', chinese)).map(countOf), [3, 27]);
  });

  it('keeps a failing exit code apart from 0, and no other code', async () => {
    const logOf = (words) => linesOf(200, (n) => `${at(n)} INFO job ${n} ${words}${n === 77 ? 137 : 0}`);
    for (const words of ['exit code ', 'exited with status ', 'done, exit_code=', 'done {"exitCode": '])
      assert.match(
        await digest('log', logOf(words)),
        /mention a failure: 1 event of 1 kind\n1× line 78: .*137\n[^]*\n199× /,
        words,
      );
    assert.deepEqual(entries(await digest('log', logOf('sent with code '))).map(countOf), [200]);
  });

  it('stays exact when names make more wordings than it holds, and keeps a late rare event', async () => {
    const log = linesOf(60_000, (n) =>
      n === 59_000
        ? `${at(n)} INFO customer ann ordered nothing whatever today`
        : `${at(n)} INFO customer ${wordOf(n)} put ${wordOf(n * 7)} in the basket`,
    );
    assert.deepEqual(entries(await digest('log', log)).map(countOf), [1, 59_999]);
  });

  it('keeps to any room, the fatal event last to go, and says what it left out', async () => {
    const log = linesOf(
      900,
      (n) =>
        `${at(n)} ${n === 500 ? 'FATAL disk gone' : `INFO ${[1, 2, 3, 4].map((k) => wordOf((n % 20) + 50 * k)).join(' ')}`}`,
    );
    for (const room of [250, 400, 600, 1200]) {
      const text = await digest('log', log, room);
      assert.ok(tokenizer.count(text) <= room);
      assert.match(text, /1× line 501.*disk gone/);
      assert.equal(entries(text).length + Number(/No room for .* of (\d+) kind/.exec(text)?.[1] ?? 0), 21);
    }
  });

  it('finds the time in the usual formats', () => {
    for (const [before, time] of [
      ['', '2026-03-01 10:00:00,123'],
      ['[Sun ', 'Mar 01 10:00:00 2026'],
      ['', 'Mar  1 10:00:00'],
      ['1.2.3.4 - - [', '01/Mar/2026:10:00:00 +0100'],
      ['', '03-01 10:00:00.123'],
      ['', '260301 100000'],
      ['api.log.2026-02-28_23:00:00 ', '2026-03-01 10:00:00.008'],
      ['node-1 ', '1772323200'],
    ])
      assert.equal(timeIn(`${before}${time} started 3 workers`), time);
    assert.equal(timeIn('version 1.2.3 of 12:30'), undefined);
  });

  it('knows a log by its name or its lines, and drops colour codes', async () => {
    const log = linesOf(200, (n) => `${at(n)} INFO served ${n}, then rested`);
    for (const name of ['app.log.3', 'syslog', 'out.txt', 'events.ndjson'])
      assert.equal((await read(name, log)).facts.format, 'log');
    assert.equal((await read('fixture.py', log)).facts, undefined);
    assert.equal(
      (
        await read(
          'notes.txt',
          linesOf(200, (n) => `A line about ${wordOf(n)} and so on.`),
        )
      ).facts,
      undefined,
    );
    assert.equal((await read('build', '\x1b[31mFAIL\x1b[0m a.test.js\n')).text, 'FAIL a.test.js\n');
  });
});

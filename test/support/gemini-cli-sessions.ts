import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const header = (sessionId: string) => ({
  sessionId,
  projectHash: 'a3ee',
  startTime: '2027-01-05T10:00:00.000Z',
});

/** A reply as Gemini CLI records it, with its fields in the same order. */
export function loggedReply(id: string, at: number | string, input: number, more = {}) {
  const tokens = { input, output: 100, cached: 0, thoughts: 20, tool: 0, total: input + 120 };
  const timestamp = new Date(at).toISOString();
  return {
    id,
    timestamp,
    type: 'gemini',
    content: 'Done.',
    thoughts: [],
    tokens,
    model: 'gemini-3.8-flash',
    ...more,
  };
}

/** An error or a note that Gemini CLI showed in its terminal. */
export function loggedNotice(type: 'error' | 'info', at: number, content: string) {
  return { id: `${type}-${at}`, timestamp: new Date(at).toISOString(), type, content };
}

/** The server's refusal of a request for its size, as Gemini CLI 0.72 records it. */
export function loggedOverflow(at: number, tokens: number, limit: number) {
  const message = `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`;
  const body = JSON.stringify({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } });
  return loggedNotice('error', at, `[API Error: ${body}]`);
}

/** Writes a file under the projects of the Gemini CLI whose home is `home`. Objects become JSON Lines. */
export function writeSessionFile(home: string, name: string, contents: string | object[]): string {
  const path = join(home, '.gemini', 'tmp', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    typeof contents === 'string' ? contents : contents.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  return path;
}

/** Sessions spread over the year before `now`. As in real ones, a reply is written again with its tool's result. */
export function writeYearOfSessions(
  home: string,
  now: number,
  count: number,
  turns: number,
  resultBytes: number,
): void {
  const output = 'export function sum(items) { return "total: " + items.length; }\n'.repeat(resultBytes / 66);
  for (let session = 0; session < count; session++) {
    const project = ['shop', 'billing-api', 'docs-site'][session % 3];
    writeSessionFile(home, `${project}/.project_root`, `/home/ada/${project}`);
    const start = now - 3_600_000 - (session * 365 * 86_400_000) / count;
    const lines: object[] = [header(`session-${session}`)];
    for (let turn = 0; turn < turns; turn++) {
      const input = 12_000 + turn * (2000 + ((session * 7919) % 9000));
      const tokens = {
        input,
        output: 400,
        cached: Math.floor(input * 0.8),
        thoughts: 300,
        tool: 0,
        total: input + 700,
      };
      const model = session % 4 === 0 ? 'gemini-3.1-pro-preview' : 'gemini-3.8-flash';
      const reply = loggedReply(`${session}-${turn}`, start + turn * 20_000, input, { tokens, model });
      const result = [{ functionResponse: { id: 'call', name: 'read_file', response: { output } } }];
      const touched = { $set: { lastUpdated: reply.timestamp } };
      lines.push(reply, touched, {
        ...reply,
        toolCalls: [{ id: 'call', name: 'read_file', args: {}, result }],
      });
      lines.push(
        { id: `${reply.id}-result`, timestamp: reply.timestamp, type: 'user', content: result },
        touched,
      );
    }
    writeSessionFile(home, `${project}/chats/session-${session}.jsonl`, lines);
  }
}

import { execFileSync } from 'node:child_process';
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { DEFAULT_SETTINGS } from '../../src/core/types/settings';
import { seededRandom } from '../support/loghub';
import { NARROW_MODEL } from './server';
import type { Feature } from './times';

const SIZES = {
  small: { logMegabytes: 0.2, messages: 200, fitting: 20, records: 1000 },
  large: { logMegabytes: 30, messages: 8000, fitting: 2000, records: 100_000 },
};
const MESSAGE_CHARACTERS = 800;

export const LOG_QUESTION = 'Which requests failed, and when?';

export interface Input {
  size: keyof typeof SIZES;
  sizes: (typeof SIZES)['small'];
  folder: string;
  /** Each is about the code in `folder`. */
  questions: [string, string];
  log: string;
  /** The path of a list of turns. */
  chat: string;
  /** What another program sends: a conversation, and then the same with one more exchange. */
  requests: { feature: Feature; model: string; messages: string[] }[];
}

/** Makes every input from the tracked files of a git clone. */
export function makeInput(size: Input['size'], folder: string, scratch: string): Input {
  const sizes = SIZES[size];
  const paths = execFileSync('git', ['ls-files', '-z'], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
    .split('\0')
    .filter((path) => existsSync(join(folder, path)) && statSync(join(folder, path)).isFile());
  if (paths.length === 0) throw new Error(`${folder} has no files checked out.`);
  const messages = messagesFrom(
    paths.map((path) => join(folder, path)),
    sizes.messages,
  );
  const [log, chat] = [join(scratch, `${size}.log`), join(scratch, `${size}.json`)];
  writeFileSync(log, logOf(paths, sizes.logMegabytes));
  writeFileSync(chat, JSON.stringify(turnsOf(messages)));

  const nameAt = (share: number) => {
    const path = paths[Math.floor(paths.length * share)];
    return basename(path, extname(path));
  };
  const [fitting, model] = [messages.slice(-sizes.fitting), DEFAULT_SETTINGS.model];
  const overflowed = size === 'small' ? NARROW_MODEL : model;
  return {
    size,
    sizes,
    folder,
    questions: [
      `How does ${nameAt(0.7)} handle errors?`,
      `Where is ${nameAt(0.9)} used, and how is it tested?`,
    ],
    log,
    chat,
    requests: [
      { feature: 'fits', model, messages: fitting.slice(0, -3) },
      { feature: 'fitsAgain', model, messages: fitting.slice(0, -1) },
      { feature: 'overflows', model: overflowed, messages: messages.slice(0, -3) },
      { feature: 'overflowsAgain', model: overflowed, messages: messages.slice(0, -1) },
    ],
  };
}

export function turnsOf(messages: string[]) {
  return messages.map((text, at) => ({ role: at % 2 === 0 ? 'user' : 'model', parts: [{ text }] }));
}

/** A clone with too little text is gone through again. The numbers keep any two messages apart. */
function messagesFrom(files: string[], count: number): string[] {
  const pieces: string[] = [];
  for (const file of files) {
    if (pieces.length >= count) break;
    const bytes = readFileSync(file);
    if (isUtf8(bytes))
      pieces.push(...(bytes.toString().match(new RegExp(`[^]{1,${MESSAGE_CHARACTERS}}`, 'gu')) ?? []));
  }
  return Array.from({ length: count }, (_, at) => `Message ${at}:\n${pieces[at % pieces.length]}`);
}

/** Of a web server that serves these paths. */
function logOf(paths: string[], megabytes: number): string {
  const random = seededRandom(1);
  let log = '';
  for (let at = Date.UTC(2026, 5); log.length < megabytes * 1e6; at += random(500)) {
    const [level, status] = random(500) === 0 ? ['ERROR', 502] : ['INFO', 200];
    const request = `GET /${paths[random(paths.length)]} status=${status} bytes=${random(90_000)} ms=${random(400)}`;
    log += `${new Date(at).toISOString()} ${level} http.access 10.0.${random(256)}.${random(256)} ${request}\n`;
  }
  return log;
}

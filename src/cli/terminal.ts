import { fstatSync } from 'node:fs';
import { LeewayError } from '../core/common';

const { stdout, stderr } = process;

/** Every control code but a tab and a line end. A lone carriage return could overwrite what was shown. */
const CONTROL = /[^\P{Cc}\t\n\r]|\r(?!\n)/gu;
const ERASE_LINE = '\r\x1b[2K';

/** Output is queued, so a failure to write it is known only when it is flushed. */
let writeError: NodeJS.ErrnoException | undefined;
stdout.on('error', (error: Error) => (writeError ??= error));
stderr.on('error', () => undefined);

/** What the terminal's last line holds, which must be ended or erased before anything else is shown. */
let lastLine: 'nothing' | 'result' | 'status' = 'nothing';

/** Shows control codes as escapes, so that text from a model or a file cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(CONTROL, escape);
}

export function oneLine(text: string): string {
  return text.replace(/\p{Cc}/gu, escape);
}

/** The form is JSON's, so JSON that passes through `printable` keeps its value. */
function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Only a file gets a result's control codes as they are, since a pipe may well end at a terminal. */
export function asPrinted(text: string): string {
  return fstatSync(stdout.fd).isFile() ? text : printable(text);
}

/** Writes a result. */
export function print(text: string): void {
  if (text === '') return;
  if (lastLine === 'status') startLine();
  stdout.write(asPrinted(text));
  if (stdout.isTTY) lastLine = text.endsWith('\n') ? 'nothing' : 'result';
}

/** Writes a result that another program must get byte for byte. A terminal is shown it as text. */
export function printBytes(bytes: Buffer): void {
  if (stdout.isTTY) print(bytes.toString());
  else stdout.write(bytes);
}

/** Writes a line for the user, apart from the result. */
export function tell(text: string): void {
  startLine();
  stderr.write(`${printable(text)}\n`);
}

/** Shows a line on a terminal until the next thing is written. */
export function showStatus(text: string): void {
  startLine();
  stderr.write(oneLine(text).slice(0, (stderr.columns || 80) - 1));
  lastLine = 'status';
}

/** Puts the cursor at the start of an empty line. */
export function startLine(): void {
  if (lastLine === 'status') stderr.write(ERASE_LINE);
  if (lastLine === 'result') stdout.write('\n');
  lastLine = 'nothing';
}

/** Waits until all output has left the process. A reader that has gone, as `head` does, is no failure. */
export async function flush(): Promise<void> {
  startLine();
  await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))));
  await new Promise(setImmediate);
  if (writeError && writeError.code !== 'EPIPE') {
    throw new LeewayError(`The output could not be written (${writeError.message}).`);
  }
}

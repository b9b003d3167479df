import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { Confirmation, Consent } from '../core/common';
import { tell } from './terminal';

export async function confirm(question: Confirmation, yes: boolean, signal: AbortSignal): Promise<Consent> {
  tell(question.text);
  if (yes) {
    tell('Accepted by --yes.');
    return 'yes';
  }
  const keyboard = openKeyboard();
  if (!keyboard) {
    tell('This needs a confirmation, and there is no terminal to ask on. Add --yes to accept it.');
    return 'no';
  }

  const offersAlways = question.kind === 'cost';
  process.stderr.write(offersAlways ? 'Go on? [y]es, [N]o, [a]lways in this chat: ' : 'Go on? [y]es, [N]o: ');
  const lines = createInterface({ input: keyboard, signal });
  const answer = await new Promise<string>((resolve) =>
    lines.once('line', resolve).once('close', () => resolve('')),
  );
  lines.close();
  if (offersAlways && /^a(lways)?$/i.test(answer.trim())) return 'always';
  return /^y(es)?$/i.test(answer.trim()) ? 'yes' : 'no';
}

/** When the question itself came on stdin, the keyboard is still there as the controlling terminal. */
function openKeyboard(): ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (process.stdin.isTTY && !process.stdin.readableEnded) return process.stdin;
  try {
    return new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+'));
  } catch {
    return undefined;
  }
}

import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import type { Confirmation, Consent } from '../core/common';
import { tell } from './terminal';

export async function confirm(question: Confirmation, yes: boolean, signal: AbortSignal): Promise<Consent> {
  tell(question.text);
  const cost = question.kind === 'secret' ? undefined : question;
  if (cost?.detail) tell(cost.detail);
  if (yes && cost) {
    tell('Accepted by --yes.');
    return 'yes';
  }
  const keyboard = openKeyboard();
  if (!keyboard) {
    const flag = cost ? '--yes' : '--allow-secrets';
    tell(`This needs a confirmation, and there is no terminal to ask on. Add ${flag} to accept it.`);
    if (cost?.assumesPaid) tell('If your key is on the free tier, add --tier free.');
    return 'no';
  }

  const offers = new Map<Consent, string>([
    ['yes', '[y]es'],
    ['no', '[N]o'],
  ]);
  if (question.kind === 'cost') offers.set('always', '[a]lways in this chat');
  if (cost?.assumesPaid) offers.set('free', 'I am on the [f]ree tier');
  process.stderr.write(`Go on? ${[...offers.values()].join(', ')}: `);
  const lines = createInterface({ input: keyboard, signal });
  const answer = await new Promise<string>((resolve) =>
    lines.once('line', resolve).once('close', () => resolve('')),
  );
  lines.close();
  const word = answer.trim().toLowerCase();
  return [...offers.keys()].find((consent) => word === consent || word === consent[0]) ?? 'no';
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

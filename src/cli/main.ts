#!/usr/bin/env node
import { CommanderError } from 'commander';
import { messageOf } from '../core/common';
import { EXIT } from './exit-codes';
import { runProgram } from './program';
import { flush, tell } from './terminal';

function fail(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.finished : EXIT.usage;
  tell(`error: ${messageOf(error)}`);
  return EXIT.failed;
}

/** Exits outright, since open connections and background work would keep the process alive. */
async function exit(code: number): Promise<never> {
  process.exit(await flush().then(() => code, fail));
}

process.on('uncaughtException', (error) => void exit(fail(error)));
void runProgram(process.argv).catch(fail).then(exit);

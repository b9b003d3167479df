import type { Failure } from '../core/types';
import { inEnglish, type Wording } from '../core/util';

/** Carries a failure whose cause is already known, through the SDK if need be. */
export class FailureError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** The command and the SDK are in separate bundles, each with its own copy of the class, so `instanceof` would miss some. */
export function isFailureError(error: unknown): error is FailureError {
  return error instanceof Error && 'failure' in error;
}

/** The words of a failure that Leeway itself found. Like a server's, its `message` is English. */
export function ownMessage(wording: Wording): Pick<Failure, 'message' | 'wording'> {
  return { message: inEnglish(wording), wording };
}

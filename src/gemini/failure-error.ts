import type { Failure } from '../core/types';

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

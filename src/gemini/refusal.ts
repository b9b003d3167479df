import type { Failure } from '../core/types';

/** Carries a failure whose cause is already known, through the SDK if need be. */
export class Refusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

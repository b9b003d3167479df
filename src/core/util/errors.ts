import { translate, type Wording } from './wording';

/** An error that keeps its message untranslated too, so that it can be stored. */
export class WordedError extends Error {
  constructor(
    readonly wording: Wording,
    options?: ErrorOptions,
  ) {
    super(translate(wording), options);
  }
}

/** A failure whose message is written for the user, and is shown as it stands, with no stack trace. */
export class LeewayError extends WordedError {
  override readonly name = 'LeewayError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function wordingOf(error: unknown): Wording {
  return error instanceof WordedError ? error.wording : messageOf(error);
}

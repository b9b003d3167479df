/** A failure whose message is written for the user, and is shown as it stands, with no stack trace. */
export class LeewayError extends Error {
  override readonly name = 'LeewayError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

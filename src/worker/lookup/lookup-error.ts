/** A mistake in a tool call. The message is for the model, and says how to put the call right. */
export class LookupError extends Error {}

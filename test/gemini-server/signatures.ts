export const PLACEHOLDER = 'skip_thought_signature_validator';

/** A signature holds all that it stands for, so it stays good when the server is restarted. */
export function sign(model: string, thinkingTokens: number): string {
  return Buffer.from(`signed ${model} ${thinkingTokens}`).toString('base64');
}

export function readSignature(signature: string): { model: string; thinkingTokens: number } | undefined {
  const match = /^signed (\S+) (\d+)$/.exec(Buffer.from(signature, 'base64').toString());
  return match ? { model: match[1]!, thinkingTokens: Number(match[2]) } : undefined;
}

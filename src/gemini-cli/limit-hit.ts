import { classifyError } from '../core/request/classify';
import type { LimitHit } from '../core/types';

/** Gemini CLI's own refusal: "Sending this message (900000 tokens) might exceed the context window limit". */
const REFUSAL = /^Sending this message \(\d+ tokens\) might exceed/;
/** Other errors, such as those of a slash command, say nothing of the model's limits. */
const API_ERROR = /^\[API Error: (.*)\]/s;

/** The limit that an `error` or `info` message of a session reports. `gemini -p` records neither. */
export function limitHitOf({ timestamp, content }: Record<string, unknown>): LimitHit | undefined {
  const at = Date.parse(String(timestamp));
  if (typeof content !== 'string') return undefined;
  if (REFUSAL.test(content)) return { at, kind: 'overflow' };
  const message = API_ERROR.exec(content)?.[1];
  if (message === undefined) return undefined;
  const failure = classifyError(message);
  switch (failure.kind) {
    case 'overflow':
      return { at, kind: failure.kind, tokens: failure.tokens, limit: failure.limit };
    case 'rateLimit':
    case 'dailyQuota':
    case 'noQuota':
      return { at, kind: failure.kind };
    default:
      return undefined;
  }
}

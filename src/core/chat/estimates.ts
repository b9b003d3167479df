import type { ContextState } from '../context/context-state';
import { focusSize } from '../context/readings';
import { partsNeeded } from '../jobs/reading-requests';
import { textOf, type AttachmentEstimate, type ReadMode, type ReadModeEstimate, type Scan } from '../types';
import { USUAL_REPLY_TOKENS, type Pricer } from '../usage/pricing';
import { translate } from '../util';
import type { Scans } from './attachment-scans';

/** The ways in which each attachment can be read, with what they would send and cost. */
export function estimateAttachmentModes(
  state: ContextState,
  errors: Scans['errors'],
  price: Pricer,
): AttachmentEstimate[] {
  const { history, scans, attached } = state;
  const paused = pausedReadings(state);
  return [...history.attachments.values()].map(({ attachment: { id, label, mode: chosen } }) => {
    const scan = scans.get(id);
    const mode = paused.has(id)
      ? 'everything'
      : (attached.find(({ attachment }) => attachment.id === id)?.mode ?? chosen ?? 'whole');
    const offers = scan ? estimateModes(scan, state, price) : [];
    return {
      id,
      label,
      mark: history.marks.get(id) ?? 'none',
      mode,
      offers,
      scan,
      error: errors.has(id) ? translate(errors.get(id)!) : undefined,
    };
  });
}

/** What an unanswered question was to read in full. Retry goes on with that, until another question is typed. */
function pausedReadings({ history, question }: ContextState): Set<string> {
  const last = history.messages.at(-2);
  const typed = textOf(question.parts).trim();
  const goesOn = last && (!typed || typed === textOf(last.parts).trim());
  const attachments = goesOn ? (last.attachments ?? []) : [];
  return new Set(attachments.flatMap(({ id, mode }) => (mode === 'everything' ? id : [])));
}

function estimateModes(scan: Scan, state: ContextState, price: Pricer): ReadModeEstimate[] {
  const { limits, room, requiredTokens } = state;
  const estimate = (mode: ReadMode, local: number, available: boolean): ReadModeEstimate => {
    const tokens = Math.round(local * limits.scale);
    return {
      mode,
      available,
      tokens,
      requests: 1,
      costUsd: price(limits.model, { input: tokens, output: 0 }),
    };
  };
  const focusRoom = Math.max(
    0,
    Math.min(
      focusSize(scan.wholeTokens, true, state),
      scan.focusTokens ?? Infinity,
      room.fitted - requiredTokens,
    ),
  );
  const fits = requiredTokens + scan.wholeTokens <= room.usable && scan.mediaBytes <= limits.mediaBytes;
  return [
    estimate('whole', scan.wholeTokens, fits),
    estimate('focus', Math.min(scan.wholeTokens, focusRoom), true),
    estimateReadEverything(scan.wholeTokens, state, price),
  ];
}

export function estimateReadEverything(
  local: number,
  { limits, question }: ContextState,
  price: Pricer,
): ReadModeEstimate {
  const { parts: requests, repeated } = partsNeeded(local, question.tokens, limits);
  const tokens = Math.round((local + requests * repeated) * limits.scale);
  const each = price(limits.model, {
    input: tokens / requests,
    output: Math.min(USUAL_REPLY_TOKENS, tokens),
  });
  return {
    mode: 'everything',
    available: true,
    tokens,
    requests,
    minutes: limits.budget.bound === 'quota' ? Math.floor(tokens / limits.budget.tokens) : undefined,
    costUsd: each * requests,
  };
}

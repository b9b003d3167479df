import { getTokenLimitErrorMessage } from '../request/messages';
import type { Audience } from '../request/messages-tips';
import { locationOf } from '../transcript/attachment-names';
import type { Attachment, RawNotice } from '../types';
import { formatCount, formatShort, inEnglish, phrase, shortName, sum, tokensOf, type Wording } from '../util';
import { hashOf } from '../util/hash';
import type { ContextState } from './context-state';
import { countContext } from './count-context';
import { coverageOf, describeCoverage } from './coverage';
import { describeUnreadable } from './describe-facts';
import { isPaste } from './plan-input';
import type { Plan } from './planner';
import { isUnmatched } from './readings';
import { readingsIn } from './segments';

/** A notice with a `cause` is given once in a chat. */
interface PlanNotice {
  notice: RawNotice;
  cause?: string;
}

interface PlanReport {
  notices: PlanNotice[];
  /** The figures of an input that would have been rejected but for this plan. */
  prevented?: { tokens: number; limit: number };
}

/** What the user is told of a plan: what was too long, what was done about it, and what the model will not see. */
export function describePlan(plan: Plan, audience: Audience): PlanReport {
  const { notices, prevented } = describeFit(plan, audience);
  return {
    notices: [
      ...describeWithheld(plan.state),
      ...skippedAndMasked(plan),
      ...unreadableCharacters(plan),
      ...notices,
      ...unmatchedFocus(plan),
      ...missingMedia(plan),
      ...missingSummary(plan),
    ],
    prevented,
  };
}

/** What is in focus for want of room, and not by the user's choice. */
function forcedIn({ focused }: ContextState): ContextState['focused'] {
  return focused.filter(({ attachment }) => attachment.mode !== 'focus');
}

/** The size of the input had nothing been done, if that is above the budget. */
function excessOf(before: ContextState): PlanReport['prevented'] {
  const { segments, pastes, limits } = before;
  // The start and end of an oversize message are among the segments already, and must not be counted twice.
  const ends = tokensOf(segments.filter(({ message }) => message && pastes.includes(message)));
  const tokens = countContext(before).stable + Math.round((tokensOf(forcedIn(before)) - ends) * limits.scale);
  return tokens > limits.budget.tokens ? { tokens, limit: limits.budget.tokens } : undefined;
}

function describeFit(plan: Plan, audience: Audience): PlanReport {
  const { before, state, compression, request } = plan;
  const { budget, atMost } = before.limits;
  // Media has a notice of its own, since it has no passages to choose from and the tools cannot fetch it.
  const isText = ({ attachment }: ContextState['focused'][number]) =>
    !state.scans.get(attachment.id)?.mediaBytes;
  const forced = forcedIn(state)
    .filter(isText)
    .map(({ attachment }) => attachment.id);
  const freshFocus =
    forced.length > 0 && plan.newReadings.some(({ mode, fresh }) => mode === 'focus' && fresh);
  const noRoom =
    state.focused.some(isText) && !plan.segments.some(({ reading }) => reading?.mode === 'focus');
  const aboutFocus = freshFocus || noRoom;
  if (!compression && !aboutFocus) return { notices: [] };

  const canLookUp =
    request.tools && request.toolMode !== 'none' && !request.allowedTools && state.owner.storesHistory;
  const sentences = [
    ...(compression ? [historySentence(plan, compression)] : []),
    ...(aboutFocus ? focusSentences(plan) : []),
  ];
  // A Focus that matched nothing has a notice of its own, and leaves no sentence for "the rest" to refer to.
  if (canLookUp && sentences.length > 0) sentences.push(phrase('The model can search and read the rest.'));
  const plain = (cause?: string): PlanNotice[] =>
    sentences.length > 0 ? [{ notice: { level: 'info', text: sentences }, cause }] : [];
  const cause = `fit:${hashOf(budget.bound, String(budget.tokens), compression ? 'history' : '', ...forced)}`;
  const told = state.history.causes.has(cause);
  // After a rejection, the figures have just been given.
  if (atMost !== undefined) return { notices: plain(told ? undefined : cause) };

  const excess = excessOf(before);
  if (excess && !told) {
    const remedy = {
      kind: 'done',
      what: sentences,
      byFocus: freshFocus && state.attached.some(({ mode }) => mode === 'focus'),
      byDigest:
        !compression &&
        state.attached.every(({ mode, scan }) => mode !== 'focus' || scan.focusTokens) &&
        state.attached.some(({ mode }) => mode === 'focus'),
    } as const;
    const notice = getTokenLimitErrorMessage({ ...excess, bound: budget.bound, remedy, audience });
    return { notices: [{ notice, cause }], prevented: excess };
  }
  const prevented = compression && excess;
  // A lasting compression is shown as a divider in the chat. A temporary one is not, so it is told every time.
  if (compression && !compression.lasting) return { notices: plain(), prevented };
  return { notices: aboutFocus && !told ? plain(`near-${cause}`) : [], prevented };
}

function historySentence(
  { state }: Plan,
  { report, selection: { summary }, dropped, lasting }: NonNullable<Plan['compression']>,
): Wording {
  const figures = [
    formatCount(report.before.messages),
    formatCount(report.after.messages),
    formatShort(report.before.tokens),
    formatShort(report.after.tokens),
  ];
  const covered = summary && state.history.positions.indexOf(summary.through) >= (dropped.at(-1)?.end ?? 0);
  const done = covered
    ? phrase('Leeway summarised the older messages: {0} → {1} messages, {2} → {3} tokens.', ...figures)
    : phrase(
        'Leeway left out or shortened older messages: {0} → {1} messages, {2} → {3} tokens.',
        ...figures,
      );
  if (!state.owner.storesHistory) return done;
  return [
    done,
    lasting ? phrase('The chat still holds them all.') : phrase('They come back when there is room.'),
  ];
}

function focusSentences({ state, segments }: Plan): Wording[] {
  const readings = readingsIn(segments).filter(({ mode }) => mode === 'focus');
  const sentences: Wording[] = [];
  if (state.focused.some(({ attachment }) => isPaste(attachment))) {
    sentences.push(
      readings.length > 0
        ? phrase(
            'Of the long message, Leeway is sending the start, the end and the passages that bear on it.',
          )
        : phrase('Of the long message, Leeway is sending the start and the end.'),
    );
  }
  const digests = readings.flatMap(({ excerpts }) => excerpts.filter(({ isDigest }) => isDigest));
  if (digests.length > 0) {
    const paths = [...new Set(digests.map(({ path }) => path))].join(', ');
    sentences.push(
      phrase('Leeway has gone through all of {0}, and is sending a digest with exact counts.', paths),
    );
  }
  const isDigested = (id: string) => digests.some(({ attachment }) => attachment === id);
  const attached = state.attached.filter(
    ({ attachment, mode, scan }) =>
      mode === 'focus' && scan.mediaBytes === 0 && (scan.isFolder || !isDigested(attachment.id)),
  );
  if (attached.length === 0) return sentences;
  const labels = attached.map(({ attachment }) => nameIn(state, attachment)).join(', ');
  if (readings.length === 0) return [...sentences, phrase('There is no room for any of {0}.', labels)];
  if (readings.some(isUnmatched)) return sentences;
  const ofFiles = readings.map((reading) => ({
    ...reading,
    excerpts: reading.excerpts.filter((excerpt) =>
      attached.some(({ attachment }) => attachment.id === excerpt.attachment),
    ),
  }));
  const coverage = describeCoverage(
    coverageOf(
      ofFiles,
      sum(attached, ({ scan }) => scan.files),
    ),
  );
  return [
    ...sentences,
    phrase('Of {0}, Leeway is sending what bears most on the question: {1}.', labels, coverage),
  ];
}

function describeWithheld({ history, question }: ContextState): PlanNotice[] {
  const { attachments = [], files = [], maskedInQuestion = 0 } = history.withheld ?? {};
  const notices = Array.from(attachments, ([id, reason]): PlanNotice => {
    const { attachment, question: since } = history.attachments.get(id)!;
    const text = phrase('{0} is no longer sent: {1}.', attachment.label, reason);
    const detail = phrase('To send it all the same, attach it again.');
    return { notice: { level: 'info', text, detail }, cause: `hidden:${id}:${since}` };
  });
  // A map of the workspace names folders too.
  const list = [...files].filter((path) => !path.endsWith('/'));
  if (list.length > 0) {
    const text = phrase(
      'Files that were sent earlier are unticked, left out or ignored now, and are no longer sent: {0}',
      formatCount(list.length),
    );
    notices.push({ notice: { level: 'info', text, list }, cause: `hidden:${hashOf(list.join('\n'))}` });
  }
  if (maskedInQuestion > 0) {
    const text = phrase(
      'Credentials masked in your message before sending: {0}',
      formatCount(maskedInQuestion),
    );
    const detail = phrase('Others may have been missed.');
    const actions = [{ kind: 'sendAsTyped', question: question.id } as const];
    notices.push({ notice: { level: 'warning', text, detail, actions }, cause: `masked:${question.id}` });
  }
  return notices;
}

function unmatchedFocus({ newReadings }: Plan): PlanNotice[] {
  const reading = newReadings.find(isUnmatched);
  if (!reading) return [];
  const text = phrase(
    'No attached file has the words of the question, so Leeway is sending only an overview. The model can search in the language of the code; naming a file or a function helps too.',
  );
  return [{ notice: { level: 'info', text }, cause: `unmatched:${reading.question}` }];
}

/** As on its chip. */
function nameIn({ attached }: ContextState, { label }: Attachment): string {
  return shortName(
    label,
    attached.map(({ attachment }) => attachment),
  );
}

function skippedAndMasked({ state }: Plan): PlanNotice[] {
  const named = new Set(
    state.attached.flatMap(({ attachment }) => locationOf(attachment, attachment.label) ?? []),
  );
  return state.attached.flatMap(({ attachment, scan, isNew }) => {
    const [id, label] = [attachment.id, nameIn(state, attachment)];
    const notices: PlanNotice[] = [];
    // What a folder skips is sent all the same if it is attached by name.
    const skipped = isNew
      ? scan.skipped.filter(({ path }) => !named.has(locationOf(attachment, path) ?? ''))
      : [];
    const skippedCount = scan.skippedCount - (scan.skipped.length - skipped.length);
    if (skipped.length > 0) {
      const list = skipped.map(({ path, reason }) => phrase('{0}: {1}', path, reason));
      const text = phrase('Skipped in {0}: {1}', label, formatCount(skippedCount));
      notices.push({
        notice: { level: 'info', text, list },
        cause: `skipped:${hashOf(id, ...list.map(inEnglish))}`,
      });
    }
    if (scan.masked.length > 0) {
      const list = scan.masked.map(({ path, count }) => phrase('{0}: {1} masked', path, formatCount(count)));
      const text = phrase(
        'Credentials masked in {0} before sending: {1}',
        label,
        formatCount(sum(scan.masked, ({ count }) => count)),
      );
      const detail = phrase('Others may have been missed. To keep a file out, list it in .geminiignore.');
      notices.push({
        notice: { level: 'warning', text, detail, list },
        cause: `masked:${hashOf(id, ...list.map(inEnglish))}`,
      });
    }
    return notices;
  });
}

function unreadableCharacters({ state }: Plan): PlanNotice[] {
  return state.attached.flatMap(({ attachment, scan: { facts = [] } }) => {
    const [text, ...list] = facts.flatMap(({ path, facts: { unreadable } }) =>
      unreadable ? describeUnreadable(path, unreadable) : [],
    );
    if (!text) return [];
    return {
      notice: { level: 'warning', text, list },
      cause: `unreadable:${hashOf(attachment.id, ...[text, ...list].map(inEnglish))}`,
    };
  });
}

function missingMedia({ state, segments }: Plan): PlanNotice[] {
  const excerpts = readingsIn(segments).flatMap(({ excerpts }) => excerpts.filter(({ media }) => media));
  const sent = new Set(excerpts.map(({ attachment }) => attachment));
  const { positions } = state.history;
  const list: Wording[] = [
    ...state.attached.flatMap(({ attachment, scan, mode }) =>
      mode === 'focus' && scan.mediaBytes > 0 && !sent.has(attachment.id) ? [attachment.label] : [],
    ),
    ...segments.flatMap(({ message, abridged }) =>
      abridged && message?.parts.some((part) => part.inlineData)
        ? [phrase('message {0}', positions.indexOf(message.id) + 1)]
        : [],
    ),
  ];
  if (list.length === 0) return [];
  const hasText = state.attached.some(
    ({ attachment, scan }) => scan.facts && list.includes(attachment.label),
  );
  const names = list.map((name, index) => (index < list.length - 1 ? phrase('{0},', name) : name));
  const text = hasText
    ? phrase(
        'Media left out, as the request has no room for it: {0}. The text of a PDF goes in its place.',
        names,
      )
    : phrase('Media left out, as the request has no room for it: {0}', names);
  return [{ notice: { level: 'warning', text }, cause: `media:${hashOf(...list.map(inEnglish))}` }];
}

function missingSummary({ compression }: Plan): PlanNotice[] {
  const detail = compression?.summaryProblem;
  if (!detail) return [];
  const text = phrase('The older messages were compressed without a new summary.');
  return [{ notice: { level: 'info', text, detail }, cause: `summary:${hashOf(inEnglish(detail))}` }];
}

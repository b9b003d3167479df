import * as l10n from '@vscode/l10n';
import { getTokenLimitErrorMessage } from '../request/messages';
import type { Audience } from '../request/messages-tips';
import type { Notice } from '../types';
import { formatCount, formatShort, sum, tokensOf } from '../util';
import { hashOf } from '../util/hash';
import { coverageOf, describeCoverage } from './coverage';
import { stableGauge } from './gauge';
import type { Plan } from './planner';
import { isPaste } from './subject';
import type { Survey } from './survey';

/** A notice with a `cause` is given once in a chat. */
interface Telling {
  notice: Notice;
  cause?: string;
}

interface Account {
  tellings: Telling[];
  /** The figures of an input that would have been rejected but for this plan. */
  prevented?: { tokens: number; limit: number };
}

/** What the user is told of a plan: what was too long, what was done about it, and what the model will not see. */
export function accountOf(plan: Plan, audience: Audience): Account {
  const { tellings, prevented } = fitting(plan, audience);
  return {
    tellings: [...skippedAndMasked(plan), ...tellings, ...missingMedia(plan), ...missingSummary(plan)],
    prevented,
  };
}

/** What is in focus for want of room, and not by the user's choice. */
function forcedIn({ focused }: Survey): Survey['focused'] {
  return focused.filter(({ attachment }) => attachment.mode !== 'focus');
}

/** The size of the input had nothing been done, if that is above the budget. */
function excessOf(before: Survey): Account['prevented'] {
  const { view, essentials, limits } = before;
  // The start and end of an oversize message are in the view already, and must not be counted twice.
  const ends = tokensOf(view.slots.filter(({ message }) => message && essentials.pastes.includes(message)));
  const tokens = stableGauge(before).stable + Math.round((tokensOf(forcedIn(before)) - ends) * limits.scale);
  return tokens > limits.budget.tokens ? { tokens, limit: limits.budget.tokens } : undefined;
}

function fitting(plan: Plan, audience: Audience): Account {
  const { before, survey, compression, request } = plan;
  const { budget, atMost } = before.limits;
  // Media has a notice of its own, since it has no passages to choose from and the tools cannot fetch it.
  const isText = ({ attachment }: Survey['focused'][number]) =>
    !survey.subject.scans.get(attachment.id)?.mediaBytes;
  const forced = forcedIn(survey)
    .filter(isText)
    .map(({ attachment }) => attachment.id);
  const freshFocus = forced.length > 0 && plan.readings.some(({ mode, fresh }) => mode === 'focus' && fresh);
  const noRoom = survey.focused.some(isText) && !plan.slots.some(({ reading }) => reading?.mode === 'focus');
  const aboutFocus = freshFocus || noRoom;
  if (!compression && !aboutFocus) return { tellings: [] };

  const canLookUp = request.tools && request.toolMode !== 'none' && !survey.subject.foreign;
  const what = [
    ...(compression ? [historySentence(plan, compression)] : []),
    ...(aboutFocus ? focusSentences(plan) : []),
    ...(canLookUp ? [l10n.t('The model can search and read the rest.')] : []),
  ].join(' ');
  const plain: Notice = { level: 'info', text: what };
  const cause = `fit:${hashOf(budget.bound, String(budget.tokens), compression ? 'history' : '', ...forced)}`;
  const told = survey.subject.history.causes.has(cause);
  // After a rejection, the figures have just been given.
  if (atMost !== undefined) return { tellings: [{ notice: plain, cause: told ? undefined : cause }] };

  const excess = excessOf(before);
  if (excess && !told) {
    const remedy = {
      kind: 'done',
      what,
      byFocus: freshFocus && survey.placed.some(({ mode }) => mode === 'focus'),
    } as const;
    const notice = getTokenLimitErrorMessage({ ...excess, bound: budget.bound, remedy, audience });
    return { tellings: [{ notice, cause }], prevented: excess };
  }
  const prevented = compression && excess;
  // A lasting compression speaks through its divider, and a passing one has none, so it is told every time.
  if (compression && !compression.lasting) return { tellings: [{ notice: plain }], prevented };
  return { tellings: aboutFocus && !told ? [{ notice: plain, cause: `near-${cause}` }] : [], prevented };
}

function historySentence(
  { survey }: Plan,
  { report, selection: { summary }, dropped, lasting }: NonNullable<Plan['compression']>,
): string {
  const figures = [
    formatCount(report.before.messages),
    formatCount(report.after.messages),
    formatShort(report.before.tokens),
    formatShort(report.after.tokens),
  ];
  const covered =
    summary && (survey.subject.history.places.get(summary.through) ?? -1) >= (dropped.at(-1)?.end ?? 0);
  const done = covered
    ? l10n.t('Leeway summarised the older messages: {0} → {1} messages, {2} → {3} tokens.', ...figures)
    : l10n.t(
        'Leeway left out or shortened older messages: {0} → {1} messages, {2} → {3} tokens.',
        ...figures,
      );
  if (survey.subject.foreign) return done;
  return `${done} ${lasting ? l10n.t('The chat still holds them all.') : l10n.t('They come back when there is room.')}`;
}

function focusSentences({ survey, slots }: Plan): string[] {
  const readings = slots.flatMap(({ reading }) => (reading?.mode === 'focus' ? [reading] : []));
  const sentences: string[] = [];
  if (survey.focused.some(({ attachment }) => isPaste(attachment))) {
    sentences.push(
      readings.length > 0
        ? l10n.t(
            'Of the long message, Leeway is sending the start, the end and the passages that bear on it.',
          )
        : l10n.t('Of the long message, Leeway is sending the start and the end.'),
    );
  }
  const placed = survey.placed.filter(({ mode, scan }) => mode === 'focus' && scan.mediaBytes === 0);
  if (placed.length === 0) return sentences;
  const labels = placed.map(({ attachment }) => attachment.label).join(', ');
  if (readings.length === 0) return [...sentences, l10n.t('There is no room for any of {0}.', labels)];
  const ofFiles = readings.map((reading) => ({
    ...reading,
    excerpts: reading.excerpts.filter(({ attachment, media }) => !media && !isPaste({ id: attachment })),
  }));
  const coverage = describeCoverage(
    coverageOf(
      ofFiles,
      sum(placed, ({ scan }) => scan.files),
    ),
  );
  return [
    ...sentences,
    l10n.t('Of {0}, Leeway is sending what bears most on the question: {1}.', labels, coverage),
  ];
}

function skippedAndMasked({ survey }: Plan): Telling[] {
  return survey.placed.flatMap(({ attachment: { id, label }, scan, isNew }) => {
    const tellings: Telling[] = [];
    if (scan.skippedCount > 0 && isNew) {
      const list = scan.skipped.map(({ path, reason }) => `${path}: ${reason}`);
      const text = l10n.t('Skipped in {0}: {1}', label, formatCount(scan.skippedCount));
      tellings.push({ notice: { level: 'info', text, list }, cause: `skipped:${hashOf(id, ...list)}` });
    }
    if (scan.masked.length > 0) {
      const list = scan.masked.map(({ path, count }) => `${path}: ${formatCount(count)}`);
      const text = l10n.t(
        'Credentials masked in {0} before sending: {1}',
        label,
        formatCount(sum(scan.masked, ({ count }) => count)),
      );
      tellings.push({ notice: { level: 'warning', text, list }, cause: `masked:${hashOf(id, ...list)}` });
    }
    return tellings;
  });
}

function missingMedia({ survey, slots }: Plan): Telling[] {
  const excerpts = slots.flatMap(({ reading }) => reading?.excerpts.filter(({ media }) => media) ?? []);
  const sent = new Set(excerpts.map(({ attachment }) => attachment));
  const { places } = survey.subject.history;
  const list = [
    ...survey.placed.flatMap(({ attachment, scan, mode }) =>
      mode === 'focus' && scan.mediaBytes > 0 && !sent.has(attachment.id) ? [attachment.label] : [],
    ),
    ...slots.flatMap(({ message, abridged }) =>
      abridged && message?.parts.some((part) => part.inlineData)
        ? [l10n.t('message {0}', (places.get(message.id) ?? 0) + 1)]
        : [],
    ),
  ];
  if (list.length === 0) return [];
  const text = l10n.t('Media left out, as the request has no room for it: {0}', list.join(', '));
  return [{ notice: { level: 'warning', text }, cause: `media:${hashOf(...list)}` }];
}

function missingSummary({ compression }: Plan): Telling[] {
  const detail = compression?.summaryProblem;
  if (!detail) return [];
  const text = l10n.t('The older messages were compressed without a new summary.');
  return [{ notice: { level: 'info', text, detail }, cause: `summary:${hashOf(detail)}` }];
}

import { breathe } from '../context/breathe';
import { sketchCompression } from '../context/compression/compression';
import { partsNeeded } from '../context/everything/errand';
import { gauge, largestOf, type Load } from '../context/gauge';
import { dueCompression, goalOf, recallFor, recallRoomOf } from '../context/planner';
import { ceilingOf, planFocus } from '../context/readings';
import { readingTokens, viewOf, type Survey } from '../context/survey';
import type { AttachmentEstimate, Measurement, Meter, ReadMode, ReadModeEstimate, Scan } from '../types';
import type { Pricer } from '../usage/accountant';
import { addCosts, sum, tokensOf } from '../util';
import type { Matter, Workroom } from './workroom';

/** A reply's length cannot be known beforehand; this is a long one, thinking included. */
export const USUAL_REPLY_TOKENS = 2000;

/** Where Compress Context aims by default, in local tokens. */
export function defaultTarget({ essentials, stable }: Survey): number {
  return Math.floor(Math.min(essentials.room.budget * 0.4, stable / 2));
}

/** Builds the meter. Every figure that a face shows comes through here. */
export async function meterOf(
  workroom: Workroom,
  survey: Survey,
  load: Load,
  costUsd: number | undefined,
): Promise<Meter> {
  const { accountant, clock } = workroom.services;
  const { limits, placed } = survey;
  const { status: _status, shouldCompress: _shouldCompress, ...figures } = gauge(survey, load);
  await breathe(survey.subject.history);
  const compressed = sketchCompression(survey, {
    ...goalOf(survey),
    depth: 'deep',
    targetTokens: defaultTarget(survey),
  });
  return {
    model: limits.model,
    tier: await accountant.tier(),
    budget: limits.budget,
    ...figures,
    largest: largestOf(survey, load),
    correction: limits.calibrated ? limits.scale : undefined,
    attachedTokens: Math.round(sum(placed, ({ scan }) => scan.wholeTokens) * limits.scale),
    compressible: Math.max(0, Math.round((survey.stable - compressed.stable) * limits.scale)),
    costUsd,
    spentUsd: await accountant.spentOn(
      workroom.id,
      workroom.journal.transcript.entries[0]?.at ?? clock.now(),
    ),
  };
}

/** What a send would carry and cost, worked out without reading a focus or asking a model. */
export async function forecast(workroom: Workroom, survey: Survey) {
  const { limits, essentials, focused } = survey;
  const sketch = dueCompression(survey);
  const stable = sketch ? Math.min(sketch.stable, survey.stable) : survey.stable;
  const focus = planFocus(survey, stable, recallRoomOf(survey));
  const chain = focus.kind === 'followUp' ? focus.chain : [];
  const unfocused = focus.kind === 'fresh' ? Math.min(focus.room, tokensOf(focused)) : 0;
  const input = Math.min(stable + unfocused + readingTokens(chain), essentials.room.usable) * limits.scale;

  await breathe(survey.subject.history);
  const price = await workroom.services.accountant.pricer();
  const reading = workroom.readingFor(survey);
  const costUsd = addCosts(
    price(limits.model, { input, output: USUAL_REPLY_TOKENS }),
    // A summary at an unknown price must not hide the known cost of the rest.
    sketch?.need && sketch.goal.depth === 'deep'
      ? ((await workroom.summaries.estimate(sketch.need)) ?? 0)
      : 0,
    reading?.remaining ? offerToReadAll(reading.remaining, survey, price).costUsd : 0,
  );
  return { chain, unfocused, costUsd, compresses: sketch !== undefined, price };
}

export async function measure(workroom: Workroom, matter: Matter, survey: Survey): Promise<Measurement> {
  const { chain, unfocused, costUsd, compresses, price } = await forecast(workroom, survey);
  const left = ceilingOf(survey, survey.stable) - survey.stable - unfocused - readingTokens(chain);
  const recalled = compresses ? undefined : await recallFor(survey, left, workroom.desk);
  const { slots } =
    chain.length > 0 || recalled
      ? await viewOf(survey, [...survey.readings, ...chain], recalled ? [recalled] : [], workroom.desk.ruler)
      : survey.view;
  return {
    meter: await meterOf(
      workroom,
      survey,
      { slots, unread: survey.unread, unfocused, drafting: true },
      costUsd,
    ),
    attachments: quotesOf(survey, matter, price),
  };
}

function quotesOf(survey: Survey, { history, scans, errors }: Matter, price: Pricer): AttachmentEstimate[] {
  return [...history.attachments.values()].map(({ attachment: { id, label, mode: chosen } }) => {
    const scan = scans.get(id);
    const mode = survey.placed.find(({ attachment }) => attachment.id === id)?.mode ?? chosen ?? 'whole';
    const mark = history.marks.get(id) ?? 'none';
    const offers = scan ? offersOf(scan, survey, price) : [];
    return { id, label, mark, mode, offers, scan, error: errors.get(id) };
  });
}

function offersOf(scan: Scan, survey: Survey, price: Pricer): ReadModeEstimate[] {
  const { limits, essentials, subject } = survey;
  const { room } = essentials;
  const offer = (mode: ReadMode, local: number, available: boolean): ReadModeEstimate => {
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
    Math.min(subject.settings.focusTokens / limits.scale, room.fitted - essentials.tokens),
  );
  const fits = essentials.tokens + scan.wholeTokens <= room.usable && scan.mediaBytes <= limits.mediaBytes;
  return [
    offer('whole', scan.wholeTokens, fits),
    offer('focus', Math.min(scan.wholeTokens, focusRoom), true),
    offerToReadAll(scan.wholeTokens, survey, price),
  ];
}

function offerToReadAll(local: number, { limits, essentials }: Survey, price: Pricer): ReadModeEstimate {
  const { parts: requests, repeated } = partsNeeded(local, essentials.steps.question.tokens, limits);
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
    costUsd: each === undefined ? undefined : each * requests,
  };
}

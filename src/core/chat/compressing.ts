import * as l10n from '@vscode/l10n';
import {
  finishCompression,
  sketchCompression,
  type Compression,
  type Summarised,
} from '../context/compression/compression';
import { labelOf, stableGauge } from '../context/gauge';
import { goalOf, type Desk } from '../context/planner';
import { proseOf } from '../context/ruler';
import { messagesIn, type Step } from '../context/steps';
import type { Survey } from '../context/survey';
import type { CompressionPreview, CompressOptions, Message, PreviewGroup } from '../types';
import { LeewayError, sum, tokensOf, untilAborted } from '../util';
import { newId } from '../util/hash';
import { defaultTarget } from './measuring';
import { clearCost } from './turn/clearance';
import type { Workroom } from './workroom';

const SAMPLES = 3;
const FAVOURED_SHARE = 0.25;

export async function storeCheckpoint(
  workroom: Workroom,
  { selection, report }: Compression,
  automatic: boolean,
): Promise<void> {
  const { journal, services, id: chat } = workroom;
  const checkpoint = newId();
  await journal.transcript.append([{ kind: 'checkpoint', id: checkpoint, automatic, selection, report }]);
  await services.accountant.record({
    kind: 'compression',
    at: services.clock.now(),
    chat,
    checkpoint,
    automatic,
    report,
  });
  journal.emit({ kind: 'compressed', report });
}

/** Restores the view from before the last compression. Later turns stay. */
export async function undoCompression({ journal, services, id: chat }: Workroom): Promise<boolean> {
  const checkpoint = journal.transcript.history.checkpoints.at(-1)?.id;
  if (!checkpoint) return false;
  await journal.transcript.append([{ kind: 'undo', checkpoint }]);
  await services.accountant.record({ kind: 'undo', at: services.clock.now(), chat, checkpoint });
  return true;
}

export async function editSummary(
  { journal, desk }: Workroom,
  checkpoint: string,
  edited: string,
): Promise<void> {
  const active = journal.transcript.history.checkpoints.at(-1);
  if (active?.id !== checkpoint)
    throw new LeewayError(l10n.t('Only the summary of the latest compression can be edited.'));
  const text = edited.trim();
  const { tokens } = await desk.ruler.sizeOf([{ text }]);
  const { through } = active.selection.summary ?? active.selection;
  await journal.transcript.append([{ kind: 'revision', checkpoint, summary: { text, tokens, through } }]);
}

/** From the warning level on, has the summary made that the next compression will want. */
export async function prepareSummary(workroom: Workroom, survey: Survey): Promise<void> {
  const { level } = stableGauge(survey);
  const goal = goalOf(survey);
  if ((level !== 'warning' && level !== 'critical') || goal.depth !== 'deep') return;
  const { need } = sketchCompression(survey, goal);
  if (need) await workroom.summaries.prepare(need);
}

/** The messages that bear on what the user asked to keep. */
async function favouredBy(focus: string, { subject, essentials }: Survey, room: number, { recall }: Desk) {
  return new Set((await recall.find(subject.history, essentials.steps.question.end, [], focus, room)).ids);
}

/** Works out a compression that the user asked for, summary included. Undefined if it would gain nothing. */
export async function previewCompression(
  workroom: Workroom,
  options: CompressOptions,
  signal: AbortSignal,
): Promise<{ preview: CompressionPreview; compression: Compression } | undefined> {
  const { services, summaries, desk, journal } = workroom;
  const started = services.clock.now();
  const survey = await untilAborted(workroom.surveyAtRest(signal), signal);
  const { subject, limits, essentials } = survey;
  const asked =
    options.targetTokens === undefined ? defaultTarget(survey) : options.targetTokens / limits.scale;
  if (!(asked > 0)) throw new LeewayError(l10n.t('The target size must be a positive number of tokens.'));
  const targetTokens = Math.floor(Math.min(asked, essentials.room.fitted));
  const focus = options.focus?.trim() || undefined;
  const favoured = focus
    ? await untilAborted(favouredBy(focus, survey, targetTokens * FAVOURED_SHARE, desk), signal)
    : undefined;
  const strategy = options.strategy ?? subject.settings.compression.strategy;
  const sketch = sketchCompression(survey, { strategy, depth: 'deep', targetTokens, focus, favoured });
  if (sketch.stable >= survey.stable) return undefined;

  let summarised: Summarised = {};
  if (sketch.need) {
    await clearCost(workroom, await summaries.estimate(sketch.need), signal);
    journal.show({ kind: 'working', label: l10n.t('Summarising older messages') });
    summarised = await summaries.obtain(sketch.need, Infinity, signal);
  }
  const compression = await finishCompression(sketch, summarised, services.clock.now() - started, desk.ruler);
  if (!compression || compression.survey.stable >= survey.stable) return undefined;
  return { preview: previewOf(compression, survey), compression };
}

function previewOf(
  { survey, selection, report, dropped, moved, summaryProblem }: Compression,
  before: Survey,
): CompressionPreview {
  const { summary } = selection;
  const { scale } = survey.limits;
  const covered = summary ? (survey.subject.history.places.get(summary.through) ?? -1) : -1;
  const groupOf = (messages: Message[], tokens: number): PreviewGroup => ({
    messages: messages.length,
    tokens: Math.round(tokens * scale),
    samples: messages
      .filter((_message, index) => index < SAMPLES || index >= messages.length - SAMPLES)
      .map((message) => labelOf(proseOf(message))),
  });
  const groupOfSteps = (steps: Step[]) => groupOf(messagesIn(steps), tokensOf(steps));
  const { slots } = survey.view;
  // What an earlier compression took out is no part of this one.
  const shown = new Set(before.view.slots.map(({ message }) => message));
  const leaving = dropped.filter(({ message }) => shown.has(message));
  return {
    report,
    kept: groupOf(
      slots.flatMap(({ message }) => message ?? []),
      sum(slots, ({ message, tokens }) => (message ? tokens : 0)),
    ),
    summarised: groupOfSteps(leaving.filter(({ end }) => end <= covered)),
    dropped: groupOfSteps(leaving.filter(({ end }) => end > covered)),
    summary: summary && { text: summary.text, tokens: Math.round(summary.tokens * scale) },
    summaryProblem,
    focused: moved,
  };
}

import { coverageOf } from '../context/coverage';
import { isPaste } from '../context/plan-input';
import type { Plan } from '../context/planner';
import { readingsIn } from '../context/segments';
import type { Sent } from '../request/call';
import { isRefusedMedia } from '../request/refusals';
import { liesIn } from '../transcript/attachment-names';
import { withoutFiles } from '../transcript/history';
import {
  textOf,
  type Coverage,
  type JobResult,
  type Finish,
  type Media,
  type NewEntry,
  type Part,
  type ResultSources,
  type Used,
} from '../types';
import { LeewayError, phrase, sum, wordingOf } from '../util';
import { hashOf } from '../util/hash';
import type { ChatParts } from './chat-parts';

export interface Ending {
  finish: Finish;
  costUsd?: number;
  used?: Used;
  /** The parts of Read everything that the reply was given the findings of. */
  jobResults?: JobResult[];
  /** What its calls gave, which is stored with it or not at all. */
  results?: Part[];
  sources?: ResultSources;
  endsTurn?: boolean;
  /** Goes in the same write, so that no kill leaves an answer without its edits. */
  proposal?: NewEntry[];
}

/** Stores a reply and ends its stream. One that cannot be stored is shown all the same, and then this rejects. */
export async function storeReply(
  { fitted, reply: { parts, usage }, model, refusedMedia }: Sent<Plan>,
  { finish, costUsd, used, jobResults = [], results, sources, endsTurn, proposal = [] }: Ending,
  { transcript, notices, events, counter }: Pick<ChatParts, 'transcript' | 'notices' | 'events' | 'counter'>,
): Promise<void> {
  const reply = {
    model,
    finish,
    usage,
    costUsd,
    used,
    request: { counted: fitted.counted, thoughts: fitted.thoughts },
    instructions: hashOf(fitted.state.instructions.text),
    endsTurn,
    coverage: results && !endsTurn ? undefined : coverageIn(fitted, jobResults, refusedMedia),
  };
  try {
    const entries: NewEntry[] = [{ kind: 'message', role: 'model', ...(await counter.sizeOf(parts)), reply }];
    if (results) entries.push({ kind: 'message', role: 'user', ...(await counter.sizeOf(results)), sources });
    await transcript.append([...entries, ...proposal]);
  } catch (error) {
    await notices.tell({
      level: 'warning',
      text: phrase('This reply could not be saved:'),
      list: [textOf(parts)],
    });
    throw new LeewayError(wordingOf(error));
  } finally {
    events.endStream();
  }
}

function coverageIn(
  { state, segments }: Plan,
  jobResults: JobResult[],
  refusedMedia: Media[],
): Coverage | undefined {
  const pastes = state.focused.filter(({ attachment }) => isPaste(attachment));
  const { attached } = state;
  const distinct = attached.filter(
    (file) => !attached.some((folder) => liesIn(file.attachment, folder.attachment)),
  );
  const total = sum(distinct, ({ scan }) => scan.files) + pastes.length;
  if (total === 0) return undefined;
  const readings = readingsIn(segments).filter(({ mode }) => mode === 'whole' || mode === 'focus');
  const unread = readings.flatMap(({ excerpts }) =>
    excerpts.flatMap((excerpt) => (isRefusedMedia(excerpt, refusedMedia) ? excerpt.path : [])),
  );
  const without = [...(state.history.withheld?.files ?? []), ...unread];
  return {
    ...coverageOf([...withoutFiles(readings, unread), ...jobResults], total),
    ...(without.length > 0 && { without }),
  };
}

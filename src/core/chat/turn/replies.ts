import * as l10n from '@vscode/l10n';
import { coverageOf } from '../../context/coverage';
import type { Plan } from '../../context/planner';
import { isPaste } from '../../context/subject';
import type { Sent } from '../../request/call';
import { liesIn } from '../../transcript/attachment-names';
import {
  textOf,
  type Coverage,
  type Digest,
  type Finish,
  type NewEntry,
  type Part,
  type Used,
} from '../../types';
import { LeewayError, messageOf, sum } from '../../util';
import { hashOf } from '../../util/hash';
import type { Workroom } from '../workroom';

interface Ending {
  finish: Finish;
  costUsd?: number;
  used?: Used;
  /** The parts of a complete reading that the reply was given the findings of. */
  digests?: Digest[];
  /** What its calls gave, which is stored with it or not at all. */
  results?: Part[];
}

/** Stores a reply and ends its stream. One that cannot be stored is shown all the same, and then this rejects. */
export async function storeReply(
  { journal, desk: { ruler } }: Workroom,
  { fitted, reply: { parts, usage }, model }: Sent<Plan>,
  { finish, costUsd, used, digests = [], results }: Ending,
): Promise<void> {
  const reply = {
    model,
    finish,
    usage,
    costUsd,
    used,
    request: { counted: fitted.counted, thoughts: fitted.thoughts },
    instructions: hashOf(fitted.survey.subject.instructions.text),
    coverage: results ? undefined : coverageIn(fitted, digests),
  };
  try {
    const entries: NewEntry[] = [{ kind: 'message', role: 'model', ...(await ruler.sizeOf(parts)), reply }];
    if (results) entries.push({ kind: 'message', role: 'user', ...(await ruler.sizeOf(results)) });
    await journal.transcript.append(entries);
  } catch (error) {
    await journal.tell({
      level: 'warning',
      text: l10n.t('This reply could not be saved:'),
      list: [textOf(parts)],
    });
    throw new LeewayError(messageOf(error));
  } finally {
    journal.endStream();
  }
}

/** Keeps the words of a reply that did not end well. Its calls will have no results, so they go. */
export async function storePartial(workroom: Workroom, sent: Sent<Plan>, ending: Ending): Promise<void> {
  const parts = sent.reply.parts.flatMap(({ text, thought }) => (text ? [{ text, thought }] : []));
  if (parts.length > 0) await storeReply(workroom, { ...sent, reply: { ...sent.reply, parts } }, ending);
  workroom.journal.endStream();
}

function coverageIn({ survey, slots }: Plan, digests: Digest[]): Coverage | undefined {
  const pastes = survey.focused.filter(({ attachment }) => isPaste(attachment));
  const { placed } = survey;
  const distinct = placed.filter(
    (file) => !placed.some((folder) => liesIn(file.attachment, folder.attachment)),
  );
  const total = sum(distinct, ({ scan }) => scan.files) + pastes.length;
  if (total === 0) return undefined;
  return coverageOf([...slots.flatMap(({ reading }) => reading ?? []), ...digests], total);
}

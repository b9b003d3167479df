import { isExcluded } from '../transcript/history';
import { unstored } from '../transcript/transcript';
import type { Excerpt, Reading } from '../types';
import { tokensOf } from '../util';
import type { LayoutInput } from './layout';
import type { ProjectInput } from './plan-input';
import { wholeTokens, type ContextAttachment } from './read-modes';

/** The workspace never takes more of the budget than this unasked. */
const MOST_SHARE = 0.25;

export interface ProjectReadings {
  /** Each goes before its question, and stays there, so that later requests begin as this one does. */
  all: Reading[];
  /** The one among them that is not stored yet. */
  added?: Reading;
}

type Choices = LayoutInput & { attached: ContextAttachment[] };

/**
 * What a request carries of the workspace: what earlier questions were given, unless a compression has covered
 * them up to the position `through`, and what the model lacks for this one.
 */
export function projectReadings(choices: Choices, through: number): ProjectReadings {
  const { project, history, question, room, requiredTokens } = choices;
  if (!project) return { all: [] };
  const limit = Math.min(
    room.usable - requiredTokens - wholeTokens(choices.attached),
    room.budget * MOST_SHARE,
  );
  const stored = history.project.filter(
    ({ question: id }) =>
      id === question.id || (history.positions.indexOf(id) > through && !isExcluded(history, id)),
  );
  const had = stored.flatMap(({ excerpts }) => excerpts);
  const lacking = lackingFrom(had, project, choices.attached);
  const hasEarlier = stored.some((reading) => reading.question !== question.id);
  const startsAfresh = tokensOf(had) + (hasEarlier ? tokensOf(lacking) : 0) > limit;

  const kept = startsAfresh ? [] : stored;
  const wanted = startsAfresh ? lackingFrom([], project, choices.attached) : lacking;
  const excerpts = fitting(wanted, limit - (startsAfresh ? 0 : tokensOf(had)));
  if (excerpts.length === 0) return { all: kept };
  const added: Reading = {
    kind: 'reading',
    ...unstored(),
    question: question.id,
    mode: 'project',
    attachments: project.folders.map(({ id }) => id),
    fresh: kept.length === 0,
    excerpts,
  };
  return { all: [...kept, added], added };
}

/** The view matters more than the maps, which come before it. */
function fitting(excerpts: Excerpt[], room: number): Excerpt[] {
  let left = room;
  const taken = excerpts
    .toSorted((a, b) => Number(a.form === 'map') - Number(b.form === 'map'))
    .filter(({ tokens }) => tokens <= left && (left -= tokens) >= 0);
  return excerpts.filter((excerpt) => taken.includes(excerpt));
}

function lackingFrom(
  had: Excerpt[],
  { maps, changed, view }: ProjectInput,
  attached: ContextAttachment[],
): Excerpt[] {
  const [note, ...code] = view;
  /** The passages of a file since the last note that it changed. */
  const passagesOf = (path: string) => {
    const own = had.filter((excerpt) => excerpt.path === path);
    return own
      .slice(own.findLastIndex(({ form }) => form === 'removed') + 1)
      .filter(({ form }) => form === 'passage');
  };
  const isHeld = ({ path, hash, lines: [first, last] = [0, 0] }: Excerpt) =>
    passagesOf(path).some(
      (old) => old.hash === hash && old.lines && old.lines[0] <= first && last <= old.lines[1],
    ) ||
    attached.some(
      ({ attachment: { label }, mode }) => mode === 'whole' && `${path}/`.startsWith(`${label}/`),
    );
  const isTold = ({ path, hash }: Excerpt) =>
    had.findLast((old) => old.path === path && old.hash === hash)?.form === 'removed';
  const isMapped = ({ attachment: id }: Excerpt) =>
    had.some(({ form, attachment }) => form === 'map' && attachment === id) ||
    attached.some(({ attachment }) => attachment.id === id);
  return [
    ...maps.filter((map) => !isMapped(map)),
    ...changed.filter((change) => !isTold(change)),
    ...(had.findLast(({ form }) => form === 'view')?.text === note.text ? [] : [note]),
    ...code.filter((passage) => !isHeld(passage)),
  ];
}

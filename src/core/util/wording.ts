import * as l10n from '@vscode/l10n';

/** A message that is not yet in any language. Its `kind` is its English pattern, under which translations list it. */
export interface Phrase {
  kind: string;
  figures?: (Wording | number)[];
}

/** What may be stored and read later in another language: a name or a quotation, a phrase, or several sentences. */
export type Wording = string | Phrase | Wording[];

/** Like `l10n.t`, for a message that may be stored. `npm run l10n` collects the patterns of both. */
export function phrase(kind: string, ...figures: (Wording | number)[]): Phrase {
  return figures.length > 0 ? { kind, figures } : { kind };
}

/** Whole sentences, one after another. Those that are missing or empty are passed over. */
export function paragraph(...sentences: (Wording | false | undefined)[]): Wording[] {
  return sentences.flatMap((sentence) => sentence || []);
}

/** Where a pattern takes a figure. */
export const PLACE = /\{(\d)\}/g;

function fill(wording: Wording | number, patternOf: (kind: string) => string): string {
  if (typeof wording !== 'object') return `${wording}`;
  if (Array.isArray(wording)) return wording.map((sentence) => fill(sentence, patternOf)).join(' ');
  return patternOf(wording.kind).replace(PLACE, (place, index: string) =>
    fill(wording.figures?.[Number(index)] ?? place, patternOf),
  );
}

/** In the user's language. */
export function translate(wording: Wording): string {
  return fill(wording, (kind) => l10n.t(kind));
}

/** For the model, and for comparing, neither of which may depend on the user's language. */
export function inEnglish(wording: Wording): string {
  return fill(wording, (kind) => kind);
}

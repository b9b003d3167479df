import * as l10n from '@vscode/l10n';
import type { RawNotice } from '../types';
import type { Parser } from '../types/compiled-by-kind';
import { formatCount, inEnglish, LeewayError, phrase, type Wording } from '../util';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `place` is where the problem is in the file, such as `contents[3].parts[0]` or `line 12`. */
export function refuse(place: string, problem: string): never {
  throw new LeewayError(l10n.t('At {0}: {1}', place, problem));
}

export function check<T>(parser: Parser<T>, value: unknown, place: string): T {
  const result = parser.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return refuse(place + steps.join(''), `${message}.`);
}

/** What an import changed or left out: each kind once, with the first place where it happened. */
export class Changes {
  /** The paths of the attached files and folders, which an imported chat may not read. */
  readonly detached = new Set<string>();
  private readonly kinds = new Map<string, { change: Wording; place: string; others: number }>();

  note(change: Wording, place: string): void {
    const known = this.kinds.get(inEnglish(change));
    if (known) known.others++;
    else this.kinds.set(inEnglish(change), { change, place, others: 0 });
  }

  noteUnusedField(field: string, place: string): void {
    this.note(phrase('A field that Leeway does not use is left out'), `${place}.${field.slice(0, 50)}`);
  }

  toNotice(): RawNotice | undefined {
    if (this.kinds.size + this.detached.size === 0) return undefined;
    return {
      level: 'warning',
      text: phrase('The chat was imported with some changes.'),
      list: [
        ...Array.from(this.kinds.values(), ({ change, place, others }) =>
          others === 0
            ? phrase('{0} (at {1})', change, place)
            : phrase('{0} (at {1}, and {2} more)', change, place, formatCount(others)),
        ),
        ...Array.from(this.detached, (path) =>
          phrase('{0} is not read again: only what was sent from it is kept', path),
        ),
      ],
    };
  }
}

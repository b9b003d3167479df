import { pasteId } from '../context/plan-input';
import type { History } from '../transcript/history';
import type { Excerpt, Reading } from '../types';
import type { Wording } from '../util';
import type { ShownFile } from './hidden-files';

/** All of one chat that is hidden at one moment. */
export class Hidden {
  /** Messages and attachments, by id: what the user left out, and `attachments`. */
  readonly leftOut: Set<string>;
  private readonly pastes: Set<string>;

  constructor(
    { marks, messages }: History,
    /** The shown paths of files in folders. */
    readonly files: Set<string>,
    /** The attachments that a rule hides, with the reasons. */
    readonly attachments: Map<string, Wording>,
    /** The ids of workspace folders that the model may no longer see. */
    closed: string[],
  ) {
    const marked = [...marks].flatMap(([id, mark]) => (mark === 'leftOut' ? id : []));
    this.leftOut = new Set([...marked, ...attachments.keys(), ...closed]);
    this.pastes = new Set(messages.filter(({ id }) => this.leftOut.has(id)).map(pasteId));
  }

  has(file: ShownFile): boolean {
    return this.byRule(file) || this.leftOut.has(file.attachment) || this.pastes.has(file.attachment);
  }

  byRule({ attachment, path }: ShownFile): boolean {
    return this.files.has(path) || this.attachments.has(attachment);
  }

  /** Findings also repeat their question. */
  touches(reading: Reading): boolean {
    return (
      filesOf(reading).some((file) => this.has(file)) ||
      (reading.mode === 'findings' && this.leftOut.has(reading.question))
    );
  }
}

/** Every measurement asks about each reading that the chat has ever had, and a reading never changes. */
const knownFiles = new WeakMap<Reading, ShownFile[]>();

/** The files that a reading holds, or that its findings were drawn from. */
export function filesOf(reading: Reading): ShownFile[] {
  const known = reading.sources?.files ?? knownFiles.get(reading);
  if (known) return known;
  const all = reading.excerpts.flatMap(filesIn);
  // A file's passages stand together.
  const files = all.filter(
    ({ attachment, path }, at) => path !== all[at - 1]?.path || attachment !== all[at - 1]?.attachment,
  );
  knownFiles.set(reading, files);
  return files;
}

/** A map is withdrawn if any file or folder that it names is hidden. */
export function filesIn(excerpt: Excerpt): ShownFile[] {
  return excerpt.names?.map((path) => ({ attachment: excerpt.attachment, path })) ?? [excerpt];
}

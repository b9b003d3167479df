import type { Host, PrivacyRules, ReadOptions } from '../ports';
import { locationOf } from '../transcript/attachment-names';
import { isQuestion, type History } from '../transcript/history';
import type { Attachment, Excerpt, Source } from '../types';
import { inEnglish, isLeftOut, type Wording } from '../util';

/** A file by the path that the model is shown. */
export type ShownFile = Pick<Excerpt, 'attachment' | 'path'>;

/** Asks the rules, as they stand at each call, about what a chat has taken from the disk. */
export class HiddenFiles {
  constructor(
    private readonly rules: PrivacyRules,
    private readonly host: Pick<Host, 'readOptions' | 'movedTo'>,
  ) {}

  /** The shown paths of those files of these folders that a walk would now pass over, where they now are. */
  async among(files: Iterable<ShownFile>, attachments: Attachment[]): Promise<Set<string>> {
    const folders = new Map(
      attachments.map((attachment) => [attachment.id, { attachment, shown: new Set<string>() }]),
    );
    for (const { attachment, path } of files) {
      const folder = folders.get(attachment);
      if (folder && path.startsWith(`${folder.attachment.label}/`)) folder.shown.add(path);
    }
    const queries = [...folders.values()].flatMap(({ attachment, shown }) => {
      if (attachment.source.kind !== 'path') return [];
      const root = locationOf(attachment, `${attachment.label}/`)!;
      const isUnticked = untickedIn(attachment);
      const all = Array.from(shown, (path) => {
        const original = locationOf(attachment, path)!;
        const moved = path.endsWith('/') ? undefined : this.host.movedTo?.(original)?.path;
        return { path, location: moved?.replaceAll('\\', '/') ?? original, isUnticked: isUnticked(path) };
      });
      // Naming the folder lifts the rules that hide it, but not for a file that has left it.
      return [
        { folder: attachment.source.path, files: all.filter(({ location }) => location.startsWith(root)) },
        { folder: undefined, files: all.filter(({ location }) => !location.startsWith(root)) },
      ].filter((query) => query.files.length > 0);
    });
    if (queries.length === 0) return new Set();
    const hidden = await this.rules.findHidden(
      queries.map((query) => ({ folder: query.folder, paths: query.files.map(({ location }) => location) })),
      this.exclude(),
    );
    return new Set(
      queries.flatMap((query, at) =>
        query.files.flatMap(({ path, location, isUnticked }) =>
          isUnticked || hidden[at]!.has(location) ? path : [],
        ),
      ),
    );
  }

  /** Naming something overrules the rules of that moment, and no later one. So this notes what was not hidden then. */
  async withOrigins(attachment: Attachment): Promise<Attachment> {
    const paths = pathsOf(attachment.source);
    if (attachment.origins || paths.length === 0) return attachment;
    const [hidden] = await this.rules.findHidden([{ paths }], this.exclude());
    return { ...attachment, origins: paths.filter((path) => !hidden!.has(path)) };
  }

  /** The attachments that a rule has come to hide since they were attached, with the reasons. */
  async attachmentsIn({ attachments, messages }: History): Promise<Map<string, Wording>> {
    const latest = messages.findLast(isQuestion)?.id;
    const queries = [...attachments.values()].map(({ attachment: { id, origins, source }, question }) => ({
      id,
      // A draft's attachments have no origins yet. Nor have those of format 1, which .geminiignore alone can hide.
      paths: origins ?? (question === latest ? [] : pathsOf(source)),
      hides: (reason: Wording) => origins !== undefined || inEnglish(reason).includes('.geminiignore'),
    }));
    const paths = queries.flatMap((query) => query.paths);
    if (paths.length === 0) return new Map();
    const [hidden] = await this.rules.findHidden([{ paths }], this.exclude());
    return new Map(
      queries.flatMap((query) => {
        const reason = query.paths.flatMap((path) => hidden!.get(path) ?? []).find(query.hides);
        return reason ? [[query.id, reason]] : [];
      }),
    );
  }

  private exclude(): ReadOptions['exclude'] {
    return this.host.readOptions().exclude;
  }
}

function untickedIn({ label, source }: Attachment): (shown: string) => boolean {
  const leftOut = (source.kind === 'path' && source.leftOut) || [];
  return (shown) => isLeftOut(shown.slice(label.length + 1), leftOut);
}

function pathsOf(source: Source): string[] {
  if (source.kind === 'bytes') return [];
  return source.kind === 'text' && source.quotes ? source.quotes : source.path ? [source.path] : [];
}

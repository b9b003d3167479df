import type { ProjectInput } from '../context/plan-input';
import type { Clock, Host, ProjectQuery, ProjectReader } from '../ports';
import { filesIn } from '../privacy/hidden';
import type { HiddenFiles } from '../privacy/hidden-files';
import { isQuestion, type History } from '../transcript/history';
import { projectFolders } from '../transcript/project-folders';
import type { Attachment, EditorView, Excerpt, RawNotice } from '../types';
import { phrase, untilAborted } from '../util';
import type { AttachmentScans } from './attachment-scans';

/** For the maps of all folders together. */
const MAP_TOKENS = 2500;
/** A map serves for this many times as long as it took, so typing never keeps a large workspace being walked. */
const REUSE_FACTOR = 100;

/** The workspace of one chat. Its files are read only once the model looks for something in them. */
export class ProjectContext {
  private readonly maps = new Map<string, { map: Promise<Excerpt>; staleAt: number }>();
  /** Each send has an input of its own, and reads the folders once. */
  private readonly scanned = new WeakMap<ProjectInput, Attachment[]>();

  constructor(
    private readonly host: Pick<Host, 'project' | 'readOptions'>,
    private readonly reader: ProjectReader,
    private readonly scans: AttachmentScans,
    private readonly hiddenFiles: HiddenFiles,
    private readonly clock: Clock,
    private readonly tell: (notice: RawNotice, cause: string) => Promise<void>,
  ) {}

  get view(): EditorView | undefined {
    return this.host.project?.()?.view;
  }

  hasFolder(id: string, history: History): boolean {
    return projectFolders(this.host.project?.(), history).some((folder) => folder.id === id);
  }

  /** The maps, and the view that came with the history's last question. Undefined while the workspace is off. */
  async read(history: History, signal?: AbortSignal): Promise<ProjectInput | undefined> {
    const folders = projectFolders(this.host.project?.(), history);
    if (folders.length === 0) return undefined;
    const mapAll = () =>
      untilAborted(Promise.all(folders.map((folder) => this.mapOf(folder, folders.length))), signal);
    let maps = await mapAll();
    if ((await this.hiddenFiles.among(maps.flatMap(filesIn), folders)).size > 0) {
      this.maps.clear();
      maps = await mapAll();
    }
    const { view } = history.messages.findLast(isQuestion) ?? {};
    const query = { folders, view, sent: passagesIn(history, folders) };
    return { folders, maps, ...(await this.reader.readProject(query, this.host.readOptions(), signal)) };
  }

  /** The folders that the tools can reach besides `attached`, as they stand in this send. */
  async reach(
    input: ProjectInput | undefined,
    attached: Attachment[],
    signal?: AbortSignal,
  ): Promise<Attachment[]> {
    if (!input || !this.host.project?.()) return [];
    const known = this.scanned.get(input);
    if (known) return known;
    const folders = input.folders.filter(({ id }) => !attached.some((attachment) => attachment.id === id));
    const { scans, errors } = await this.scans.scan(folders, () => true, signal);
    for (const [id, detail] of errors)
      await this.tell(
        { level: 'warning', text: phrase('The model cannot search the workspace.'), detail },
        `project:${id}`,
      );
    const readable = folders.filter(({ id }) => scans.has(id));
    this.scanned.set(input, readable);
    return readable;
  }

  /** The meter and a send share one walk, so Stop does not end it. */
  private mapOf(folder: Attachment, folders: number): Promise<Excerpt> {
    const key = JSON.stringify([folder, folders]);
    const started = this.clock.now();
    const known = this.maps.get(key);
    if (known && started <= known.staleAt) return known.map;
    const mapping = this.reader.mapFolder(folder, this.host.readOptions(), MAP_TOKENS / folders);
    const entry = {
      staleAt: Infinity,
      map: mapping.finally(() => (entry.staleAt = started + (this.clock.now() - started) * REUSE_FACTOR)),
    };
    this.maps.set(key, entry);
    return entry.map;
  }
}

/** What the model has been given of the folders' files, by the editor's view or by a tool, oldest first. */
function passagesIn(
  { messages, project, attachments }: History,
  folders: Attachment[],
): ProjectQuery['sent'] {
  const shown = new Map<string, Excerpt[]>();
  for (const { question, excerpts } of project)
    shown.set(question, [...(shown.get(question) ?? []), ...excerpts]);
  return messages
    .flatMap(({ id, sources }) => sources?.passages ?? shown.get(id) ?? [])
    .filter(({ form }) => form === 'passage' || form === 'whole')
    .filter(({ attachment: id }) => !attachments.has(id) && folders.some((folder) => folder.id === id))
    .map(({ attachment, path, hash }) => ({ attachment, path, hash }));
}

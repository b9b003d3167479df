import { inspectContext, type ContextState } from '../context/context-state';
import type { OwnerPolicy, PlanInput } from '../context/plan-input';
import { planRequest, type Plan, type PlanPolicy, type PlanSources } from '../context/planner';
import { SYSTEM_PROMPT } from '../context/prompts';
import type { Summaries } from '../jobs/summaries';
import type { ModelCatalogue } from '../models/catalogue';
import type { Limits } from '../models/limits';
import type { Host } from '../ports';
import { RulesChanged, type PrivacyFilter, type SendableHistory } from '../privacy/privacy-filter';
import { toolDeclarations } from '../tools/registry';
import {
  attachmentsIn,
  isQuestion,
  isSummaryCurrent,
  readHistory,
  type History,
} from '../transcript/history';
import { withMovedAttachments } from '../transcript/moved-attachments';
import { unstored, type Transcript } from '../transcript/transcript';
import type { Budget, Draft, Excerpt, HistorySelection, Message, Part, Settings } from '../types';
import { formatCount, LeewayError, phrase } from '../util';
import type { AttachmentScans, Scans } from './attachment-scans';
import { changedFilesNote } from './changed-files';
import type { ProjectContext } from './project-context';

const LONGEST_MESSAGE = 50_000_000;

const OWN_CHAT: Omit<OwnerPolicy, 'tools'> = {
  alwaysOffersTools: false,
  storesHistory: true,
  trustsSignatures: false,
};

/** The part of a plan's input that does not depend on the model. */
export interface ChatInput
  extends Scans, Pick<PlanInput, 'instructions' | 'project' | 'findings' | 'changedFiles'> {
  history: SendableHistory;
  /** The history before the privacy filter. */
  stored: History;
}

/** Gathers what one chat's requests are planned from, and has them planned. */
export class ChatPlanner {
  /** A compression that a temporary limit forced, with that limit and the stored selection that it replaces. */
  private temporary?: { selection: HistorySelection; budget: Budget; replaces?: HistorySelection };
  /** A send is priced and then planned from the same input, which is inspected only once. */
  private readonly inspected = new WeakMap<ChatInput, { key: string; state: ContextState }>();

  constructor(
    private readonly transcript: Transcript,
    private readonly scans: AttachmentScans,
    readonly privacy: PrivacyFilter,
    private readonly project: ProjectContext,
    private readonly host: Pick<Host, 'instructions' | 'findSymbol' | 'movedTo'>,
    private readonly sources: PlanSources & { summaries: Summaries },
    private readonly catalogue: ModelCatalogue,
    private readonly settings: () => Settings,
  ) {}

  /** The draft as a message that is counted but not stored. It follows `before`, which may be another branch. */
  async questionOf(
    { text, attachments, allowSecrets }: Draft,
    media: Part[] = [],
    before = this.transcript.history,
    view = this.project.view,
  ): Promise<Message> {
    if (text.length > LONGEST_MESSAGE) {
      throw new LeewayError(
        phrase(
          'A message can have at most {0} characters. Save this one as a file, and attach that.',
          formatCount(LONGEST_MESSAGE),
        ),
      );
    }
    const asked = before.messages.findLast(isQuestion)?.at ?? 0;
    const note = this.transcript.decisions.noteSince(asked, before.proposals);
    const sized = await this.sources.counter.sizeOf([
      ...media,
      ...(note ? [{ text: note, note: true }] : []),
      { text },
    ]);
    return {
      kind: 'message',
      ...unstored(),
      role: 'user',
      ...sized,
      ...(attachments.length > 0 && { attachments }),
      ...(allowSecrets && { allowSecrets }),
      ...(view && { view }),
    };
  }

  /** The history as a send of the draft would find it. */
  async withDraft(draft: Draft = { text: '', attachments: [] }): Promise<History> {
    const question = await this.questionOf(draft);
    const { history } = this.transcript;
    return readHistory([question, ...this.sources.summaries.late(history)], history);
  }

  /** Passes a history through the privacy filter, and adds the instructions and the attachments' scans. */
  async readInput(
    stored: History,
    readAgain: (id: string) => boolean,
    signal?: AbortSignal,
  ): Promise<ChatInput> {
    const history = await this.privacy.apply(withMovedAttachments(stored, this.host));
    const own = await this.host.instructions();
    const text = own
      ? `${SYSTEM_PROMPT}\n\nThe user’s instructions, from ${own.name}:\n${await this.privacy.maskText(own.text)}`
      : SYSTEM_PROMPT;
    const instructions = { text, tokens: await this.sources.counter.count(text), source: own?.name };
    const project = await this.project.read(history, signal);
    const { scans, errors } = await this.scans.scan(attachmentsIn(history), readAgain, signal);
    const scanned = attachmentsIn(history).filter(({ id }) => scans.has(id));
    const changedFiles = await changedFilesNote(history, scanned, this.sources.files, this.sources.counter);
    return { history, stored, instructions, project, scans, errors, changedFiles };
  }

  /** The input under the rules as they stand now. No attachment is read again. It is the same object if nothing has changed. */
  async reapplyPrivacy(input: ChatInput, stored = input.stored): Promise<ChatInput> {
    const history = await this.privacy.apply(withMovedAttachments(stored, this.host));
    const hidesTheSame = history.withheld.version === input.history.withheld.version;
    if (stored === input.stored && hidesTheSame) return input;
    const project = hidesTheSame ? input.project : await this.project.read(history);
    const scans = new Map([...input.scans].filter(([id]) => !history.withheld.attachments.has(id)));
    return {
      ...input,
      history,
      stored,
      scans,
      project,
      changedFiles: hidesTheSame ? input.changedFiles : undefined,
    };
  }

  /** Rejects if anything in the input, or in these excerpts, has been hidden since it was read. */
  async assertNothingNewlyHidden(input: ChatInput, excerpts: Excerpt[]): Promise<void> {
    if ((await this.reapplyPrivacy(input)) !== input) throw new RulesChanged();
    await this.privacy.assertVisible(excerpts, input.history);
  }

  /** Chooses each attachment's read mode, and counts the context. Without `given`, for the model that would answer. */
  async inspect(input: ChatInput, given?: Limits): Promise<ContextState> {
    const limits = given ?? (await this.catalogue.nextLimits());
    const settings = this.settings();
    const key = JSON.stringify([limits, settings]);
    const known = this.inspected.get(input);
    if (known?.key === key) return known.state;

    const { model, budget } = limits;
    const sameLimit =
      this.temporary?.budget.bound === budget.bound && this.temporary.budget.tokens === budget.tokens;
    const temporarySelection = sameLimit ? this.temporarySelectionIn(input.history) : undefined;
    const isSmallerFallback =
      model !== settings.model && budget.tokens < (await this.catalogue.limits(settings.model)).budget.tokens;
    const files = input.scans.size > 0 || input.project !== undefined;
    const tools = toolDeclarations({ files, languageServices: files && this.host.findSymbol !== undefined });
    const planInput = {
      ...input,
      owner: { ...OWN_CHAT, tools },
      settings,
      temporarySelection,
      isSmallerFallback,
    };
    const state = await inspectContext(planInput, limits, this.sources.counter);
    this.inspected.set(input, { key, state });
    return state;
  }

  async plan(
    input: ChatInput,
    policy: PlanPolicy,
    limits?: Limits,
    signal = new AbortController().signal,
  ): Promise<Plan> {
    return planRequest(await this.inspect(input, limits), policy, this.sources, signal);
  }

  /** The selection that the next request will use, as far as can be told without asking for the limits. */
  selectionIn(history: History): HistorySelection | undefined {
    const applies = (this.temporary?.budget.expiresAt ?? 0) > this.sources.clock.now();
    return (
      (applies ? this.temporarySelectionIn(history) : undefined) ?? history.checkpoints.at(-1)?.selection
    );
  }

  /** Keeps a compression that a temporary limit forced, so that requests begin alike for as long as it applies. */
  keepTemporaryCompression({ compression, state: { limits, history, isSmallerFallback } }: Plan): void {
    const { budget } = limits;
    if (!compression || compression.lasting || (budget.expiresAt === undefined && !isSmallerFallback)) return;
    this.temporary = {
      selection: compression.selection,
      budget,
      replaces: history.checkpoints.at(-1)?.selection,
    };
  }

  private temporarySelectionIn(history: History): HistorySelection | undefined {
    if (!this.temporary) return undefined;
    const { positions, checkpoints } = history;
    const { selection, replaces } = this.temporary;
    if (selection.summary && !isSummaryCurrent(history, selection.summary)) return undefined;
    const stored = checkpoints.at(-1)?.selection;
    const unchanged = stored?.kept === replaces?.kept && stored?.summary?.text === replaces?.summary?.text;
    return unchanged && positions.has(selection.through) ? selection : undefined;
  }
}

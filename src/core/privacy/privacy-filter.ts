import { isPaste, type CountedText } from '../context/plan-input';
import type { Host, PrivacyRules, TokenizerPort } from '../ports';
import {
  attachmentsIn,
  isQuestion,
  isSummaryCurrent,
  type History,
  type Withheld,
} from '../transcript/history';
import { leftOutAmong, projectFolders } from '../transcript/project-folders';
import type { Transcript } from '../transcript/transcript';
import type { Message, Reading, ResultSources, Summary } from '../types';
import { LeewayError, MASK_VERSION, phrase } from '../util';
import { hashOf } from '../util/hash';
import { isLeftOut } from '../util/left-out';
import { yieldToEventLoop } from '../util/yield';
import { filesIn, filesOf, Hidden } from './hidden';
import { HiddenFiles, type ShownFile } from './hidden-files';
import { Masking, textOfMaskable } from './masking';
import { originalsOf } from './originals';
import { textsIn } from './part-texts';
import { resultSourcesIn, ResultStubs } from './tool-results';

/** A history that has passed the filter. A chat's requests are planned from nothing else. */
export type SendableHistory = History & { withheld: Withheld };

/** Something was hidden while a request was being prepared, so the work must start again. */
export class RulesChanged extends LeewayError {
  constructor() {
    super(phrase('What is ignored or left out changed while the request was being prepared.'));
  }
}

/**
 * The one way out for what a chat has stored. It holds the history against the ignore rules, the masks and Leave
 * Out as they stand now, and takes out whatever was derived from something hidden. The transcript is not changed.
 */
export class PrivacyFilter {
  readonly files: HiddenFiles;
  private readonly masking: Masking;
  private readonly stubs: ResultStubs;
  private readonly fingerprints = new WeakMap<Message, string>();
  private lastText?: { given: string; masked: string };

  constructor(
    private readonly transcript: Pick<Transcript, 'jobResults'>,
    private readonly host: Pick<Host, 'readOptions' | 'project' | 'movedTo'>,
    private readonly worker: PrivacyRules & TokenizerPort,
  ) {
    this.files = new HiddenFiles(worker, host);
    this.masking = new Masking(worker);
    this.stubs = new ResultStubs(worker);
  }

  async apply(stored: History): Promise<SendableHistory> {
    const { masking } = this;
    const allFindings = [...stored.findings.values()];
    const readings = [
      ...new Set([...stored.whole.values(), stored.focus, stored.project, allFindings].flat()),
    ];
    const results = resultSourcesIn(stored);
    const summary = stored.checkpoints.at(-1)?.selection.summary;
    const summaryTexts = [summary ?? [], summary?.userText ?? []]
      .flat()
      .map((text) => masking.maskableOf(text));

    // 1. Ask the rules about every file that the chat has drawn on.
    const hidden = await this.findHidden(stored, results);

    // 2. Mask credentials. The model's own words, and our tools', come from text that was masked already.
    await yieldToEventLoop();
    const isAllowed = (id: string) => stored.attachments.get(id)?.attachment.allowSecret;
    const typed = stored.messages.filter(
      ({ reply, sources, allowSecrets, maskVersion }) =>
        !reply && !sources && !allowSecrets && maskVersion !== MASK_VERSION,
    );
    await masking.maskMessages([...typed, ...summaryTexts]);
    await masking.maskReadings(readings.filter(({ attachments }) => !attachments.every(isAllowed)));

    // 3. Withdraw the tools' results that quote something hidden.
    const withdrawn = await this.stubs.withdraw(results, hidden);

    // 4. Mask what the model's words repeat of it: replies, results that quote them, findings and the summary.
    const findingsOf = (reading: Reading) =>
      masking.resultOf(reading).excerpts.map((text) => masking.maskableOf(text));
    const quoting = stored.messages.filter(
      (message) => message.role === 'model' || results.get(message)?.messages.length,
    );
    const causes = [
      ...hidden.leftOut,
      ...hidden.files,
      ...[...typed, ...readings].flatMap((item) => masking.secretsIn(item)),
    ];
    const clean = await masking.maskQuotes(
      [...quoting, ...summaryTexts, ...allFindings.flatMap(findingsOf)],
      causes,
      () => originalsOf(stored, readings, this.transcript.jobResults(), hidden, withdrawn, masking),
    );
    await yieldToEventLoop();
    const messages = stored.messages.map((message) => withdrawn.get(message) ?? clean(message));

    // 5. Take hidden files out of the readings. A Focus is made again, and findings cannot be taken apart.
    const trim = (reading: Reading) =>
      hidden.touches(reading)
        ? {
            ...reading,
            excerpts: reading.excerpts.filter(
              (excerpt) => !filesIn(excerpt).some((file) => hidden.has(file)),
            ),
          }
        : reading;
    const whole = new Map(
      [...stored.whole].map(([id, chain]) => [id, chain.map((reading) => trim(masking.resultOf(reading)))]),
    );
    const focus = stored.focus.some((reading) => hidden.touches(reading))
      ? []
      : stored.focus.map((reading) => masking.resultOf(reading));
    const project = stored.project.map((reading) => trim(masking.resultOf(reading)));
    const findings = new Map<string, Reading>();
    for (const reading of allFindings.filter((found) => !hidden.touches(found))) {
      const texts = findingsOf(reading).map(clean).map(textOfMaskable);
      findings.set(reading.question, {
        ...reading,
        excerpts: reading.excerpts.map((excerpt, at) => ({ ...excerpt, ...texts[at] })),
      });
    }

    // 6. Withdraw a summary that was made from any of this. What the user wrote in it stays.
    const marks = new Map(stored.marks);
    for (const id of hidden.attachments.keys()) marks.set(id, 'leftOut');
    const withheld = this.describe(stored, messages, hidden);
    const history = { ...stored, messages, marks, whole, focus, project, findings, withheld };
    return summary ? withSummary(history, summary, summaryTexts.map(clean).map(textOfMaskable)) : history;
  }

  /** For what goes beside the history: the project's instructions, and what a summary is asked to keep. */
  async maskText(given: string): Promise<string> {
    if (this.lastText?.given === given) return this.lastText.masked;
    const [result] = await this.worker.mask([{ text: given, name: 'message' }]);
    this.lastText = { given, masked: result?.text ?? given };
    return this.lastText.masked;
  }

  /** Text that was just read comes from the last scan, so the rules are asked about it once more before it leaves. */
  async assertVisible(files: ShownFile[], history: History): Promise<void> {
    const folders = [...projectFolders(this.host.project?.(), history), ...attachmentsIn(history)];
    if ((await this.files.among(files, folders)).size > 0) throw new RulesChanged();
  }

  /** Rejects if a summary that is under way is being made from something that has been hidden since it began. */
  async assertSummaryAllowed(stored: History, summary: Pick<Summary, 'through' | 'without'>): Promise<void> {
    if (!isSummaryCurrent(await this.apply(stored), summary)) throw new RulesChanged();
  }

  private async findHidden(history: History, results: Map<Message, ResultSources>): Promise<Hidden> {
    const attached = Array.from(history.attachments.values(), ({ attachment }) => attachment);
    const readInParts = [...this.transcript.jobResults()].flatMap(({ files = [] }) => files);
    const drawnOn = [
      ...history.readings.flatMap(filesOf),
      ...[...results.values()].flatMap(({ files }) => files),
      ...attached.flatMap(({ id }) => readInParts.map((path) => ({ attachment: id, path }))),
    ];
    const folders = projectFolders(this.host.project?.(), history);
    const [files, attachments] = await Promise.all([
      this.files.among(drawnOn, [...folders, ...attached]),
      this.files.attachmentsIn(history),
    ]);
    for (const path of leftOutAmong(drawnOn, folders, history)) files.add(path);
    for (const { id, label, leftOut = [] } of history.detached.values()) {
      const unticked = leftOut.map((path) => `${label}/${path}`);
      for (const { attachment, path } of drawnOn)
        if (attachment === id && isLeftOut(path, unticked)) files.add(path);
    }
    // What came from a workspace that is now switched off goes as a left-out attachment does.
    const known = new Set([...folders, ...attached].map(({ id }) => id));
    const closed = [
      ...history.readings.filter(({ mode }) => mode === 'project').flatMap(filesOf),
      ...[...results.values()].flatMap(({ files: quoted }) => quoted),
    ]
      .map(({ attachment }) => attachment)
      .filter((id) => !known.has(id) && !isPaste({ id }));
    return new Hidden(history, files, attachments, closed);
  }

  private describe(stored: History, messages: Message[], { leftOut, files, attachments }: Hidden): Withheld {
    const changed = new Map<string, string>();
    for (const [at, message] of messages.entries()) {
      if (message === this.masking.resultOf(stored.messages[at]!)) continue;
      if (!this.fingerprints.has(message))
        this.fingerprints.set(message, `${message.id}:${hashOf(...textsIn(message.parts))}`);
      changed.set(message.id, this.fingerprints.get(message)!);
    }
    const question = stored.messages.findLast(isQuestion);
    const maskedInQuestion = question ? this.masking.secretsIn(question).length : 0;
    return {
      version: hashOf([...changed.values(), ...leftOut, ...files].join('\n')),
      changed,
      files,
      attachments,
      maskedInQuestion,
    };
  }
}

function withSummary(
  history: SendableHistory,
  stored: Summary,
  [whole, userText]: CountedText[],
): SendableHistory {
  const isCurrent = isSummaryCurrent(history, stored);
  if (isCurrent && whole!.text === stored.text) return history;
  const summary = isCurrent
    ? { ...stored, ...whole, userText }
    : userText && { ...userText, through: history.messages[0]!.id, userText };
  const last = history.checkpoints.at(-1)!;
  return {
    ...history,
    checkpoints: history.checkpoints.with(-1, { ...last, selection: { ...last.selection, summary } }),
    withheld: { ...history.withheld, summary: isCurrent ? undefined : stored },
  };
}

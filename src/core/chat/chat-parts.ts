import * as l10n from '@vscode/l10n';
import { Recall } from '../context/recall';
import { TokenCounter } from '../context/token-counter';
import { Summaries } from '../jobs/summaries';
import type { Host, Ports } from '../ports';
import { PrivacyFilter } from '../privacy/privacy-filter';
import type { Sender } from '../request/send-attempt';
import { sendWithRecovery, type SendRequest } from '../request/send-with-recovery';
import { Transcript } from '../transcript/transcript';
import type { Entry } from '../types';
import { Allowance } from '../usage/allowance';
import { AttachmentScans } from './attachment-scans';
import { ChatEvents } from './chat-events';
import { ChatLock } from './chat-lock';
import { ChatNotices } from './chat-notices';
import { ChatPlanner } from './chat-planner';
import { ChatCompressions } from './compressing';
import { ChatMeter } from './meter';
import { ProjectContext } from './project-context';
import { ChatProposals } from './proposals';

/** What all chats share. */
export interface SharedServices {
  ports: Ports;
  sender: Sender;
  /** The worker keeps an attachment for as long as one of these has it. */
  openScans: Set<AttachmentScans>;
}

export type ChatParts = ReturnType<typeof createChatParts>;

/** Creates the parts of one chat, and gives each what it uses. Only the session and its sends see them all. */
export function createChatParts(id: string, host: Host, { ports, sender, openScans }: SharedServices) {
  const { worker, clock, log, settings } = ports;
  const { catalogue, ledger, billing } = sender;
  const send: SendRequest = (call) => sendWithRecovery({ chat: id, ...call }, sender);
  const isSignedIn = async () => (await ports.model.account()) !== undefined;

  const chatLog = ports.chats.open(id);
  const events = new ChatEvents();
  const transcript = new Transcript(chatLog, clock, () => events.emit({ kind: 'changed' }));
  const load = async (onEntry?: (entry: Entry) => void): Promise<void> =>
    notices.showDamage(await transcript.sync(onEntry));
  const lock = new ChatLock(chatLog, load, () =>
    events.show({
      kind: 'working',
      label: l10n.t('Waiting for another window or command that is using this chat'),
    }),
  );
  const notices = new ChatNotices(transcript, lock, events);

  const counter = new TokenCounter(worker);
  const recall = new Recall(id, worker);
  const scans = new AttachmentScans(host, worker, clock, openScans);
  const jobSources = { send, catalogue, tokenizer: worker, transcript };
  const privacy = new PrivacyFilter(transcript, host, worker);
  const summaries = new Summaries(jobSources, sender, privacy, (activity) => events.show(activity));
  const planSources = { counter, files: worker, clock, recall, summaries };
  const project = new ProjectContext(host, worker, scans, privacy.files, clock, (notice, cause) =>
    notices.tell(notice, cause),
  );
  const planner = new ChatPlanner(
    transcript,
    scans,
    privacy,
    project,
    host,
    planSources,
    catalogue,
    settings,
  );
  const meter = new ChatMeter(id, transcript, planner, summaries, billing, ledger);
  const confirm: Host['confirm'] = async (question, signal) => {
    const consent = await host.confirm(question, signal);
    if (consent === 'always' && question.kind === 'cost') await transcript.append([{ kind: 'consent' }]);
    return consent;
  };
  const startAllowance = () => new Allowance(sender, { confirm, dailyCapOnly: transcript.consented });
  const compressions = new ChatCompressions(
    id,
    transcript,
    events,
    planner,
    planSources,
    startAllowance,
    ledger,
  );
  const proposals = new ChatProposals(transcript, lock, worker, host);
  return {
    id,
    host,
    worker,
    clock,
    log,
    settings,
    catalogue,
    ledger,
    billing,
    sendWithRecovery: send,
    isSignedIn,
    events,
    transcript,
    load,
    lock,
    notices,
    counter,
    recall,
    scans,
    project,
    jobSources,
    summaries,
    planner,
    meter,
    startAllowance,
    compressions,
    proposals,
  };
}

import { statSync } from 'node:fs';
import type { ChatSession } from '../core';
import {
  DEFAULT_SETTINGS,
  formatCount,
  LeewayError,
  translateNotice,
  type Attachment,
  type Draft,
  type Host,
  type ReadMode,
  type Settings,
  type Source,
  type StrategyName,
} from '../core/common';
import { checkEncoding } from '../readers/decode';
import { withoutHiddenFiles } from '../files/diffs';
import { answer } from './answer';
import { EXIT } from './exit-codes';
import { readImport, readQuestion, readStdin, tellOfUnreadStdin } from './input';
import { describeNotice } from './notices';
import { hostFor, openLeeway, spendingSettings, tellDamage } from './open';
import type { SpendingOptions } from './spending-options';
import { sourcesOf, type Globs } from './sources';
import { patchFolderOf } from './patch';
import { print, tell } from './terminal';

export interface AskOptions extends SpendingOptions, Globs {
  attach?: string[];
  chat?: string;
  import?: string;
  model: string;
  maxContext?: number;
  focus: number;
  strategy: StrategyName;
  read?: ReadMode;
  readEverything?: boolean;
  encoding?: string;
  dryRun?: boolean;
  yes?: boolean;
  allowSecrets?: boolean;
}

export async function ask(question: string, options: AskOptions): Promise<number> {
  await checkEncoding(options.encoding);
  const isPiped = options.attach?.includes('-') ?? false;
  if (isPiped && question === '-')
    throw new LeewayError('stdin can give the question or an attachment, not both.');
  if (!isPiped && question !== '-' && options.import !== '/dev/stdin') tellOfUnreadStdin();
  const { text } = withoutHiddenFiles(await readQuestion(question, options.encoding), process.cwd());
  const paths = options.attach?.filter((path) => path !== '-') ?? [];
  if (paths.length === 0 && (options.include ?? options.exclude))
    throw new LeewayError('--include and --exclude narrow what --attach names. Add --attach FOLDER.');
  const sources = sourcesOf(paths, options);
  if (isPiped) {
    const piped = await readStdin('attachment', options.encoding);
    sources.push({ kind: 'text', name: 'stdin', ...withoutHiddenFiles(piped, process.cwd()) });
  }
  const saved = options.chat !== undefined && !options.dryRun;
  const host = { ...hostFor(options), roots: () => [patchFolderOf(session.attachments())] };
  const session: ChatSession = await openSession(options, host, saved);
  const draft = {
    text,
    attachments: attachmentsFor(session, sources, options),
    allowSecrets: options.allowSecrets,
  };
  for (const { id, label, allowSecret } of session.attachments())
    if (allowSecret && !options.allowSecrets && !draft.attachments.some((again) => again.id === id))
      tell(`note: ${label} still goes unmasked, as was allowed earlier in this chat.`);
  if (options.dryRun) return printRequest(session, draft);
  if (!saved && draft.attachments.some(({ mode }) => mode === 'everything'))
    tell('note: only with --chat NAME can an interrupted reading go on where it stopped.');
  const code = await answer(session, draft, saved);
  if (saved && options.import !== undefined && code !== EXIT.finished)
    tell('note: the import is saved, so leave out --import when you ask in this chat again.');
  return code;
}

function settingsFor({ model, maxContext, focus, strategy }: AskOptions): Settings {
  return {
    ...DEFAULT_SETTINGS,
    model,
    maxContextTokens: maxContext,
    focusTokens: focus,
    compression: { ...DEFAULT_SETTINGS.compression, strategy },
  };
}

async function openSession(options: AskOptions, host: Host, saved: boolean): Promise<ChatSession> {
  const settings = { ...settingsFor(options), ...(await spendingSettings(options)) };
  const leeway = openLeeway(settings, { savesChats: saved });
  // A name that is not in the list may be misspelt, and another model's answer would hide that.
  if (
    options.model !== DEFAULT_SETTINGS.model &&
    !(await leeway.models()).some(({ id }) => id === options.model)
  )
    settings.fallbackModels = [];
  if (options.import === undefined) {
    return options.chat === undefined
      ? leeway.newChat(host)
      : leeway.openChat(options.chat, host, { readsAhead: true });
  }
  if (options.chat !== undefined && (await leeway.chats.exists(options.chat))) {
    throw new LeewayError(
      `There is a chat named "${options.chat}" already. Leave out --import to continue it, or choose another name.`,
    );
  }
  const imported = await readImport(options.import);
  if (imported.notice) tell(describeNotice(translateNotice(imported.notice), saved));
  return leeway.importChat(imported, host, options.chat);
}

function attachmentsFor(
  session: ChatSession,
  sources: Source[],
  { read, readEverything, allowSecrets, encoding }: AskOptions,
): Attachment[] {
  const attachments: Attachment[] = [];
  for (const source of sources) {
    // Leave is given for what the user named and so knows, never for whatever a folder may hold.
    const isAllowed =
      allowSecrets &&
      !(source.kind === 'path' && statSync(source.path, { throwIfNoEntry: false })?.isDirectory());
    const attachment = session.attachment(source, attachments);
    attachments.push({ ...attachment, ...(isAllowed && { allowSecret: true }) });
  }
  const mode = readEverything ? 'everything' : read;
  // With nothing new attached, --read and --encoding apply to what the chat has already.
  const chosen = attachments.length > 0 ? attachments : attachedAgain(session, mode, encoding);
  if (!mode) return chosen;
  if (chosen.length === 0) {
    throw new LeewayError(
      `${readEverything ? '--read-everything' : '--read'} has nothing to read. Add --attach PATH.`,
    );
  }
  if (mode === 'everything')
    tell(
      'To list or count exact text, an ordinary question is far cheaper: the model’s search misses nothing.',
    );
  return chosen.map((attachment) => ({ ...attachment, mode }));
}

/** The chat's attachments that the flags change. Read everything is for one question, and is not paid for again unasked. */
function attachedAgain(
  session: ChatSession,
  read: ReadMode | undefined,
  encoding: string | undefined,
): Attachment[] {
  return session.attachments().flatMap(({ mode, source, ...rest }) => {
    const encoded = source.kind === 'path' && encoding ? { ...source, encoding } : undefined;
    if (!read && !encoded) return [];
    return { ...rest, mode: mode === 'everything' ? undefined : mode, source: encoded ?? source };
  });
}

async function printRequest(session: ChatSession, draft: Draft): Promise<number> {
  tellDamage(session);
  const { model, tokens, body, notices } = await session.nextRequest(draft);
  for (const notice of notices) tell(describeNotice(notice, false));
  print(`${JSON.stringify(body, null, 2)}\n`);
  tell(`Nothing was sent. This request to ${model} would carry ${formatCount(tokens)} tokens.`);
  return EXIT.finished;
}

import * as l10n from '@vscode/l10n';
import { Decisions } from '../transcript/decisions';
import {
  textOf,
  thinkingOf,
  translateNotice,
  type Checkpoint,
  type Entry,
  type Message,
  type Notice,
  type Part,
  type ProposalItem,
} from '../types';
import { formatCount, formatShort, translate } from '../util';
import { EXPORT_FORMAT } from './format';
import { closeFences, fenced, literal } from './markdown';

/** Every entry of every branch, one to a line. It comes in pieces, since a chat can be longer than a string. */
export function* toJson(entries: readonly Entry[]): Generator<string> {
  yield `${JSON.stringify(EXPORT_FORMAT).slice(0, -1)},"entries":[\n`;
  for (const [index, entry] of entries.entries()) yield `${index > 0 ? ',\n' : ''}${JSON.stringify(entry)}`;
  yield '\n]}\n';
}

type Chat = { title: string; lineage(): readonly Entry[]; entries(): readonly Entry[] };

/** One branch as people read it. Messages are word for word, whether or not they are still in the context. */
export function* markdownPieces(chat: Chat): Generator<string> {
  yield `# ${literal(chat.title)}\n`;
  const lineage = chat.lineage();
  const decisions = new Decisions();
  for (const entry of chat.entries()) if (entry.kind === 'decision') decisions.add(entry);
  const marks = new Map(
    lineage.filter((entry) => entry.kind === 'mark').map(({ target, mark }) => [target, mark]),
  );
  for (const entry of lineage) {
    const blocks = blocksOf(entry, decisions);
    if (entry.kind === 'message' && marks.get(entry.id) === 'leftOut')
      blocks.push(aside(l10n.t('This message is left out of requests.')));
    for (const block of blocks) if (block) yield `\n${block}\n`;
  }
}

export function toMarkdown(chat: Chat): string {
  return [...markdownPieces(chat)].join('');
}

function blocksOf(entry: Entry, decisions: Decisions): string[] {
  switch (entry.kind) {
    case 'message':
      return messageBlocks(entry);
    case 'checkpoint':
      return checkpointBlocks(entry);
    case 'revision':
      return [folded(l10n.t('Revised summary'), entry.summary.text)];
    case 'undo':
      return [aside(l10n.t('A compression was undone.'))];
    case 'redo':
      return [aside(l10n.t('A compression was redone.'))];
    case 'notice':
      return [aside(noticeLines(translateNotice(entry.notice)))];
    case 'proposal':
      return [
        aside(
          [
            ...decisions.filesOf(entry).map(outcomeOf),
            ...entry.missing.map((why) => l10n.t('Missing: {0}', translate(why))),
          ].join('\n'),
        ),
      ];
    default:
      return [];
  }
}

function messageBlocks(message: Message): string[] {
  const { parts, attachments = [], detached = [] } = message;
  const labels = [...attachments, ...detached].map((attachment) => attachment.label).join(', ');
  return [
    `## ${speakerOf(message)}`,
    labels && aside(l10n.t('Attached: {0}', labels)),
    folded(l10n.t('Thinking'), thinkingOf(parts)),
    closeFences(textOf(parts)),
    ...parts.flatMap(partBlocks),
    aside(endingOf(message)),
  ];
}

function speakerOf({ role, parts, reply }: Message): string {
  if (role === 'model') return reply ? `Gemini (${literal(reply.model)})` : 'Gemini';
  return parts.some((part) => part.functionResponse) ? l10n.t('Tool results') : l10n.t('You');
}

function partBlocks({ functionCall: call, functionResponse: result, inlineData }: Part): string[] {
  const json = (value: object = {}) => fenced(JSON.stringify(value, null, 2), 'json');
  if (call) return [aside(l10n.t('Called {0}', call.name)), json(call.args)];
  if (result) return [aside(l10n.t('Result of {0}', result.name)), json(result.response)];
  if (inlineData) return [aside(l10n.t('Media ({0}), which only a JSON export holds', inlineData.mimeType))];
  return [];
}

function endingOf({ reply }: Message): string {
  return {
    complete: '',
    truncated: l10n.t('This reply is unfinished.'),
    stopped: l10n.t('This reply was stopped.'),
    interrupted: l10n.t('This reply was interrupted.'),
    blocked: l10n.t('This reply was blocked.'),
  }[reply?.finish ?? 'complete'];
}

function noticeLines({ text, detail, list = [] }: Notice): string {
  return [text, ...(detail ? [detail] : []), ...list].join('\n');
}

function outcomeOf({ path, state, isEditedByHand }: ProposalItem['files'][number]): string {
  if (isEditedByHand) return l10n.t('Edited by hand and accepted: the change to {0}', path);
  return {
    pending: l10n.t('Proposed: a change to {0}', path),
    accepted: l10n.t('Accepted: the change to {0}', path),
    discarded: l10n.t('Discarded: the change to {0}', path),
  }[state];
}

function checkpointBlocks({ report: { before, after }, selection }: Checkpoint): string[] {
  const sizes = l10n.t(
    'Context compressed: {0} → {1} messages, {2} → {3} tokens',
    formatCount(before.messages),
    formatCount(after.messages),
    formatShort(before.tokens),
    formatShort(after.tokens),
  );
  return ['---', aside(sizes), folded(l10n.t('Summary'), selection.summary?.text ?? '')];
}

/** Leeway's own words, set apart from the conversation. */
function aside(text: string): string {
  return text.trim() && `> ${text.trim().split('\n').map(literal).join('\\\n> ')}`;
}

function folded(label: string, text: string): string {
  return text && `<details><summary>${label}</summary>\n\n${closeFences(text)}\n\n</details>`;
}

import type { Intent } from '../../../src/protocol/chat';

const LONGEST_QUERY = 200;
const MOST_MENTIONS = 50;
const NAMED_MENTIONS = ['workspace', 'selection', 'problems', 'changes', 'terminal'] as const;
/** After the `@`, this turns the list from files to symbols. */
export const SYMBOL_PREFIX = 'symbol:';

/** The `@` word or `/` command that the cursor is at the end of. */
export interface Trigger {
  sign: '@' | '/';
  query: string;
  /** Where its sign is. */
  start: number;
}

export function triggerAt(text: string, cursor: number): Trigger | undefined {
  const from = Math.max(0, cursor - LONGEST_QUERY);
  const word = text.slice(from, cursor).split(/\s/).at(-1) ?? '';
  const start = cursor - word.length;
  const query = word.slice(1);
  if (start === from && from > 0) return undefined;
  if (word.startsWith('@')) return { sign: '@', query, start };
  return start === 0 && word.startsWith('/') ? { sign: '/', query, start } : undefined;
}

function namesIn(text: string): string[] {
  const words = text.split(/\s/).filter((word) => word.startsWith('@') && word.length <= LONGEST_QUERY);
  return [...new Set(words.map((word) => word.slice(1).replace(/[.,:;!?)]+$/, '')))];
}

/** What the `@` words of a text attach, when none was picked from the list. */
export function mentionsIn(text: string): Intent[] {
  const all = namesIn(text);
  const words = NAMED_MENTIONS.filter((what) => all.includes(what));
  const symbols = all.filter((name) => name.startsWith(SYMBOL_PREFIX)).slice(0, MOST_MENTIONS);
  // A bare word is not taken for a path, since it may be a decorator or a person.
  const names = all.filter((name) => /[./\\]/.test(name) && !symbols.includes(name)).slice(0, MOST_MENTIONS);
  return [
    ...words.map((what): Intent => ({ kind: 'mention', what })),
    ...symbols.map((name): Intent => ({ kind: 'attachSymbol', name: name.slice(SYMBOL_PREFIX.length) })),
    ...(names.length > 0 ? [{ kind: 'attachNamed' as const, names }] : []),
  ];
}

/** Asking again about the changes, problems or terminal means those of now. Files are read again in any case. */
export function mentionsToRenew(prompt: string): Intent[] {
  return mentionsIn(prompt).filter(
    (intent) => intent.kind === 'mention' && ['changes', 'problems', 'terminal'].includes(intent.what),
  );
}

export const SLASH_COMMANDS = {
  compress: { kind: 'openCompressor' },
  undo: { kind: 'command', command: 'undo' },
  redo: { kind: 'command', command: 'redo' },
  new: { kind: 'action', action: { kind: 'newChat' } },
  chats: { kind: 'command', command: 'chats' },
  model: { kind: 'action', action: { kind: 'selectModel' } },
  thinking: { kind: 'command', command: 'thinking' },
  usage: { kind: 'action', action: { kind: 'openDashboard' } },
} satisfies Record<string, Intent>;

/** Anything else that starts with a slash, such as a path, is a question. */
export function slashCommandOf(text: string): Intent | undefined {
  const typed = text.trim();
  // Other chats call it this, and a habit should not cost a request.
  if (typed === '/clear') return SLASH_COMMANDS.new;
  if (/^\/compress\s/.test(typed))
    return { kind: 'openCompressor', focus: typed.slice('/compress'.length).trim() };
  return Object.entries(SLASH_COMMANDS).find(([name]) => typed === `/${name}`)?.[1];
}

/**
 * The prompt that an arrow key steps to, as its index; `prompts.length` stands for the empty box. Recall
 * starts only from an empty box and ends at the first edit, so it never replaces anything that was typed.
 */
export function recallStep(prompts: string[], shown: number, text: string, step: -1 | 1): number | undefined {
  const from = text === '' ? prompts.length : prompts[shown] === text ? shown : undefined;
  if (from === undefined || from + step < 0 || from + step > prompts.length) return undefined;
  return from + step;
}

import * as l10n from '@vscode/l10n';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Intent, IntentOf, Suggestion, SymbolSuggestion } from '../../../src/protocol/chat';
import { Icon } from '../../shared/icon';
import { post, useUpdate } from '../host';
import { SLASH_COMMANDS, SYMBOL_PREFIX, type Trigger } from './typing';

export interface Completion {
  icon: string;
  name: string;
  detail: string;
  /** Takes the place of what was typed. */
  insert: string;
  /** Missing where the pick only leads on to another list. */
  intent?: Intent;
}

function commands(): Completion[] {
  const command = (name: keyof typeof SLASH_COMMANDS, icon: string, detail: string) => ({
    icon,
    name: `/${name}`,
    detail,
    insert: '',
    intent: SLASH_COMMANDS[name],
  });
  return [
    command('compress', 'fold', l10n.t('Compress the context')),
    command('undo', 'discard', l10n.t('Undo the last compression')),
    command('redo', 'redo', l10n.t('Redo the compression')),
    command('new', 'add', l10n.t('Start a new chat')),
    command('chats', 'history', l10n.t('Open another chat')),
    command('model', 'sparkle', l10n.t('Select the model')),
    command('thinking', 'lightbulb', l10n.t('Select the thinking level')),
    command('usage', 'dashboard', l10n.t('Open the dashboard')),
  ];
}

function mentions(): Completion[] {
  const mention = (what: IntentOf<'mention'>['what'], icon: string, detail: string): Completion => ({
    icon,
    name: `@${what}`,
    detail,
    insert: what === 'browse' || what === 'folder' ? '' : `@${what} `,
    intent: { kind: 'mention', what },
  });
  return [
    mention('workspace', 'root-folder', l10n.t('Every open folder')),
    mention('selection', 'selection', l10n.t('The selected text')),
    mention('problems', 'warning', l10n.t('Errors and warnings')),
    mention('changes', 'git-compare', l10n.t('The uncommitted diff')),
    mention('terminal', 'terminal', l10n.t('The last command and its output')),
    {
      icon: 'symbol-method',
      name: '@symbol',
      detail: l10n.t('A function, class or type'),
      insert: `@${SYMBOL_PREFIX}`,
    },
    mention('browse', 'go-to-file', l10n.t('A file from anywhere')),
    mention('folder', 'folder-opened', l10n.t('A folder from anywhere')),
  ];
}

function fileCompletion({ uri, path, isFolder }: Suggestion): Completion {
  const cut = path.lastIndexOf('/') + 1;
  const name = path.slice(cut);
  const intent: Intent = { kind: 'attachUris', uris: [uri] };
  return {
    icon: isFolder ? 'folder' : 'file',
    name,
    detail: path.slice(0, cut),
    insert: `@${name} `,
    intent,
  };
}

function symbolCompletion({ name, icon, uri, path, line }: SymbolSuggestion): Completion {
  const intent: Intent = { kind: 'attachSymbol', name, place: { uri, line } };
  return { icon, name, detail: `${path}:${line}`, insert: `\`${name}\` `, intent };
}

function useSymbols(query: string | undefined): { completions: Completion[]; pending: boolean } {
  const [symbols, setSymbols] = useState<{ query: string; found: SymbolSuggestion[] }>();
  useUpdate('symbols', (update) => update.query === query && setSymbols(update));
  useEffect(
    () => (query === undefined ? setSymbols(undefined) : post({ kind: 'suggestSymbols', query })),
    [query],
  );
  const none = {
    icon: 'info',
    name: l10n.t('No symbols'),
    detail: l10n.t('Needs a language extension'),
    insert: `@${SYMBOL_PREFIX}`,
  };
  const found = symbols?.found.map(symbolCompletion) ?? [];
  return {
    completions: found.length === 0 && symbols?.query ? [none] : found,
    pending: symbols?.query !== query,
  };
}

/** `pending` is set while the files or symbols for what has been typed are still being looked for. */
export function useCompletions(trigger: Trigger | undefined): {
  completions: Completion[];
  pending: boolean;
} {
  const [files, setFiles] = useState<{ query: string; found: Suggestion[] }>();
  const mention = trigger?.sign === '@' ? trigger.query : undefined;
  const isSymbol = mention?.startsWith(SYMBOL_PREFIX);
  const symbols = useSymbols(isSymbol ? mention?.slice(SYMBOL_PREFIX.length) : undefined);
  const query = isSymbol ? undefined : mention;
  useUpdate('suggestions', (update) => update.query === query && setFiles(update));
  useEffect(() => (query === undefined ? setFiles(undefined) : post({ kind: 'suggest', query })), [query]);
  if (!trigger) return { completions: [], pending: false };
  if (isSymbol) return symbols;
  const typed = trigger.sign + trigger.query.toLowerCase();
  const named = (query === undefined ? commands() : mentions()).filter(({ name }) => name.startsWith(typed));
  if (query === undefined) return { completions: named, pending: false };
  return {
    completions: [...named, ...(files?.found ?? []).map(fileCompletion)],
    pending: named.length === 0 && files?.query !== query,
  };
}

interface CompletionListProps {
  completions: Completion[];
  active: number;
  onPick: (completion: Completion) => void;
}

/** The focus stays in the message box, which points at the active option. */
export function CompletionList({ completions, active, onPick }: CompletionListProps) {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: 'nearest' });
  }, [active]);
  return (
    <ul
      ref={list}
      id="completions"
      role="listbox"
      aria-label={l10n.t('Suggestions')}
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.map((completion, index) => (
        <li
          key={index}
          id={`completion-${index}`}
          role="option"
          aria-selected={index === active}
          onClick={() => onPick(completion)}
        >
          <Icon name={completion.icon} />
          <span class="name clipped">{completion.name}</span>
          <span class="detail clipped">{completion.detail}</span>
        </li>
      ))}
    </ul>
  );
}
